"""What every build shows in the Prefect UI: its funnel, rejects and calls. Also pictures for its other artifacts."""

from __future__ import annotations

from collections.abc import Mapping

from PIL import Image
from prefect.artifacts import create_markdown_artifact

from vqaforge.core.markdown import escape, table
from vqaforge.imaging.decode import decode_image
from vqaforge.imaging.thumbnail import data_uri, thumbnail
from vqaforge.store.cache import Reject
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.progress import cost_of

Pages = Mapping[str, tuple[str, list[str]]]  # each artifact's description and paragraphs, by its key


def show_so_far(build: Build) -> None:
    """Post the accounts of a build that makes no release."""
    build.tasks.show(lambda: post(build, {}))


def post(build: Build, samples: Pages) -> None:
    """Post the accounts, and those samples that are not empty."""
    accounts = {
        "funnel": ("What each stage took in and kept", _funnel(build)),
        "rejects": ("Why items were turned away", _rejects(build)),
        "calls": ("Calls to models, and their cost", _calls(build)),
    }
    for key, (description, parts) in {**accounts, **samples}.items():
        if parts:
            create_markdown_artifact("\n\n".join(parts), key=key, description=description)


def preview(content: bytes | Image.Image, box: tuple[int, int] = (720, 720)) -> str:
    """An image that fits the box, as Markdown."""
    image = decode_image(content) if isinstance(content, bytes) else content
    return f"![picture]({thumbnail(image, box, quality=80)})"


def inline(content: bytes, kind: str) -> str:
    """Prefect stores no images, so the picture travels inside the text."""
    return f"![picture]({data_uri(content, kind)})"


def _funnel(build: Build) -> list[str]:
    reports = (done.report for done in build.done.values())
    rows = [(r.name, r.unit, r.entered, r.kept, r.rejected, r.cached, f"{r.seconds:.1f}") for r in reports]
    return [table(("Stage", "Counts", "In", "Kept", "Rejected", "Cached", "Seconds"), rows)]


def _calls(build: Build) -> list[str]:
    usages = {name: done.report.usage for name, done in build.done.items()} | {"paid by this run": build.calls.spent}
    usages |= {f"{name}, still to call": likely for name, (likely, _) in build.calls.forecast.items()}
    rows = [
        (name, u.calls, u.input_tokens, u.output_tokens, escape(cost_of(u))) for name, u in usages.items() if u.calls
    ]
    return [table(("Stage", "Calls", "Tokens in", "Tokens out", "Cost"), rows)] if rows else []


def _rejects(build: Build) -> list[str]:
    rows = []
    for name, done in build.done.items():
        examples: dict[str, Reject] = {}
        for reject in build.rejects(name):
            examples.setdefault(reject.reason, reject)
            if len(examples) == len(done.report.reasons):
                break
        for reason, count in done.report.reasons.most_common():
            rows.append((name, reason, count, escape(f"{examples[reason].item}: {examples[reason].detail}"[:160])))
    return [table(("Stage", "Reason", "Items", "Example"), rows)]
