"""Faults of a dataset that can be seen without answering its questions."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rapidfuzz.distance import OSA

from vqaforge.core.errors import VqaforgeError
from vqaforge.evaluate.dataset import Dataset, Sample
from vqaforge.evaluate.kinship import Kinship
from vqaforge.infographics.questions.amounts import atoms, holds, is_number
from vqaforge.questions.clusters import CellGrid, Clusters, SourceNames, read_grids, source_of
from vqaforge.release.question import Question
from vqaforge.store.scratch import DiskDict

# Words that can come and go without changing what is asked.
_STOP_WORDS = frozenset(
    "a an the of in on at for is are was were be been has have had do does did what which this that these those "  # noqa: SIM905
    "according given provided shown listed based please there s".split()
)
_LONGEST_RUN = 200  # questions with one answer on one document that are compared with each other
_NAMED = 4  # articles, of those that share a source


class Finding(NamedTuple):
    kind: str
    items: tuple[Sample, ...]
    detail: str


def find_faults(dataset: Dataset, images: Path | None = None) -> list[Finding]:
    """Check a dataset's questions. `images` is the folder in which a file's evidence should be."""
    entries, kinship = dataset.entries, Kinship(dataset.entries)
    any_key = any(one.answers for one in entries)
    return [
        *_repeats(kinship.firsts),
        *_same_keys(dataset, kinship),
        *(finding for entry in entries for finding in _question_faults(entry, any_key)),
        *_leaks(dataset, kinship),
        *_missing_evidence(dataset, images),
        *(Finding("duplicate-id", group, "they have one id") for group in _groups(entries, lambda one: one.id)),
    ]


def _normalized(text: str) -> str:
    """Normalise text for comparison: drop case, spacing and the punctuation at its end."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".?!: ")


def _groups(entries: Iterable[Sample], key: Callable[[Sample], Hashable]) -> list[tuple[Sample, ...]]:
    groups: defaultdict[Hashable, list[Sample]] = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return [tuple(group) for group in groups.values() if len(group) > 1]


def _duplicate_key(entry: Sample) -> Hashable:
    """Return a key that duplicates share. It includes the article or image, which a wording need not name."""
    return _normalized(entry.question), tuple(sorted(map(_normalized, entry.options))), entry.document


def _repeats(entries: Sequence[Sample]) -> Iterator[Finding]:
    for group in _groups((one for one in entries if one.question.strip()), _duplicate_key):
        yield Finding("duplicate", group, group[0].question)
        keys = [set(map(_normalized, one.right)) for one in group if one.answers]
        if any(keys[0].isdisjoint(other) for other in keys[1:]):
            yield Finding("conflicting-answers", group, " / ".join(one.right[0] for one in group if one.answers))
    distinct = {_duplicate_key(one): one for one in reversed(entries) if one.answers}
    for group in _groups(reversed(distinct.values()), lambda one: (one.document, min(map(_normalized, one.right)))):
        words, near = [set(atoms(one.question)) - _STOP_WORDS for one in group], defaultdict(list)
        for at, own in enumerate(words):
            earlier = range(max(0, at - _LONGEST_RUN), at)
            first = next((other for other in earlier if other in near and _alike(own, words[other])), at)
            near[first].append(group[at])
        yield from (Finding("near-duplicate", tuple(one), one[0].question) for one in near.values() if len(one) > 1)


def _same_keys(dataset: Dataset, kinship: Kinship) -> Iterator[Finding]:
    """Find the twins whose changed figures have not changed the key."""
    found: set[int] = set()
    for family in (own for own in kinship.families if own[1:]):
        for group in _groups((one for one in family if one.answers), lambda one: _option_key(one.right[0])):
            found.update(map(id, group))
            yield Finding("same-key", group, f"they are of one family, and the key of each is {group[0].right[0]}")
    for entry, _ in dataset.with_records() if kinship.twins else ():
        same = entry.original in entry.right
        if same and entry.original and id(entry) not in found:
            yield Finding("same-key", (entry,), f"it is a twin with its original's key, {entry.right[0]}")


def _option_key(option: str) -> str:
    """Normalise an option. In a short one, such as a genotype or a unit, case tells."""
    return _normalized(option) if len(option.strip()) > 3 else option.strip()


def _alike(ours: set[str], theirs: set[str]) -> bool:
    """Tell whether two questions have the same words in any order, apart from a typo in long ones."""
    only_ours, only_theirs = sorted(ours - theirs), sorted(theirs - ours)
    if len(only_ours) != len(only_theirs) or len(only_ours) > 2 or not ours:
        return False
    pairs = zip(only_ours, only_theirs, strict=True)
    return all(a.isalpha() and min(len(a), len(b)) > 4 and OSA.distance(a, b) == 1 for a, b in pairs)


