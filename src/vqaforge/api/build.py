"""Building a release."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, overload

from vqaforge.api.child_process import in_child_process
from vqaforge.core.errors import VqaforgeError
from vqaforge.tasks.documents.request import DocumentsRequest
from vqaforge.tasks.engine.progress import Built, Forecast
from vqaforge.tasks.infographics.request import InfographicsRequest
from vqaforge.tasks.shared.request import BuildRequest
from vqaforge.tasks.wiki.request import WikiRequest
from vqaforge.terminal import TerminalProgress, print_spent

if TYPE_CHECKING:
    from vqaforge.release.reading import Release

Sources = str | PathLike[str] | Iterable[str | PathLike[str]]


@overload
def build_wiki(sources: Sources, *, dry_run: Literal[True], **options: Any) -> dict[str, Any]: ...
@overload
def build_wiki(sources: Sources, **options: Any) -> Release: ...
def build_wiki(sources: Sources, **options: Any) -> Release | dict[str, Any]:
    """Build proved questions from Wikipedia articles, and return the release. A dry run returns its estimate.

    The options are those of `vqaforge build wiki`, with underscores for dashes: `store`, `name`, `recipe`, `limit`,
    `model`, `budget` and so on. `set` takes a dictionary of settings, `filters` a list of functions, and `patterns` a
    list of those made with `vqaforge.patterns.pattern`.
    """
    return _build(WikiRequest.of({"sources": sources, **options}))


@overload
def build_documents(sources: Sources, *, dry_run: Literal[True], **options: Any) -> dict[str, Any]: ...
@overload
def build_documents(sources: Sources, **options: Any) -> Release: ...
def build_documents(sources: Sources, **options: Any) -> Release | dict[str, Any]:
    """Build proved questions from HTML reports, CSV files and Excel workbooks, and return the release.

    The options are those of `vqaforge build documents`, spelled as for `build_wiki`. `license` is required.
    """
    return _build(DocumentsRequest.of({"sources": sources, **options}))


@overload
def build_infographics(sources: Sources, *, dry_run: Literal[True], **options: Any) -> dict[str, Any]: ...
@overload
def build_infographics(sources: Sources, **options: Any) -> Release: ...
def build_infographics(sources: Sources, **options: Any) -> Release | dict[str, Any]:
    """Build a release of infographics, and return it. A dry run returns its estimate.

    The options are those of `vqaforge build infographics`, spelled as for `build_wiki`.
    """
    return _build(InfographicsRequest.of({"sources": sources, **options}))


def run_build(request: BuildRequest, progress: TerminalProgress | None = None) -> Built | Forecast:
    """Run a checked request in this process, and show its progress. If it ends early, say what it has cost."""
    from vqaforge.flows.hosting.launch import run_flow

    progress = progress or TerminalProgress(lines=True)
    try:
        with progress.status:
            request.reach(progress.doing)
            outcome: Built | Forecast = run_flow(request.kind, request.open_store(), progress, {"request": request})
            return outcome
    except VqaforgeError:
        print_spent(progress.spent)
        raise
    except KeyboardInterrupt:
        print_spent(progress.spent)
        raise VqaforgeError("Interrupted.", "Run the same command to go on from the last finished shard.") from None


def _build(request: BuildRequest) -> Release | dict[str, Any]:
    from vqaforge.release.versions import open_release

    outcome = in_child_process(partial(run_build, request.checked()))
    if isinstance(outcome, Forecast):
        return outcome.to_json()
    print_spent(outcome.spent)
    return open_release(outcome.release)
