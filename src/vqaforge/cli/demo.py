"""`vqaforge demo`."""

from __future__ import annotations

from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING

from vqaforge.cli.options import StoreOption
from vqaforge.tasks.engine.progress import Built
from vqaforge.tasks.infographics.request import InfographicsRequest
from vqaforge.tasks.wiki.request import WikiRequest
from vqaforge.terminal import TerminalProgress, say

if TYPE_CHECKING:
    from vqaforge.release.question import Question
    from vqaforge.release.reading import Release

_SHOWN_PATTERNS = ("weather-of-month", "first-overtaken", "leaders-position")  # a climate, a time series and a league


def demo(store: StoreOption = None) -> None:
    """Build two small releases, from made-up articles and infographics that ship with vqaforge."""
    from vqaforge.api.build import run_build
    from vqaforge.cli.build_summary import print_funnel, print_next_steps
    from vqaforge.flows.hosting.launch import server
    from vqaforge.release.versions import open_release

    data = files("vqaforge") / "data"
    offline = {"store": store, "contact": ""}
    images = InfographicsRequest.of({"sources": str(data / "infographics"), "name": "demo-infographics", **offline})
    articles = WikiRequest.of({"sources": str(data / "sample"), "name": "demo", **offline})
    articles.open_store().create()
    with server(articles.open_store(), "wiki"):
        first, second = (run_build(request.checked(), TerminalProgress()) for request in (images, articles))
    for request, built, show in ((images, first, _show_images), (articles, second, _show_questions)):
        assert isinstance(built, Built)
        print_funnel(built.stages)
        show(open_release(built.release))
        print_next_steps(built, request.name, store)


def _show_images(release: Release) -> None:
    say()
    for copy in release.duplicates():
        say(f"Left out:  {copy.name}, a {copy.reason} copy of {copy.of_name}")
    families: dict[str, list[str]] = {}
    for image in release.images():
        families.setdefault(image.family, []).append(image.name)
    for names in families.values():
        if len(names) > 1:
            say(f"Kept:      {' and '.join(names)}, of one template and so in one split")


def _show_questions(release: Release) -> None:
    questions = [one for one in release.questions() if not one.altered]
    for pattern in _SHOWN_PATTERNS:
        question = max(questions, key=partial(_fitness, pattern))
        questions.remove(question)
        say(f"\n{question.question}", style="bold")
        say("  " + "   ".join(f"{letter}. {option}" for letter, option in zip("ABCD", question.options, strict=True)))
        say(f"  Answer: {question.answer}. {question.explanation}")
        say(f"  Proof: {question.proof.sql}", style="dim")
        for source in (*question.evidence, *question.extra_sources):
            name = source.name if question.needs(source) else "not needed"
            say(f"  {name}: {release.path / (source.image or source.file)}", style="dim")


def _fitness(pattern: str, question: Question) -> tuple[bool, ...]:
    """Prefer a question of this pattern, then one that names its subject, has separate sources, or has a chart."""
    is_named = any(word in question.question for word in question.document.title.split() if word.istitle())
    return question.pattern == pattern, is_named, question.pairing == "separate", "chart" in question.pair_type
