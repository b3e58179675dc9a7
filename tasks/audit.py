"""The last step of every build: the audit of its release. What it finds is reported, and fails nothing."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from prefect.artifacts import create_markdown_artifact

from vqaforge.evaluate.audit import Audit, audit
from vqaforge.evaluate.dataset import of_release
from vqaforge.markdown import escape, table
from vqaforge.store.release import open_release
from vqaforge.tasks.build import Build

_SHOWN = 50


def audit_release(build: Build, folder: Path) -> dict[str, int]:
    """The number of findings of each kind."""

    def run() -> dict[str, int]:
        found = audit(of_release(open_release(folder)))
        if found.dataset.entries:
            create_markdown_artifact(_page(found), key="audit", description="Faults and shortcuts in the release")
        return dict(Counter(finding.kind for finding in found.findings))

    return build.tasks.call("audit", run)


def _page(found: Audit) -> str:
    findings = [
        (one.kind, ", ".join(map(str, found.ids(one)[:4])), escape(one.detail)) for one in found.findings[:_SHOWN]
    ]
    shortcuts = [
        (name, f"{one.accuracy:.1%}", "{:.1%} to {:.1%}".format(*one.interval), one.questions)
        for name, one in found.shortcuts.items()
    ]
    parts = (
        f"{len(found.dataset.entries):,} questions: {found.summary}.",
        table(("Finding", "Questions", "Detail"), findings) if findings else "",
        table(("Shortcut", "Accuracy", "95% interval", "Questions"), shortcuts),
    )
    return "\n\n".join(filter(None, parts))
