"""The select stage: the release's questions, chosen among those of every article."""

from __future__ import annotations

import json

from vqaforge.digest import digest
from vqaforge.errors import Rejected
from vqaforge.questions.select import Candidate
from vqaforge.questions.select import select as choose
from vqaforge.store.cache import Ref, Reject, Result
from vqaforge.store.scratch import DiskList
from vqaforge.tasks.build import Build, Done
from vqaforge.tasks.filter import offered_by
from vqaforge.tasks.progress import StageReport
from vqaforge.tasks.render import CANDIDATES
from vqaforge.tasks.stage import Stage

_CHOICE = "choice"
_PART = 10_000  # rejects
SELECT = Stage(
    "select",
    "questions",
    list[str],
    settings=lambda recipe: recipe.select.model_dump(),
    code=("questions",),
)


def select(build: Build) -> set[str]:
    """The content hashes of the chosen questions."""
    return _chosen(build.step(SELECT.name, lambda: _by_article(build, _select(build))))


def _chosen(done: Done) -> set[str]:
    return set(json.loads(next(iter(done.results)).note)["chosen"])


def _by_article(build: Build, done: Done) -> Done:
    """With each article's part of the choice, where snapshots will need that."""
    if build.recipe.snapshots.enabled:
        chosen = _chosen(done)
        parts = DiskList[tuple[str, list[str]]]()
        for article, ref in build.done[offered_by(build).name].articles.by_key():
            if part := sorted(chosen.intersection(one.content for one in CANDIDATES.validate_json(ref.note))):
                parts.append((article, part))
                chosen.difference_update(part)
        done.articles = build.record(SELECT, parts).articles
        done.results.extend(done.articles.values())
    return done


def _select(build: Build) -> Done:
    """Each choice has a folder of its own. Its rejects come in parts, and last the choice, which counts them."""
    rendered = build.done[offered_by(build).name].articles.values()
    folder = SELECT.folder(build.recipe, digest(sorted(ref.digest for ref in rendered)))
    known = build.index(folder)
    if (ref := known.get(_CHOICE)) and len(known) == 1 + json.loads(ref.note)["parts"]:
        results = DiskList([ref, *(known[str(part)] for part in range(len(known) - 1))])
        cached = ref.kept + sum(part.rejected for part in results)
        return Done(StageReport(SELECT.name, SELECT.unit, ref.kept, cached), results=results)
    parts: list[Ref] = []
    rejects: list[Reject] = []

    def flush() -> None:
        parts.extend(build.cache.write(folder, [Result(str(len(parts)), "", rejects=rejects)]))
        rejects.clear()

    def on_reject(candidate: Candidate, why: Rejected) -> None:
        rejects.append(Reject(f"{candidate.article}#{candidate.part}", why.reason, why.detail, candidate.article))
        if len(rejects) == _PART:
            flush()

    candidates = [candidate for ref in rendered for candidate in CANDIDATES.validate_json(ref.note)]
    chosen = [candidate.content for candidate in choose(candidates, build.recipe.select, on_reject)]
    flush()
    note = json.dumps({"chosen": chosen, "parts": len(parts)})
    [choice] = build.cache.write(folder, [Result(_CHOICE, "", None, len(chosen), note=note)])
    return Done(StageReport(SELECT.name, SELECT.unit, len(chosen), 0), results=DiskList([choice, *parts]))
