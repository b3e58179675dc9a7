"""The select stage: the release's questions, chosen among those of every article."""

from __future__ import annotations

import json

from vqaforge.digest import digest
from vqaforge.errors import Rejected
from vqaforge.questions.select import Candidate
from vqaforge.questions.select import select as choose
from vqaforge.store.cache import Reject, Result
from vqaforge.store.scratch import DiskList
from vqaforge.tasks.build import Build, Done
from vqaforge.tasks.filter import offered_by
from vqaforge.tasks.progress import StageReport
from vqaforge.tasks.render import CANDIDATES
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
    return _chosen(build.step(SELECT.name, lambda: _by_article(build, _select(build))))


def _chosen(done: Done) -> set[str]:
    return set(json.loads(next(iter(done.results)).note))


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
    rendered = build.done[offered_by(build).name].articles.values()
    folder, key = SELECT.folder(build.recipe), digest(sorted(ref.digest for ref in rendered))[:32]
    if ref := build.cache.index(folder).get(key):
        return Done(StageReport(SELECT.name, SELECT.unit, ref.kept, ref.kept + ref.rejected), results=DiskList([ref]))
    rejects = []

    def on_reject(candidate: Candidate, why: Rejected) -> None:
        rejects.append(Reject(f"{candidate.article}#{candidate.part}", why.reason, why.detail, candidate.article))

    candidates = [candidate for ref in rendered for candidate in CANDIDATES.validate_json(ref.note)]
    chosen = [candidate.content for candidate in choose(candidates, build.recipe.select, on_reject)]
    results = build.cache.write(folder, [Result(key, "", None, len(chosen), rejects, json.dumps(chosen))])
    return Done(StageReport(SELECT.name, SELECT.unit, len(chosen), 0), results=DiskList(results))
