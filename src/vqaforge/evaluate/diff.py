"""The questions that were added, removed and changed between two releases, and why."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import UsageError
from vqaforge.core.plural import counted
from vqaforge.evaluate.recipe_diff import RecipeDiff
from vqaforge.proof.data import LETTERS
from vqaforge.release.question import EvidenceRef, Question
from vqaforge.release.reading import Release
from vqaforge.store.scratch import DiskDict

_QUESTION = re.compile(r"[ #]question ([0-9a-f]+)$")
_CHOSEN = ("select", "snapshot")  # stages at which a question's fate turns on the others', or on chance
_NAMED = 3  # of the settings that only one release has
_INCIDENTAL: dict[str, Any] = {"id": True, "family": True, "document": {"revision", "url", "page_id"}}


class Change(NamedTuple):
    change: Literal["added", "removed", "changed"]
    id: str  # in the new release, unless it was removed
    document: str  # its article's title, or its image's name
    question: str
    why: str
    detail: str = ""
    fields: tuple[str, ...] = ()  # that differ
    old_id: str | None = None
    twin_of: str | None = None  # its family, if it is a twin


class _Side:
    """One of the two releases. Only a hash of each question is held; it is read again where it differs."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self.places = DiskDict[tuple[int, str]]()  # of each question's line, and a hash of it, by its id
        self.images = {one.id: one.name for one in release.images()}
        self.revisions = {one.document.title: one.document.revision for one in release.figures()}
        self.twins = 0
        self.wordings: set[int] = set()  # a hash of each, by which a family is found whatever its id
        for place, one in release.placed_questions():
            self.places[one.id] = place, digest_bytes(one.model_dump_json(exclude=_INCIDENTAL).encode())
            if not release.of_images:
                self.revisions[one.document.title] = one.document.revision
                self.twins += one.altered
                self.wordings.update(map(hash, _wordings(one)))
        self.rejects: dict[str, dict[str, Any]] = {}  # by a question's id, or the name of a whole article or image
        self.seen = {*self.revisions, *self.images.values()}

    def question(self, id_: str) -> Any:
        return self.release.question_at(self.places[id_][0])

    def document(self, question: Any) -> str:
        return str(self.images.get(question.image_id, question.image) if self.images else question.document.title)

    def read_rejects(self, other: _Side) -> None:
        """Load the rejects that bear on the questions that only the other side has."""
        if not (ids := {id_ for id_ in other.places if id_ not in self.places}):
            return
        names = set()
        for question in map(other.question, list(ids)):
            names.add(other.document(question))
            ids.update(filter(None, [_twin_of(question)]))
        for row in self.release.rejects():
            if row["article"] in names:
                self.seen.add(row["article"])
            if question := _QUESTION.search(row["item"]):
                if question[1] in ids:
                    self.rejects[question[1]] = row
            elif row["item"] == row["article"] and row["item"] in names:
                self.rejects[row["item"]] = row


