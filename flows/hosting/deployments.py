"""The flows as a schedule serves them. Each run reads its recipe and matches its sources anew."""

from __future__ import annotations

import glob
import inspect
import os
import re
import threading
import time
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from prefect import Flow, flow
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed
from pydantic import Field
from pydantic.fields import FieldInfo

from vqaforge.core.errors import VqaforgeError, explained
from vqaforge.core.paths import user_path
from vqaforge.core.plural import counted
from vqaforge.flows import documents as documents_flow
from vqaforge.flows import infographics as infographics_flow
from vqaforge.flows import wiki as wiki_flow
from vqaforge.flows.common import Outcome, run_name
from vqaforge.release.versions import find_release, why_withheld
from vqaforge.tasks.documents.request import DocumentsRequest
from vqaforge.tasks.engine.progress import Built
from vqaforge.tasks.infographics.request import InfographicsRequest
from vqaforge.tasks.shared.request import BuildRequest
from vqaforge.tasks.wiki.request import WikiRequest
from vqaforge.wiki.sources.inputs import is_path

UNCHANGED = "Unchanged"  # the name of the final state of a run that made no release
R = TypeVar("R", bound=BuildRequest)


def _deployable(kind: type[R], build: Callable[[R], Outcome]) -> Flow[..., State[Any]]:
    """Make a flow whose parameters are the request's fields, so that the UI's form for a run offers each of them."""

    def run(**options: Any) -> State[Any]:
        threading.Thread(target=_end_with_scheduler, args=(os.getppid(),), daemon=True).start()
        try:
            # The UI's form sends a field that was left empty as None or as an empty text.
            request = kind.of({"gate": True} | {name: one for name, one in options.items() if one not in (None, "")})
            request.open_store().be_patient()
            return _ending(build(with_files_matched(request).checked()))
        except VqaforgeError as error:
            return Failed(message=str(error))
        except OSError as error:
            return Failed(message=str(explained(error)))

    fields = {name: field for name, field in kind.model_fields.items() if name != "dry_run"}
    run.__signature__ = inspect.Signature([_parameter(*one) for one in fields.items()])  # type: ignore[attr-defined]
    run.__name__ = run.__qualname__ = kind.kind
    return flow(name=kind.kind, description=kind.__doc__, flow_run_name=run_name, validate_parameters=False)(run)


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    annotation = Annotated[field.rebuild_annotation(), Field(description=field.description)]  # type: ignore[valid-type]
    default = inspect.Parameter.empty if field.is_required() else field.default
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


wiki = _deployable(WikiRequest, wiki_flow.wiki.fn)
documents = _deployable(DocumentsRequest, documents_flow.documents.fn)
infographics = _deployable(InfographicsRequest, infographics_flow.infographics.fn)


def with_files_matched(request: R) -> R:
    """Expand `*` in the paths of sources, since no shell does so for a scheduled run."""
    sources = []
    for source in request.sources:
        if "*" not in source or not is_path(source) or user_path(source).exists():
            sources.append(source)
        elif found := sorted(glob.glob(re.sub(r"[?[]", r"[\g<0>]", str(user_path(source))))):  # noqa: PTH207
            sources += found
        else:
            raise VqaforgeError(f"No file matches {source}.", "Put one there, or correct the schedule.")
    return request.model_copy(update={"sources": sources})


def _ending(outcome: Outcome) -> State[Any]:
    """Give a run its final state, whose message is what the list of runs and a notification show."""
    if not isinstance(outcome, Built):
        assert isinstance(outcome, State)
        return outcome
    told = f"{outcome.release.parent.name}@{outcome.version}, with {counted(outcome.questions, 'question')}"
    if outcome.changed:
        return Completed(message=f"Released {told}.")
    release = find_release(outcome.release)
    if why := why_withheld(release.folder.parent / release.built):
        return Completed(name=UNCHANGED, message=f"The latest stays: this run gave {told}, which was {why}.")
    return Completed(name=UNCHANGED, message=f"Nothing changed: {told}.")


def _end_with_scheduler(scheduler: int) -> None:
    """End this run if its scheduler is killed. It would have nowhere to report, and keep its dataset locked."""
    while os.getppid() == scheduler:
        time.sleep(1)
    os._exit(1)
