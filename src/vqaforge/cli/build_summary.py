"""What `vqaforge build` prints at its end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from vqaforge.cli.options import store_option
from vqaforge.cli.output import print_json, print_table, say
from vqaforge.llm.usage import Usage
from vqaforge.store.disk import address_of, in_bucket
from vqaforge.tasks.engine.progress import Built, Forecast, StageReport, cost_of


def print_report(built: Built | None, stages: Sequence[StageReport], **more: object) -> None:
    """A build's outcome as JSON."""
    print_json(
        {
            "release": built and str(built.release),
            **({"address": address_of(built.release)} if built and in_bucket(built.release) else {}),
            "version": built and built.version,
            "questions": built.questions if built else 0,
            **({"images": built.images} if built and built.images is not None else {}),
            **({"findings": built.findings, "latest": built.latest} if built else {}),
            "stages": [stage.to_json() for stage in stages],
            **({"spent": asdict(built.spent)} if built and any(stage.usage.calls for stage in stages) else {}),
            **more,
        }
    )


def print_funnel(stages: Sequence[StageReport]) -> None:
    """What each stage took in and kept."""
    rows = [
        (
            stage.name,
            f"{stage.entered:,}",
            stage.unit,
            f"{stage.kept:,}",
            f"{stage.cached:,}",
            ", ".join(f"{reason} {count:,}" for reason, count in stage.reasons.most_common(2)),
        )
        for stage in stages
    ]
    say()
    print_table(("Stage", "In", "", "Kept", "Cached", "Main reasons to reject"), rows, right=(1, 3, 4))


def print_next_steps(built: Built, name: str, store: str | None) -> None:
    """Where the release is, what it cost, and what to do with it."""
    if (usage := sum((stage.usage for stage in built.stages), Usage())).calls:
        now = f"this run made {built.spent.calls:,} ({cost_of(built.spent)})"
        say(f"\nThe build rests on {usage.calls:,} model calls ({cost_of(usage)}); {now}.")
    where = store_option(store)
    images = "" if built.images is None else f"{built.images:,} images and "
    say(f"\n{images}{built.questions:,} questions in {name}@{built.version}", style="bold")
    say(f"  {address_of(built.release)}")
    if not built.latest:
        name = f"{name}@{built.version}"
    if findings := ", ".join(f"{kind} {count:,}" for kind, count in built.findings.items()):
        say(f"  The audit found {findings}: vqaforge audit {name}{where}")
    say("  The audit found nothing.\n" if built.questions and not findings else "")
    if images:
        say(f"Check the release:       vqaforge verify {name}{where}")
        say(f"Follow one image:        vqaforge why {name} FILE{where}")
    else:
        say(f"Replay every proof:      vqaforge verify {name}{where}")
        say(f"Follow one article:      vqaforge why {name} TITLE{where}")
    say(f"{'Review in the browser:' if built.questions else 'Write questions:':<25}vqaforge review {name}{where}")
    say(f"See each stage's work:   vqaforge ui{where}")
    say(f"Read the report:         vqaforge report {name}{where}")


def print_spent(spent: Usage) -> None:
    """What a run that ends early has cost."""
    if spent.calls:
        say(f"This run made {spent.calls:,} model calls ({cost_of(spent)}).", stderr=True)


def print_forecast(forecast: Forecast, as_json: bool) -> None:
    """The calls that a dry run found to be missing, by stage."""
    total = tuple(sum((both[at] for both in forecast.calls.values()), Usage()) for at in (0, 1))
    lines = {**forecast.calls, "total": total}
    if as_json:
        estimate = {name: asdict(likely) | {"usd_at_limit": most.usd} for name, (likely, most) in lines.items()}
        print_report(None, forecast.stages, estimate=estimate)
        return
    rows = [
        (
            name,
            *(f"{n:,}" for n in (likely.calls, likely.input_tokens, likely.output_tokens)),
            cost_of(likely),
            cost_of(most),
        )
        for name, (likely, most) in lines.items()
    ]
    say()
    print_table(("Stage", "Calls", "Tokens in", "Tokens out", "Cost", "If replies run long"), rows, right=range(1, 6))
    say(
        "\nNo model was called. Stored replies are not counted, nor are second tries, and stages after the first assume"
    )
    say("that every question asked for is written and passes. Only --budget is a limit.")
