"""The two flows as a schedule serves them: with the commands' options as parameters, read anew by each run."""

from __future__ import annotations

import glob
import os
import re
import threading
import time
from collections.abc import Callable
from datetime import date
from typing import Annotated, Any

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed
from pydantic import Field

from vqaforge.core.errors import VqaforgeError, explained
from vqaforge.core.paths import user_path
from vqaforge.flows import infographics as of_images
from vqaforge.flows import wiki as of_articles
from vqaforge.flows.request import Order, model_flags, recipe_of
from vqaforge.flows.runs import Outcome, run_name
from vqaforge.infographics.collect.access import Access
from vqaforge.llm.spending import Spending
from vqaforge.release.reading import find_release, why_withheld
from vqaforge.store.disk import be_patient, store_path
from vqaforge.tasks.engine.progress import Built
from vqaforge.tasks.shared.gate import Gate
from vqaforge.wiki.online import Online
from vqaforge.wiki.sources.inputs import is_path

UNCHANGED = "Unchanged"  # the name of the final state of a run that made no release
Sources = Annotated[list[str], Field(min_length=1)]
Positive = Annotated[int, Field(ge=1)]


@flow(name="wiki", flow_run_name=run_name)
def wiki(
    sources: Sources,
    store: str,
    name: str,
    recipe: str = "default",
    overrides: list[str] | None = None,
    revised_after: date | None = None,
    limit: Positive | None = None,
    workers: Positive | None = None,
    ray: str | None = None,
    contact: str | None = None,
    api: str | None = None,
    wikidata: str | None = None,
    model: str | None = None,
    judge: str | None = None,
    base_url: str | None = None,
    budget: float | None = None,
    batch: bool | str = False,
    gate: Gate = Gate(),  # noqa: B008
) -> State[Any]:
    """Build a release of proved questions from Wikipedia articles."""
    given = dict(locals())
    be_patient(store_path(store))
    return _ending(lambda: of_articles.wiki.fn(**wiki_parameters(given)))


@flow(name="infographics", flow_run_name=run_name)
def infographics(
    sources: Sources,
    store: str,
    name: str,
    recipe: str = "default",
    overrides: list[str] | None = None,
    limit: Positive | None = None,
    workers: Positive | None = None,
    ray: str | None = None,
    contact: str | None = None,
    allow_private: bool = False,
    against: list[str] | None = None,
    model: str | None = None,
    judge: str | None = None,
    base_url: str | None = None,
    budget: float | None = None,
    batch: bool | str = False,
    gate: Gate = Gate(),  # noqa: B008
) -> State[Any]:
    """Build a release of infographics with their OCR and, with a model, grounded questions."""
    given = dict(locals())
    be_patient(store_path(store))
    return _ending(lambda: of_images.infographics.fn(**infographics_parameters(given)))


def wiki_parameters(given: dict[str, Any]) -> dict[str, Any]:
    """Checked, as the flow of a command takes them."""
    order = order_of(given)
    return order.wiki(_expanded(given["sources"]), Online(_contact(given), given["api"], given["wikidata"]))


def infographics_parameters(given: dict[str, Any]) -> dict[str, Any]:
    """Likewise."""
    order, access = order_of(given), Access(_contact(given), given["allow_private"])
    return order.infographics(_expanded(given["sources"]), access, given["against"] or ())


def order_of(given: dict[str, Any]) -> Order:
    """All but the sources."""
    flags = model_flags(given["model"], given["judge"], given["base_url"])
    flags["read.revised_after"] = str(day) if (day := given.get("revised_after")) else None
    recipe, batch = recipe_of(given["recipe"], given["overrides"], flags), given["batch"]
    spending = Spending(given["budget"], "" if batch is True else batch or None)
    limit, workers, ray, gate = (given[name] for name in ("limit", "workers", "ray", "gate"))
    return Order(store_path(given["store"]), given["name"], recipe, spending, limit, workers, ray or None, gate)


def _contact(given: dict[str, Any]) -> str | None:
    return given["contact"] or os.environ.get("VQAFORGE_CONTACT") or None


def _expanded(sources: list[str]) -> list[str]:
    """No shell stands before a schedule, so a `*` in a path is matched here."""
    expanded = []
    for source in sources:
        if "*" not in source or not is_path(source) or user_path(source).exists():
            expanded.append(source)
        elif found := sorted(glob.glob(re.sub(r"[?[]", r"[\g<0>]", str(user_path(source))))):  # noqa: PTH207
            expanded += found
        else:
            raise VqaforgeError(f"No file matches {source}.", "Put one there, or correct the schedule.")
    return expanded


def _ending(run: Callable[[], Outcome]) -> State[Any]:
    """Its message is what the list of runs and a notification show."""
    threading.Thread(target=_end_with_scheduler, args=(os.getppid(),), daemon=True).start()
    try:
        outcome = run()
    except VqaforgeError as error:
        return Failed(message=str(error))
    except OSError as error:
        return Failed(message=str(explained(error)))
    if not isinstance(outcome, Built):
        assert isinstance(outcome, State)
        return outcome
    told = f"{outcome.release.parent.name}@{outcome.version}, with {outcome.questions:,} questions"
    if outcome.changed:
        return Completed(message=f"Released {told}.")
    if why := why_withheld(outcome.release.with_name(find_release(outcome.release).built)):
        return Completed(name=UNCHANGED, message=f"The latest stays: this run gave {told}, which was {why}.")
    return Completed(name=UNCHANGED, message=f"Nothing changed: {told}.")


def _end_with_scheduler(scheduler: int) -> None:
    """A run whose scheduler was killed has nowhere to report, and would keep its dataset locked."""
    while os.getppid() == scheduler:
        time.sleep(1)
    os._exit(1)