def _question_faults(entry: Sample, any_key: bool) -> Iterator[Finding]:
    options = list(map(_option_key, entry.options))
    if not entry.question.strip() or not all(options):
        yield Finding("empty", (entry,), "its wording or an option is blank")
    elif len(set(options)) < len(options):
        twice = next(option for at, option in enumerate(entry.options) if options[at] in options[:at])
        yield Finding("repeated-option", (entry,), twice)
    if any_key and not entry.answers:
        yield Finding("no-key", (entry,), "it has no answer, or one that is none of its options")
    elif entry.answers and _gives_away(entry):
        yield Finding("key-in-question", (entry,), f"{entry.right[0]}: {entry.question}")


def _gives_away(entry: Sample) -> bool:
    """Tell whether the wording holds the key, unless as a choice that it offers or a number under four digits."""
    pieces = atoms(key := entry.right[0])
    if len("".join(pieces)) < 3 + all(map(is_number, pieces)) or not holds(entry.question, key):
        return False
    if _STOP_WORDS.union(("both", "neither", "none", "all")).issuperset(pieces):
        return False
    if entry.options:
        return sum(holds(entry.question, option) for option in entry.options) == 1
    offered = any("question" in source for source in entry.tags.get("answer_source", ()))
    return not offered and not re.search(r"(?i)\b(?:or|vs|versus|among|between)\b|/|,.*,", entry.question)


def _leaks(dataset: Dataset, kinship: Kinship) -> Iterator[Finding]:
    entries = [one for one in dataset.entries if one.split]
    families = {image.id: image.family for image in dataset.release.images()} if dataset.release else {}
    placed = [one for one in entries if one.document]
    reported: set[int] = set()
    for family in kinship.families:
        if len(splits := sorted({one.split for one in family} - {""})) > 1:
            reported.update(map(id, family))
            detail = f"the family {kinship.name_of(family[0])} is in {' and '.join(splits)}"
            yield Finding("split-leak", tuple(family), detail)
    for what, groups in (
        ("document", _groups(placed, lambda one: families.get(one.document, one.document))),
        ("question", _groups(entries, _duplicate_key)),
    ):
        for group in groups:
            if len(splits := sorted({one.split for one in group})) > 1 and not reported.issuperset(map(id, group)):
                reported.update(map(id, group))
                yield Finding("split-leak", group, f"{getattr(group[0], what)} is in {' and '.join(splits)}")
    for group in _on_one_source(dataset):
        if len(splits := sorted({one.split for one in group})) > 1 and not reported.issuperset(map(id, group)):
            articles = sorted({f"{one.document} ({one.split})" for one in group})
            more = f" and {len(articles) - _NAMED:,} more" * (len(articles) > _NAMED)
            detail = f"one source is in {' and '.join(splits)}: {', '.join(articles[:_NAMED])}{more}"
            yield Finding("split-leak", group, detail)


def _on_one_source(dataset: Dataset) -> Iterator[tuple[Sample, ...]]:
    """The questions of a wiki release that show the same table, chart or picture, or nearly."""
    if not (release := dataset.release) or release.of_images:
        return
    entries, grids = {one.id: one for one in dataset.entries}, DiskDict[CellGrid]()
    shown: defaultdict[SourceNames, list[str]] = defaultdict(list)
    for question in (one for one in release.questions() if one.id in entries):
        for evidence in question.shown:
            shown[source_of(evidence)].append(question.id)
            with suppress(VqaforgeError):  # a lost or damaged file is for `verify` to report
                read_grids(grids, filter(None, [evidence.data]), release.read)
    clusters, groups = Clusters(shown, grids), defaultdict[str, dict[str, Sample]](dict)
    for source, ids in shown.items():
        groups[clusters.of(source)].update((id_, entries[id_]) for id_ in ids)
    yield from (tuple(group.values()) for group in groups.values())


def _missing_evidence(dataset: Dataset, images: Path | None) -> Iterator[Finding]:
    folder = dataset.path if dataset.release else images
    lost: defaultdict[str, list[Sample]] = defaultdict(list)
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()} if folder else set()
    names |= {part for name in names for part in (PurePosixPath(name).name, PurePosixPath(name).stem)}
    for entry, record in dataset.with_records():
        if entry.evidence == ():
            yield Finding("missing-evidence", (entry,), "it names no source")
        shown = record.shown if isinstance(record, Question) else ()
        for source in (one for one in shown if one.form and not one.image):
            yield Finding("missing-evidence", (entry,), f"its source {source.name} has no picture")
        files = (*(entry.evidence or ()), *(name for one in shown for name in (one.file, one.image) if name))
        for name in dict.fromkeys(files) if folder else ():
            if "#table " not in name and names.isdisjoint((name, re.split(r"[/\\]", name)[-1])):
                lost[name].append(entry)
    yield from (Finding("missing-evidence", tuple(own), f"{name} is not there") for name, own in lost.items())
