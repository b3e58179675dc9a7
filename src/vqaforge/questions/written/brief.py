"""One pair put before the writer, and what every question on it must be like."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from random import Random

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import locale_of
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import BadReply, Part
from vqaforge.llm.prompts import Prompt, Prompts, quote
from vqaforge.llm.reading.structured import one_line
from vqaforge.questions.entities import folded, words_of
from vqaforge.questions.naming import quoted
from vqaforge.questions.skills.context import SkillContext
from vqaforge.questions.written.exhibits import PromptSource, name_sources
from vqaforge.recipe import Recipe
from vqaforge.release.question import Author
from vqaforge.store.blobs import Blobs

_LONGEST_QUESTION = 700
_LONGEST_EXPLANATION = 1_500
_NAMED = 0.75  # of the words of a title
_LETTER = re.compile(
    r"\b(?i:option|choice|answer)s?(?: is| was)?\W{1,3}[A-D]\b|\b[A-D]\)? is (?:the )?(?:correct|right|wrong|answer)"
)


@dataclass(frozen=True)
class Desk:
    """The writer model, with all that it needs to write one article's questions."""

    article: Article
    recipe: Recipe
    asker: Asker
    prompts: Prompts
    blobs: Blobs

    @property
    def english(self) -> bool:
        return self.article.document.english

    @property
    def language(self) -> str:
        """The name of the article's language. It goes into the instructions, so it comes from our own list."""
        locale = locale_of(self.article.document.language)
        return "English" if self.english else (locale and locale.english_name) or "the language of the sources"

    def author(self, prompt: Prompt) -> Author:
        return Author(self.asker.settings.name_of("writer"), prompt.id)


@dataclass
class WriterRequest:
    """One pair of sources that is put to the writer, in the order `a`, `b`."""

    writer: Desk
    prompt_sources: tuple[PromptSource, PromptSource]
    context: SkillContext | None  # None unless both have data

    @cached_property
    def material(self) -> list[Part]:
        """The parts of the request that show the article's title and the two sources."""
        writer = self.writer
        parts: list[Part] = [quote("article", writer.article.document.title)]
        for name, prompt_source in zip("ab", self.prompt_sources, strict=True):
            parts += prompt_source.parts(name, writer.article, writer.blobs, with_data=self.context is not None)
        return parts

    def rng(self, wording: str) -> Random:
        """Return random numbers that depend only on the seed and on one question's wording."""
        return Random(f"{self.writer.recipe.seed} {wording}")

    def wording(self, text: str, prompt_sources: Sequence[PromptSource], needed: str = "ab") -> str:
        """Turn the writer's text into the released question, which names its article and each source that it needs."""
        wording = name_sources(_line(text, "question", _LONGEST_QUESTION), prompt_sources, english=self.writer.english)
        for name, prompt_source in zip("ab", prompt_sources, strict=True):
            if (
                name in needed
                and f"[{name}]" not in text.lower()
                and not mentions(wording, prompt_source.evidence.label)
            ):
                raise Rejected("source-not-named", f"write [{name}] where the question draws on source {name}")
        title = self.writer.article.document.title
        subject = words_of(re.sub(r"^List of |\(.*\)$", "", title))
        named = mentions(wording, title) or len(subject & words_of(wording)) > _NAMED * len(subject)
        return wording if named else f"{quoted(title)}: {wording}"

    def explanation(self, text: str, prompt_sources: Sequence[PromptSource]) -> str:
        """Name the sources in an explanation, and drop clauses that cite an option's letter, which may change."""
        line = name_sources(
            _line(text, "explanation", _LONGEST_EXPLANATION), prompt_sources, english=self.writer.english
        )
        sentences = []
        for sentence in re.split(r"(?<=[.!?]) ", line):
            clauses = re.split(r"(?=[,;] (?:so|hence|thus|which|making)\b)", sentence)
            kept = "".join(takewhile(lambda clause: not _LETTER.search(clause), clauses))
            sentences.append(kept if kept in (sentence, "") else f"{kept}.")
        return " ".join(filter(None, sentences))


def mentions(wording: str, words: str) -> bool:
    """Whether the words stand in the wording, case, accents and punctuation aside."""
    text, part = folded(wording), folded(words)
    spaced = not re.search("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]", part)  # Thai, Japanese and Chinese are not
    return bool(part) and (f" {part} " in f" {text} " if spaced else part in text)


def _line(text: str, what: str, most: int) -> str:
    try:
        return one_line(text, f"the {what}", most)
    except BadReply as fault:
        raise Rejected("bad-wording", str(fault)) from None
