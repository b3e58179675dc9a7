"""The artifact that says how a build's release differs from the latest before it."""

from __future__ import annotations

from collections import Counter

from prefect.artifacts import create_markdown_artifact

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.markdown import escape, table
from vqaforge.evaluate.diff import Diff
from vqaforge.release.reading import Release
from vqaforge.tasks.engine.build import Build

_SHOWN = 15  # of each kind


def post_changes(build: Build, old: Release, new: Release) -> None:
    """A damaged older release is no reason to fail the new one."""

    def run() -> None:
        try:
            page = _page(Diff(old, new)) if old.path != new.path else f"Nothing changed: {escape(new.label)} stands."
        except VqaforgeError as error:
            page = escape(f"{new.label} cannot be compared with {old.label}. {error.cause}")
        create_markdown_artifact(page, key="diff", description="What changed since the latest release")

    build.tasks.call("diff", run)


def _page(found: Diff) -> str:
    reasons = Counter((one.change, one.why) for one in found.changes).most_common()
    examples = [
        (one.change, one.id, escape(one.document), escape(one.question[:200]))
        for kind in ("added", "removed", "changed")
        for one in [one for one in found.changes if one.change == kind][:_SHOWN]
    ]
    parts = (
        *map(escape, found.summary()),
        table(("Change", "Why", "Questions"), [(*why, count) for why, count in reasons]) if reasons else "",
        table(("Change", "Id", "Of", "Question"), examples) if examples else "",
    )
    return "\n\n".join(filter(None, parts))