class Diff:
    """Compares two releases. Their manifests say what changed in the build, and their rejects why a question went."""

    def __init__(self, old: Release, new: Release) -> None:
        if old.of_images != new.of_images:
            raise UsageError(f"{old.label} and {new.label} are of different kinds.", "Give two of one kind.")
        self._old, self._new = _Side(old), _Side(new)
        self._old.read_rejects(self._new)
        self._new.read_rejects(self._old)
        self.recipe = RecipeDiff(old.manifest.recipe, new.manifest.recipe)
        self.unchanged = 0
        self.changes = sorted(self._changes(), key=lambda one: (one.change, -len(one.fields), one.document, one.id))

    def summary(self) -> list[str]:
        """A line of counts, and one each for images or twins, the version of vqaforge and every changed setting."""
        old, new, kinds = self._old, self._new, Counter[str](one.change for one in self.changes)
        counts = ", ".join(f"{kinds[kind]:,} {kind}" for kind in ("added", "removed", "changed"))
        lines = [f"{old.release.label} to {new.release.label}: {counts}, {self.unchanged:,} unchanged"]
        if old.images:
            added, removed = len(new.images.keys() - old.images.keys()), len(old.images.keys() - new.images.keys())
            lines.append(f"Images: {added:,} added, {removed:,} removed")
        if old.twins or new.twins:
            twins = Counter(one.change for one in self.changes if one.twin_of)
            lines.append(
                f"Twins: {old.twins:,} → {new.twins:,}, {twins['added']:,} added, {twins['removed']:,} removed"
            )
        if unshared := self.recipe.unshared:
            some = ", ".join(unshared[:_NAMED]) + ", ..." * (len(unshared) > _NAMED)
            settings = counted(len(unshared), "setting")
            lines.append(f"Their versions of vqaforge differ by {settings} that only one of them has: {some}")
        return lines + self.recipe.lines()

    def to_json(self) -> dict[str, Any]:
        old, new = self._old, self._new
        lists = {
            kind: [
                {k: v for k, v in one._asdict().items() if k != "change"} for one in self.changes if one.change == kind
            ]
            for kind in ("added", "removed", "changed")
        }
        images = {
            "added": sorted(name for id_, name in new.images.items() if id_ not in old.images),
            "removed": sorted(name for id_, name in old.images.items() if id_ not in new.images),
        }
        report = {"old": old.release.label, "new": new.release.label, "unchanged": self.unchanged, **lists}
        why = Counter(one.why for one in self.changes)
        return (
            report
            | {"why": dict(why.most_common()), "recipe": self.recipe.changed}
            | ({"images": images} if old.images else {})
            | ({"twins": {"old": old.twins, "new": new.twins}} if old.twins or new.twins else {})
        )

    def _changes(self) -> Iterator[Change]:
        old, new = self._old, self._new
        gone = dict.fromkeys(id_ for id_ in old.places if id_ not in new.places)
        former = {key: id_ for id_ in gone for key in _matching_keys(old.question(id_))}
        for id_, (_, content) in new.places.items():
            if (place := old.places.get(id_)) and place[1] == content:
                self.unchanged += 1
                continue
            question = new.question(id_)
            matches = (former[key] for key in _matching_keys(question) if former.get(key) in gone)
            gone.pop(match := id_ if place else next(matches, ""), None)
            if (before := old.question(match) if match else None) is None:
                yield _change("added", question, new, *self._why_only(question, new, old))
            elif fields := _differences(before, question):
                why, detail = self._why_changed(before, question)
                detail = "; ".join(filter(None, (*_shown_otherwise(before, question), detail)))
                yield _change("changed", question, new, why, detail)._replace(fields=fields, old_id=before.id)
            else:
                self.unchanged += 1
        for id_ in gone:
            question = old.question(id_)
            yield _change("removed", question, old, *self._why_only(question, old, new))

    def _why_changed(self, before: Any, after: Any) -> tuple[str, str]:
        if before.review != after.review:
            return "review", after.review.outcome if after.review else "the new release is not revised"
        return self._revised(self._new.document(after)) or self._otherwise()

    def _why_only(self, question: Any, has: _Side, lacks: _Side) -> tuple[str, str]:
        """Say why one release has a question and the other does not."""
        name, added = has.document(question), has is self._new
        own, whole = lacks.rejects.get(question.id), lacks.rejects.get(name)
        keeps_family = not lacks.wordings.isdisjoint(map(hash, _wordings(question)))
        if (family := _twin_of(question)) and not own and not keeps_family:
            own = lacks.rejects.get(family)  # twins are made only of questions that are chosen
        row = own or whole
        fate = f"{'was ' * added}rejected at {row['stage']} ({row['reason']})" if row else ""
        if row and row["stage"] == "review":
            return "review", fate
        if question.review and (question.review.refused or (has.images and question.written_by is None)):
            return "review", "taken from the filter's rejects" if question.review.refused else "written by a reviewer"
        if has.images and question.image_id not in lacks.images and not whole:
            return "image-added" if added else "image-removed", ""
        if not has.images and name not in lacks.seen:
            return "article-added" if added else "article-removed", ""
        if own and own["stage"] == "twins" and keeps_family:
            return "replaced-by-twins", fate
        if revised := self._revised(name):
            return revised[0], "; ".join(filter(None, (revised[1], fate)))
        if own and own["stage"] in _CHOSEN and not self.recipe.changed:
            return "selection", fate
        why, detail = self._otherwise(unseen_revision=name not in lacks.revisions and not has.images)
        if family and keeps_family:
            return "twin-added" if added else "twin-removed", f"{why}: {detail}" if detail else why
        return why, "; ".join(filter(None, (detail, fate)))

    def _revised(self, title: str) -> tuple[str, str] | None:
        before, after = self._old.revisions.get(title), self._new.revisions.get(title)
        return ("article-revised", f"revision {before} to {after}") if before and after and before != after else None

    def _otherwise(self, *, unseen_revision: bool = False) -> tuple[str, str]:
        """Name what else differs between the two builds, the likeliest cause first."""
        old, new = self._old.release.manifest, self._new.release.manifest
        versions = f"{old.generator} to {new.generator}" * (old.generator != new.generator)
        causes = [
            ("recipe-changed", ", ".join(self.recipe.changed), bool(self.recipe.changed)),
            ("models-changed", "another model, prompt, pattern or renderer", old.models != new.models),
            (
                "input-changed",
                "the article may be revised" * unseen_revision,
                (old.inputs, old.live) != (new.inputs, new.live) or bool(new.live),
            ),
            ("limit-changed", "", old.limit != new.limit),
            ("generator-changed", versions or "another version of vqaforge", bool(versions or self.recipe.unshared)),
        ]
        found = [(why, detail) for why, detail, holds in causes if holds] or [("unexplained", "")]
        return found[0][0], "; ".join(filter(None, (found[0][1], *(f"or {why}" for why, _ in found[1:]))))


