"""The quality gate: what a release must pass to become its dataset's latest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from vqaforge.sections import Settings

if TYPE_CHECKING:
    from vqaforge.evaluate.audit import Audit
    from vqaforge.store.release import Release

Share = Annotated[float, Field(ge=0, le=1)]


class Gate(Settings):
    """A share of 1 turns its check off."""

    proofs: bool = Field(default=True, description="Every proof, grounding and checksum must hold.")
    max_flagged: Share = Field(default=0.02, description="The share of questions that the audit may flag.")
    max_shortcut: Share = Field(default=0.4, description="What a shortcut that beats chance may score.")
    max_fall: Share = Field(default=0.2, description="The share by which questions or images may fall.")

    def objections(self, release: Release, found: Audit, latest: Release | None) -> Iterator[str]:
        """Each reason to hold the release back."""
        from vqaforge.store.verify import verify

        if self.proofs and (faults := verify(release)):
            yield f"{len(faults):,} of its checks fail, such as {faults[0].item} ({faults[0].kind})"
        flagged, questions = (
            len({id(entry) for one in found.findings for entry in one.items}),
            len(found.dataset.entries),
        )
        if flagged > self.max_flagged * questions:
            yield f"the audit flags {flagged:,} of {questions:,} questions; gate.max_flagged is {self.max_flagged}"
        for name, rule in found.shortcuts.items():
            if rule.beats_chance and rule.accuracy > self.max_shortcut:
                yield f"the rule {name} scores {rule.accuracy:.1%}; gate.max_shortcut is {self.max_shortcut}"
        for unit in ("questions", "images") if latest else ():
            before, now = (one.manifest.counts.get(unit, 0) for one in (latest or release, release))
            if before - now > self.max_fall * before:
                yield f"its {unit} fell from {before:,} to {now:,}; gate.max_fall is {self.max_fall}"
