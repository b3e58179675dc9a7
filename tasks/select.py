"""The select stage: the release's questions, chosen among those of every article."""

from __future__ import annotations

import json

from vqaforge.digest import digest
from vqaforge.errors import Rejected
from vqaforge.questions.select import Candidate
from vqaforge.questions.select import select as choose
from vqaforge.store.cache import Reject, Result
from vqaforge.tasks.build import Build, Done
from vqaforge.tasks.progress import StageReport
from vqaforge.tasks.render import CANDIDATES, RENDER
from vqaforge.tasks.stage import Stage

SELECT = Stage(
    "select",
    "questions",
    list[str],
    settings=lambda recipe: recipe.select.model_dump(),
    code=("questions",),
)


def select(build: Build) -> set[str]:
    """The content hashes of the chosen questions."""
    return set(json.loads(build.step(SELECT.name, lambda: _select(build)).results[0].note))


def _select(build: Build) -> Done:
    rendered = build.done[RENDER.name].articles.values()
    folder, key = SELECT.folder(build.recipe), digest(sorted(ref.digest for ref in rendered))[:32]
    if ref := build.cache.index(folder).get(key):
        return Done(StageReport(SELECT.name, SELECT.unit, ref.kept, ref.kept + ref.rejected), results=[ref])
    rejects = []

    def on_reject(candidate: Candidate, why: Rejected) -> None:
        rejects.append(Reject(f"{candidate.article}#{candidate.part}", why.reason, why.detail, candidate.article))

    candidates = [candidate for ref in rendered for candidate in CANDIDATES.validate_json(ref.note)]
    chosen = [candidate.content for candidate in choose(candidates, build.recipe.select, on_reject)]
    results = build.cache.write(folder, [Result(key, "", None, len(chosen), rejects, json.dumps(chosen))])
    return Done(StageReport(SELECT.name, SELECT.unit, len(chosen), 0), results=results)