def _change(kind: Literal["added", "removed", "changed"], question: Any, side: _Side, why: str, detail: str) -> Change:
    return Change(
        kind, question.id, side.document(question), question.question, why, detail, twin_of=_twin_of(question)
    )


def _twin_of(question: Any) -> str | None:
    return question.family if isinstance(question, Question) and question.altered else None


def _matching_keys(question: Any) -> list[object]:
    """Return the keys that find a question again under another id. Siblings share a wording, but not a key."""
    if not _twin_of(question):
        return _wordings(question)
    keys = (question.options[LETTERS.index(question.answer)], LETTERS.index(question.answer))
    return [(wording, key) for key in keys for wording in _wordings(question)]


def _shown_otherwise(before: Any, after: Any) -> Iterator[str]:
    """Say in words how a question's level and pictures have changed."""
    if not isinstance(after, Question):
        return
    if before.level != after.level:
        yield f"level {before.level or 'none'} → {after.level or 'none'}"
    if (counts := [len(one.extra_sources) for one in (before, after)])[0] != counts[1]:
        yield f"extra sources {counts[0]} → {counts[1]}"
    former = {one.name: one for one in before.shown}
    for source in after.shown:
        if source.name in former and (how := _redrawn(former[source.name], source)):
            yield f"source {source.name} {how}"


def _redrawn(old: EvidenceRef, new: EvidenceRef) -> str:
    if old.form and new.form and old.form != new.form:
        return f"{old.form} → {new.form}"
    if old.data != new.data:
        return "has other data"
    if old.kind == new.kind == "table" and bool(old.image) != bool(new.image):
        return "gains a picture" if new.image else "loses its picture"
    if bool(old.errors) != bool(new.errors):
        return "no longer prints its values" if new.errors else "now prints its values"
    return "is drawn otherwise" * ((old.image or old.file) != (new.image or new.file))


def _wordings(question: Any) -> list[object]:
    """Return a question's article or image with its wording, before and after any edit."""
    before = question.review.before if question.review else {}
    place = getattr(question, "image_id", None) or question.document.title
    return [(place, wording) for wording in (question.question, before.get("question")) if wording]


def _differences(before: Any, after: Any) -> tuple[str, ...]:
    """List the fields in which two questions differ. An article's new revision alone is no difference."""
    old, new = (one.model_dump(mode="json", exclude=_INCIDENTAL) for one in (before, after))
    return tuple(name for name in old | new if old.get(name) != new.get(name))
