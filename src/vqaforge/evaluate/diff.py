"""The questions that were added, removed and changed between two releases, and why."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from vqaforge.errors import UsageError
from vqaforge.store.release import Release

_QUESTION = re.compile(r"[ #]question ([0-9a-f]+)$")
_CHOSEN = ("select", "snapshot")  # stages at which a question's fate turns on the others', or on chance


class Change(NamedTuple):
    """One question."""

    change: Literal["added", "removed", "changed"]
    id: str  # in the new release, unless it was removed
    document: str  # its article's title, or its image's name
    question: str
    why: str
    detail: str = ""
    fields: tuple[str, ...] = ()  # that differ
    old_id: str | None = None


class _Side:
    def __init__(self, release: Release) -> None:
        self.release = release
        self.questions = {one.id: one for one in release.questions()}
        self.images = {one.id: one.name for one in release.images()}
        credits = () if release.of_images else (one.document for one in (*release.figures(), *self.questions.values()))
        self.revisions = {credit.title: credit.revision for credit in credits}
        self.rejects: dict[str, dict[str, Any]] = {}  # by a question's id, or the name of a whole article or image
        self.seen = {*self.revisions, *self.images.values()}
        for row in release.rejects():
            self.seen.add(row["article"])
            if question := _QUESTION.search(row["item"]):
                self.rejects[question[1]] = row
            elif row["item"] == row["article"]:
                self.rejects[row["item"]] = row

    def document(self, question: Any) -> str:
        return str(self.images.get(question.image_id, question.image) if self.images else question.document.title)


class Diff:
    """The manifests say what changed around the questions; the rejects say what became of each."""

    def __init__(self, old: Release, new: Release) -> None:
        if old.of_images != new.of_images:
            raise UsageError(f"{old.label} and {new.label} are of different kinds.", "Give two of one kind.")
        self._old, self._new = _Side(old), _Side(new)
        before, after = (dict(_flat(one.manifest.recipe)) for one in (old, new))
        self.recipe = {key: (before[key], value) for key, value in after.items() if before.get(key, value) != value}
        self.unchanged = 0
        self.changes = sorted(self._changes(), key=lambda one: (one.change, -len(one.fields), one.document, one.id))

    def to_json(self) -> dict[str, Any]:
        """As `vqaforge diff --json` prints it."""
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
        told = {"old": old.release.label, "new": new.release.label, "unchanged": self.unchanged, **lists}
        why = Counter(one.why for one in self.changes)
        return (
            told | {"why": dict(why.most_common()), "recipe": self.recipe} | ({"images": images} if old.images else {})
        )

    def _changes(self) -> Iterator[Change]:
        old, new = self._old, self._new
        gone = {id_: one for id_, one in old.questions.items() if id_ not in new.questions}
        former = {key: id_ for id_, one in gone.items() for key in _names(one)}
        for id_, question in new.questions.items():
            twin = (
                next((gone.pop(former[key]) for key in _names(question) if former.get(key) in gone), None)
                if id_ not in old.questions
                else None
            )
            if (before := old.questions.get(id_, twin)) is None:
                yield Change(
                    "added", id_, new.document(question), question.question, *self._why_only(question, new, old)
                )
            elif fields := _differences(before, question):
                why = self._why_changed(before, question)
                yield Change("changed", id_, new.document(question), question.question, *why, fields, before.id)
            else:
                self.unchanged += 1
        for id_, question in gone.items():
            yield Change("removed", id_, old.document(question), question.question, *self._why_only(question, old, new))

    def _why_changed(self, before: Any, after: Any) -> tuple[str, str]:
        if before.review != after.review:
            return "review", after.review.outcome if after.review else "the new release is not revised"
        return self._revised(self._new.document(after)) or self._otherwise()

    def _why_only(self, question: Any, has: _Side, lacks: _Side) -> tuple[str, str]:
        """Why one release has it and the other does not."""
        name, added = has.document(question), has is self._new
        own, whole = lacks.rejects.get(question.id), lacks.rejects.get(name)
        row = own or whole
        told = f"{'was ' * added}rejected at {row['stage']} ({row['reason']})" if row else ""
        if row and row["stage"] == "review":
            return "review", told
        if question.review and (question.review.refused or (has.images and question.written_by is None)):
            return "review", "taken from the filter's rejects" if question.review.refused else "written by a reviewer"
        if has.images and question.image_id not in lacks.images and not whole:
            return "image-added" if added else "image-removed", ""
        if not has.images and name not in lacks.seen:
            return "article-added" if added else "article-removed", ""
        if revised := self._revised(name):
            return revised[0], "; ".join(filter(None, (revised[1], told)))
        if own and own["stage"] in _CHOSEN and not self.recipe:
            return "selection", told
        why, detail = self._otherwise(unseen_revision=name not in lacks.revisions and not has.images)
        return why, "; ".join(filter(None, (detail, told)))

    def _revised(self, title: str) -> tuple[str, str] | None:
        before, after = self._old.revisions.get(title), self._new.revisions.get(title)
        return ("article-revised", f"revision {before} to {after}") if before and after and before != after else None

    def _otherwise(self, *, unseen_revision: bool = False) -> tuple[str, str]:
        """What else differs between the builds. Of several things, the likeliest is named first."""
        old, new = self._old.release.manifest, self._new.release.manifest
        causes = [
            ("recipe-changed", ", ".join(self.recipe), bool(self.recipe)),
            ("models-changed", "another model, prompt or renderer", old.models != new.models),
            (
                "input-changed",
                "the article may be revised" * unseen_revision,
                (old.inputs, old.live) != (new.inputs, new.live) or bool(new.live),
            ),
            ("limit-changed", "", old.limit != new.limit),
            ("generator-changed", f"{old.generator} to {new.generator}", old.generator != new.generator),
        ]
        found = [(why, detail) for why, detail, holds in causes if holds] or [("unexplained", "")]
        return found[0][0], "; ".join(filter(None, (found[0][1], *(f"or {why}" for why, _ in found[1:]))))


def _names(question: Any) -> list[object]:
    """By which it is known again under another id: its wording, before and after any edit."""
    before = question.review.before if question.review else {}
    place = getattr(question, "image_id", None) or question.document.title
    return [(place, wording) for wording in (question.question, before.get("question")) if wording]


def _differences(before: Any, after: Any) -> tuple[str, ...]:
    """An article's new revision alone does not change a question."""
    old, new = (
        one.model_dump(mode="json", exclude={"id": True, "document": {"revision", "url"}}) for one in (before, after)
    )
    return tuple(name for name in old | new if old.get(name) != new.get(name))


def _flat(settings: dict[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict) and not above:
            yield from _flat(value, f"{key}.")
        else:
            yield above + key, value
