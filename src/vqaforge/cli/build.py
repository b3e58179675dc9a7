"""`vqaforge build`."""

from __future__ import annotations

from dataclasses import asdict
from inspect import Parameter, Signature
from itertools import pairwise
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from vqaforge.cli import options
from vqaforge.cli.progress import TerminalProgress
from vqaforge.core.errors import VqaforgeError
from vqaforge.tasks.engine.progress import Built, Forecast
from vqaforge.tasks.infographics.request import InfographicsRequest
from vqaforge.tasks.shared.request import BuildRequest
from vqaforge.tasks.wiki.request import WikiRequest

app = typer.Typer(help="Build a release.", no_args_is_help=True, rich_markup_mode=None)
# How the command line spells the fields of a request, where that is not plain from their names and types.
_FLAGS = {"overrides": "--set", "filters": "--filter"}
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("sources", "overrides", "filters", "against"), list[str]),
    **dict.fromkeys(("limit", "workers", "depth"), int),
    **dict.fromkeys(("gate", "dry_run", "allow_private"), bool),
    "budget": float,
}
_METAVARS = {
    "store": "DIR|s3://…",
    "recipe": "NAME|FILE",
    "overrides": "KEY=VALUE",
    "filters": "FILE:FUNCTION",
    "ray": "ADDRESS",
    "model": "NAME|local:ID",
    "judge": "NAME",
    "base_url": "URL",
    "budget": "USD",
    "batch": "[DIR]",
    "api": "URL",
    "revised_after": "DAY",
    "wikidata": "FILE|URL|none",
    "against": "RELEASE",
}


def run_build(request: BuildRequest, as_json: bool = False) -> Built | Forecast:
    """Run a build with its progress in the terminal. If it ends early, say what it has cost."""
    from vqaforge.cli.build_summary import print_report, print_spent
    from vqaforge.flows.hosting.launch import run_flow

    request, progress = request.checked(), TerminalProgress()
    try:
        with progress.status:
            request.reach(progress.doing)
            outcome: Built | Forecast = run_flow(request.kind, request.store_path, progress, {"request": request})
            return outcome
    except VqaforgeError:
        print_spent(progress.spent)
        if as_json and progress.reports:
            print_report(None, progress.reports, **({"spent": asdict(progress.spent)} if progress.spent.calls else {}))
        raise
    except KeyboardInterrupt:
        print_spent(progress.spent)
        raise VqaforgeError("Interrupted.", "Run the same command to go on from the last finished shard.") from None


def with_batch_value(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out, so a bare `--batch` is given an empty one."""
    return [
        "--batch=" if argument == "--batch" and following.startswith("-") else argument
        for argument, following in pairwise([*arguments, "-"])
    ]


def _add_command(kind: type[BuildRequest]) -> None:
    """Give `build` a command whose options are the fields of a request."""

    def command(as_json: bool, **given: Any) -> None:
        from vqaforge.cli.build_summary import print_forecast, print_funnel, print_next_steps, print_report

        request = kind.of({name: value for name, value in given.items() if value is not None}, _flag)
        if isinstance(outcome := run_build(request, as_json), Forecast):
            print_forecast(outcome, as_json)
        elif as_json:
            print_report(outcome, outcome.stages)
        else:
            print_funnel(outcome.stages)
            print_next_steps(outcome, request.name, request.store)

    parameters = [_parameter(name, field) for name, field in kind.model_fields.items()]
    as_json = Parameter("as_json", Parameter.KEYWORD_ONLY, default=False, annotation=options.Json)
    command.__signature__ = Signature([*parameters, as_json])  # type: ignore[attr-defined]
    command.__annotations__ = {}
    app.command(kind.kind, help=kind.__doc__)(command)


def _parameter(name: str, field: FieldInfo) -> Parameter:
    kind = _TYPES.get(name, str)
    if field.is_required():
        argument = typer.Argument(metavar="SOURCE...", help=field.description)
        return Parameter(name, Parameter.KEYWORD_ONLY, annotation=Annotated[kind, argument])
    option = typer.Option(_flag(name), metavar=_METAVARS.get(name), help=field.description)
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=field.default or None, annotation=Annotated[kind | None, option]
    )


def _flag(name: str) -> str:
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")


_add_command(WikiRequest)
_add_command(InfographicsRequest)
