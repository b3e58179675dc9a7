"""The last step of every build: the audit of its release. What it finds fails nothing but a gate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from prefect.artifacts import create_markdown_artifact

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.markdown import escape, table
from vqaforge.evaluate.audit import Audit, audit
from vqaforge.evaluate.dataset import of_release
from vqaforge.release.reading import Release
from vqaforge.tasks.engine.build import Build

_SHOWN = 50


def audit_release(build: Build, release: Release, objections: Callable[[Audit], list[str]]) -> dict[str, int]:
    """The number of findings of each kind. Raises if the gate holds the release back."""

    def run() -> dict[str, int]:
        found = audit(of_release(release, records=False))
        if found.dataset.entries:
            create_markdown_artifact(_page(found), key="audit", description="Faults and shortcuts in the release")
        if reasons := objections(found):
            raise VqaforgeError(
                f"The gate holds {release.label} back: {'; '.join(reasons)}.",
                f"It is stored, but is not the latest. Look with `vqaforge diff`, `audit` and `verify`; "
                f"`vqaforge promote {release.label}` accepts it.",
            )
        return dict(Counter(finding.kind for finding in found.findings))

    return build.tasks.call("audit and gate" if build.gate else "audit", run)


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
