"""A pair of sources as the writer is shown it, and what every question on it must be like."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from random import Random

from vqaforge.core.document import Article
from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import locale_of
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import BadReply, Part
from vqaforge.llm.prompts import Prompt, Prompts, quote
from vqaforge.llm.reading.structured import checked_line
from vqaforge.proof.data import Data
from vqaforge.questions.algebra import Side
from vqaforge.questions.draft import Evidence, PagePicture
from vqaforge.questions.entities import folded, words_of
from vqaforge.questions.field import Field
from vqaforge.questions.finish import evidence_file
from vqaforge.questions.joins import Join
from vqaforge.questions.naming import quoted
from vqaforge.questions.pictured import PictureSource
from vqaforge.questions.source import Source, Spellings
from vqaforge.questions.views import View, page_table
from vqaforge.questions.written.material import source_parts
from vqaforge.recipe import Recipe
from vqaforge.release.question import Author
from vqaforge.store.blobs import Blobs

_PLACEHOLDER = r"(?:\b(?:the |source |table |chart |map )+)?\[([ab])\](?: (?:table|chart|map)\b)?"
_LONGEST_QUESTION = 700
_LONGEST_EXPLANATION = 1_500
_NAMED = 0.75  # of the words of a title
_LETTER = re.compile(
    r"\b(?i:option|choice|answer)s?(?: is| was)?\W{1,3}[A-D]\b|\b[A-D]\)? is (?:the )?(?:correct|right|wrong|answer)"
)


@dataclass(frozen=True)
class PromptSource:
    evidence: Evidence
    phrase: str  # how an English question calls it
    source: Source | None = None  # None for a picture without numbers
    spellings: Spellings = field(default_factory=dict)

    def parts(self, name: str, article: Article, blobs: Blobs, *, with_data: bool) -> list[Part]:
        """Return what the source's reader sees and, `with_data`, the data that a query would run on."""
        evidence, picture = self.evidence, self.evidence.picture
        content = evidence_file(evidence, article, blobs)
        parts = source_parts(name, evidence.label, picture.caption if picture else None, evidence.kind, content)
        if with_data and self.source:
            headers = {one.id: _header(one) for one in self.source.fields if one.id in evidence.data.columns}
            errors = {"errors": picture.errors} if picture and any(picture.errors.values()) else {}
            columns = {column: headers[column] for column in evidence.data.columns}
            parts.append(quote("data", {"table": name, "columns": columns, **errors, "rows": evidence.data.rows}))
        return parts

    def as_chart(self, columns: Sequence[str], title: str, rng: Random) -> PromptSource:
        """Redraw a table as a chart of these columns, if it can be drawn."""
        if self.source is None or self.evidence.kind != "table":
            return self
        fields = [one for one in self.source.fields if one.id in columns]
        return _drawn(self.source, fields, self.spellings, title, rng) or self


def prompt_source_of(
    source: Source | None, picture: PictureSource | None, join: Join | None, title: str, rng: Random
) -> PromptSource:
    """Prepare a source for the writer. `join` leads from it to the other source, and respells their common names."""
    spellings: Spellings = {join.a_key: join.a_names} if join else {}
    if picture:
        return _of_picture(picture, source, spellings)
    assert source
    if source.table.form == "table":
        return PromptSource(page_table(source, spellings), source.name.phrase("table"), source, spellings)
    measures = [field for field in source.fields if field.column.role == "measure"]
    for count in (3, 2, 1):
        if drawn := _drawn(source, [source.fields[0], *measures[:count]], spellings, title, rng):
            return drawn
    raise Rejected("chart-unreadable", f"the chart {quoted(source.name.title)} cannot be drawn legibly")


def name_sources(text: str, prompt_sources: Sequence[PromptSource], *, english: bool) -> str:
    """Replace `[a]` and `[b]` in the writer's text with the names of the sources."""
    phrases = {
        name: one.phrase if english else quoted(one.evidence.label)
        for name, one in zip("ab", prompt_sources, strict=True)
    }

    if phrases["a"] == phrases["b"]:
        raise Rejected("source-not-named", f"both sources would be called {phrases['a']}")

    def phrase(match: re.Match[str]) -> str:
        words = phrases[match[1].lower()]
        begins = re.search(r"(?:^|[.?!] )$", text[: match.start()])
        return words[0].upper() + words[1:] if begins else words

    return re.sub(_PLACEHOLDER, phrase, text, flags=re.IGNORECASE)


def _drawn(
    source: Source, fields: Sequence[Field], spellings: Spellings, title: str, rng: Random
) -> PromptSource | None:
    keys = [field for field in fields if field.column.role != "measure"]
    if len(keys) != 1 or len(set(spellings.get(keys[0], keys[0].values)) - {None}) < source.size:
        return None
    side = Side("a", source, keys[0], tuple(range(source.size)), spellings)
    evidence = View(side, [field for field in fields if field is not keys[0]], title).chart(rng)
    return evidence and PromptSource(evidence, source.name.phrase("chart"), source, spellings)


def _of_picture(picture: PictureSource, source: Source | None, spellings: Spellings) -> PromptSource:
    figure = picture.figure
    assert figure.name and figure.file
    page = PagePicture(figure.name, figure.file, picture.blob, figure.caption, {})
    if source is None or picture.read is None:
        return PromptSource(Evidence(picture.index, picture.label, Data((), ()), picture=page), picture.phrase)
    errors = dict(zip(map(id, source.table.columns), picture.read.errors, strict=True))
    page = replace(page, errors={one.id: errors[id(one.column)] for one in source.fields if one.column.plotted})
    data = source.data(spellings)
    evidence = Evidence(picture.index, picture.label, data, picture=page, uncertainty=source.uncertainty(data))
    return PromptSource(evidence, picture.phrase, source, spellings)


def _header(one: Field) -> str:
    unit = one.column.unit if one.numbers and one.column.unit not in (None, *one.column.name.split()) else None
    unread = " [null in some cells that may hold any value: use only named rows]" if one.unread else ""
    return one.column.name + (f" [{unit}]" if unit else "") + unread


@dataclass(frozen=True)
class WriterContext:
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
    writer: WriterContext
    prompt_sources: tuple[PromptSource, PromptSource]
    provable: bool = False  # both have data, which the writer is shown
    join: Join | None = None
    others: Sequence[Source] = ()  # the article's other sources

    @cached_property
    def material(self) -> list[Part]:
        """The parts of the request that show the article's title and the two sources."""
        writer = self.writer
        parts: list[Part] = [quote("article", writer.article.document.title)]
        for name, prompt_source in zip("ab", self.prompt_sources, strict=True):
            parts += prompt_source.parts(name, writer.article, writer.blobs, with_data=self.provable)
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
        return checked_line(text, f"the {what}", most)
    except BadReply as fault:
        raise Rejected("bad-wording", str(fault)) from None
