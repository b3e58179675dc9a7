"""The select stage: the release's questions, chosen among those of every article, and their splits."""

from __future__ import annotations

import json
from collections.abc import Iterator

from vqaforge.core.digest import digest
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.questions.select import Candidate
from vqaforge.questions.select import select as choose
from vqaforge.questions.splits.assign import Splitter
from vqaforge.release.manifest import content_hash
from vqaforge.release.reading import released_so_far
from vqaforge.store.cache import Ref, Reject, Result
from vqaforge.store.scratch import DiskDict, DiskList
from vqaforge.tasks.engine.build import Build, Done
from vqaforge.tasks.engine.progress import StageReport
from vqaforge.tasks.engine.stage import Stage
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.filter import offered_by
from vqaforge.tasks.wiki.render import CANDIDATES

_CHOICE = "choice"
_PART = 10_000  # rejects
SELECT = Stage(
    "select",
    "questions",
    list[str],
    settings=lambda recipe: recipe.select.model_dump(),
    code=("questions",),
)


def select(build: Build) -> tuple[set[str], dict[str, str]]:
    """The content hashes of the chosen questions, and their splits by their ids."""
    parts, splits = DiskDict[list[Candidate]](), dict[str, str]()

    def run() -> Done:
        done = _select(build)
        parts.update(_by_article(build, set(json.loads(next(iter(done.results)).note)["chosen"])))
        verdicts = _assign_splits(build, parts)
        for candidate in (one for part in parts.values() for one in part):
            if isinstance(verdict := verdicts[candidate.id], Rejected):
                done.rejects.append(_reject(candidate, verdict))
            else:
                splits[candidate.id] = verdict
        done.report.kept = len(splits)
        if build.recipe.snapshots.enabled:
            done.articles = build.record(SELECT, kept()).articles
            done.results.extend(done.articles.values())
        return done

    def kept() -> Iterator[tuple[str, list[str]]]:
        for article, part in parts.items():
            if contents := sorted(one.content for one in part if one.id in splits):
                yield article, contents

    build.step(SELECT.name, run)
    return {content for _, contents in kept() for content in contents}, splits


def _by_article(build: Build, chosen: set[str]) -> Iterator[tuple[str, list[Candidate]]]:
    for article, ref in build.done[offered_by(build).name].articles.by_key():
        if part := {one.content: one for one in CANDIDATES.validate_json(ref.note) if one.content in chosen}:
            chosen.difference_update(part)
            yield article, list(part.values())


def _assign_splits(build: Build, parts: DiskDict[list[Candidate]]) -> dict[str, str | Rejected]:
    """This is never cached, since it depends on the dataset's earlier releases."""
    splitter = Splitter(build.recipe.splits, whole_pages=build.recipe.snapshots.enabled)
    loaded = build.load(offered_by(build), parts), build.load(EXTRACT, parts)
    for part, offered, article in zip(parts.values(), *loaded, strict=True):
        contents = {one.content for one in part}
        chosen = [one for one in offered if content_hash(one.question) in contents]
        files = {path: content for one in chosen for path, content in one.files.items()}
        splitter.add([one.question for one in chosen], files.__getitem__, article.sources)

    def on_error(error: VqaforgeError) -> None:
        build.go_without("the splits of an earlier release", f"{error.cause} Restore the release, or delete it.")

    return splitter.assign(released_so_far(build.store, build.name, on_error), on_error)


def _reject(candidate: Candidate, why: Rejected) -> Reject:
    return Reject(f"{candidate.article}#{candidate.part}", why.reason, why.detail, candidate.article)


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
        rejects.append(_reject(candidate, why))
        if len(rejects) == _PART:
            flush()

    candidates = [candidate for ref in rendered for candidate in CANDIDATES.validate_json(ref.note)]
    chosen = [candidate.content for candidate in choose(candidates, build.recipe.select, on_reject)]
    flush()
    note = json.dumps({"chosen": chosen, "parts": len(parts)})
    [choice] = build.cache.write(folder, [Result(_CHOICE, "", None, len(chosen), note=note)])
    return Done(StageReport(SELECT.name, SELECT.unit, len(chosen), 0), results=DiskList([choice, *parts]))
