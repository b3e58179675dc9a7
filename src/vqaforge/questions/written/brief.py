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
from vqaforge.questions.skills.context import Context
from vqaforge.questions.written.exhibits import Exhibit, name_sources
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
    """What the writing of one article's questions draws on."""

    article: Article
    recipe: Recipe
    asker: Asker
    prompts: Prompts
    blobs: Blobs

    @property
    def english(self) -> bool:
        """Whether the article is."""
        return self.article.document.english

    @property
    def language(self) -> str:
        """Its name, from our own list, since it goes into the instructions."""
        locale = None if self.english else locale_of(self.article.document.language)
        return "English" if self.english else (locale and locale.english_name) or "the language of the sources"

    def author(self, prompt: Prompt) -> Author:
        """The writer, under this prompt."""
        return Author(self.asker.settings.name_of("writer"), prompt.id)


@dataclass
class Brief:
    """A pair's sources, in the order `a`, `b`."""

    desk: Desk
    exhibits: tuple[Exhibit, Exhibit]
    context: Context | None  # None unless both have data

    @cached_property
    def material(self) -> list[Part]:
        """All that the writer is shown."""
        desk = self.desk
        parts: list[Part] = [quote("article", desk.article.document.title)]
        for name, exhibit in zip("ab", self.exhibits, strict=True):
            parts += exhibit.parts(name, desk.article, desk.blobs, with_data=self.context is not None)
        return parts

    def rng(self, wording: str) -> Random:
        """One question's own random numbers."""
        return Random(f"{self.desk.recipe.seed} {wording}")

    def wording(self, text: str, exhibits: Sequence[Exhibit], needed: str = "ab") -> str:
        """A question as it is released: it names its article, and each source that it needs."""
        wording = name_sources(_line(text, "question", _LONGEST_QUESTION), exhibits, english=self.desk.english)
        for name, exhibit in zip("ab", exhibits, strict=True):
            if name in needed and f"[{name}]" not in text.lower() and not mentions(wording, exhibit.evidence.label):
                raise Rejected("source-not-named", f"write [{name}] where the question draws on source {name}")
        title = self.desk.article.document.title
        subject = words_of(re.sub(r"^List of |\(.*\)$", "", title))
        named = mentions(wording, title) or len(subject & words_of(wording)) > _NAMED * len(subject)
        return wording if named else f"{quoted(title)}: {wording}"

    def explanation(self, text: str, exhibits: Sequence[Exhibit]) -> str:
        """Without the clauses that name an option by a letter that it no longer has."""
        line = name_sources(_line(text, "explanation", _LONGEST_EXPLANATION), exhibits, english=self.desk.english)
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
