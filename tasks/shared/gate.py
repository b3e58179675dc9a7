"""The quality gate: what a release must pass to become its dataset's latest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from vqaforge.core.plural import counted
from vqaforge.core.records import Settings

if TYPE_CHECKING:
    from vqaforge.evaluate.audit import Audit
    from vqaforge.release.reading import Release
    from vqaforge.tasks.engine.progress import StageReport

from vqaforge.core.records import Share

# The reject reasons that say nothing of the item, so that the next build tries it again.
_FAILURES = frozenset(
    "error call-failed download-failed too-slow host-busy search-failed snapshot-timeout snapshot-failed".split()  # noqa: SIM905
)


class Gate(Settings):
    """The checks that a release must pass. A share of 1 turns its check off."""

    proofs: bool = Field(default=True, description="Every proof, grounding and checksum must hold.")
    leaks: bool = Field(default=True, description="No article, image or source may be in two splits.")
    complete: bool = Field(
        default=True, description="The build must have had every model, download and review that it needs."
    )
    max_failed: Share = Field(default=0.02, description="The share of a stage's items that failures may cost.")
    max_flagged: Share = Field(default=0.02, description="The share of questions that the audit may flag.")
    max_shortcut: Share = Field(default=0.4, description="What a shortcut that beats chance may score.")
    max_fall: Share = Field(default=0.2, description="The share by which questions or images may fall.")

    def shortfalls(self, lacks: Iterable[str], stages: Iterable[StageReport]) -> Iterator[str]:
        """Yield each reason to hold a release back that lies in how the run went, and not in what the release holds.

        So a run fails even if the latest release has the same questions, and a later run that lacks nothing passes.
        """
        if self.complete:
            yield from (f"it was built without {what}" for what in sorted(lacks))
        for stage in stages:
            failures = {reason: count for reason, count in sorted(stage.reasons.items()) if reason in _FAILURES}
            if (failed := sum(failures.values())) > self.max_failed * stage.entered:
                lost = f"the {stage.name} stage lost {failed:,} of {stage.amount(stage.entered)}"
                yield f"{lost} to {' and '.join(failures)}; gate.max_failed is {self.max_failed}"

    def objections(
        self, release: Release, found: Audit, latest: Release | None, built: Release | None = None
    ) -> Iterator[str]:
        """Yield each reason to hold the release back. A revision's size is that of its build, `built`."""
        from vqaforge.verification import verify

        if self.proofs and (faults := verify(release)):
            failing = counted(len(faults), "of its checks fails", "of its checks fail")
            yield f"{failing}, such as {faults[0].item} ({faults[0].kind})"
        if self.leaks and (leaks := [one for one in found.findings if one.kind == "split-leak"]):
            yield f"its splits leak in {counted(len(leaks), 'place')} ({leaks[0].detail})"
        flagged, questions = (
            len({id(entry) for one in found.findings for entry in one.items}),
            len(found.dataset.entries),
        )
        if flagged > self.max_flagged * questions:
            share = f"{flagged:,} of {counted(questions, 'question')}"
            yield f"the audit flags {share}; gate.max_flagged is {self.max_flagged}"
        for name, rule in found.shortcuts.items():
            if rule.beats_chance and rule.accuracy > self.max_shortcut:
                yield f"the rule {name} scores {rule.accuracy:.1%}; gate.max_shortcut is {self.max_shortcut}"
        for unit in ("questions", "images") if latest else ():
            before, now = (one.manifest.counts.get(unit, 0) for one in (latest or release, built or release))
            if before - now > self.max_fall * before:
                yield f"its {unit} fell from {before:,} to {now:,}; gate.max_fall is {self.max_fall}"
