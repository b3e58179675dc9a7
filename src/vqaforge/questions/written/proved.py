"""Questions that a model writes together with their queries. The prover, not the model, gives key and options."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import read_duration, read_quantity
from vqaforge.core.units import SCALE_WORDS
from vqaforge.llm.call import Part
from vqaforge.llm.prompts import quote
from vqaforge.proof.data import Answer, Proof
from vqaforge.proof.shape import ResultShape, shape_of
from vqaforge.questions.algebra.rivals import near_counts
from vqaforge.questions.display import NumberStyle, decimals_of
from vqaforge.questions.draft import Draft, KeyedQuestion, prove_draft
from vqaforge.questions.entities import folded, resembles, words_of
from vqaforge.questions.field import LONGEST_NAME, Field
from vqaforge.questions.language import with_page_numbers
from vqaforge.questions.options import bounds_around
from vqaforge.questions.written.judged import RejectedQuestion, dry_run_questions
from vqaforge.questions.written.prompt_source import PromptSource
from vqaforge.questions.written.related import relation_used
from vqaforge.questions.written.request import WriterRequest, mentions
from vqaforge.recipe.sections import SKILLS
from vqaforge.release.question import Difficulty

_SPREAD = {"sum": (0.6, 1.45), "mean": (0.6, 1.45)}  # of the answer: others have half to double
_SPELLED_OUT = 12  # up to this, a number may be written as a word
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2})?")
_NUMBERS = (re.compile(r"\d(?:[\d.,:]*\d)?"), re.compile(r"\d{1,3}(?:\s\d{3})+"))
_SCALE = re.compile(rf"\d\s?(?:{'|'.join(scale.word for scale in SCALE_WORDS)}|bn|[kKmM])\b")
ReplyItem = dict[str, Any]  # one item of the reply
_LAYOUT = re.compile(r"\b(?:tables?|rows?|columns?|listed (?:first|last))\b", re.IGNORECASE)
_FEW = 3  # different values in a column


def with_options(draft: Draft, shape: ResultShape, fields: Mapping[tuple[str, str], Field]) -> Draft:
    """Give a draft the style of its options, and the pool or bounds from which wrong ones are drawn."""
    value, origins = shape.value, [fields[place] for place in shape.columns]
    if shape.kind == "cell" or isinstance(value, str):
        if len(origins) != 1 and isinstance(value, str):
            raise Rejected("bad-options", "a text answer must be one cell of one column")
        draft = _of_cell(draft, *shape.columns[0], origins[0])
        if isinstance(value, str) or origins[0].has_periods:
            draft = replace(draft, hunches=tuple(_hunches(draft, shape)))
    elif shape.kind == "count":
        most = max(len(data.rows) for data in draft.sources.values())
        draft = replace(draft, pool=near_counts(int(value), 0, max(most, int(value))))
    else:
        style = _style(shape, value, origins)
        draft = replace(draft, style=style, bounds=_bounds(shape.kind, value, 10**-style.decimals))
    return draft


def _hunches(draft: Draft, shape: ResultShape) -> Iterator[tuple[tuple[Answer, float], ...]]:
    """Rank the names on offer by each column that the query reads beside them, from both ends."""
    offered = {draft.expected, *(draft.pool or ())}
    for name, data in draft.sources.items():
        read = {column: data.column(column) for column in shape.reads[name]}
        names = next((cells for cells in read.values() if offered <= set(cells)), None)
        for cells in (
            cells for column, cells in read.items() if names and cells is not names and data.is_numeric(column)
        ):
            sizes = {
                key: size
                for key, size in zip(names or (), cells, strict=True)
                if key in offered and isinstance(size, int | float)
            }
            if len(sizes) == len(offered) == sum(key in offered for key in names or ()):
                yield from (
                    tuple((key, sign * size) for key, size in sizes.items() if key is not None) for sign in (1, -1)
                )


def _of_cell(draft: Draft, source: str, column: str, field: Field) -> Draft:
    """Offer other cells of the answer's column, since a source alone rules out a value that stands nowhere in it."""
    answer = draft.expected
    cells = dict.fromkeys(cell for cell in draft.sources[source].column(column) if cell is not None)
    if not isinstance(answer, str):
        return replace(draft, style=field.style, pool=tuple(cells))
    if len(answer) > 2 * LONGEST_NAME or "\n" in answer:
        raise Rejected("bad-options", "the answer must be one short name or number, and this cell holds more")
    if len(answer) > 2 and mentions(draft.question, answer):
        raise Rejected("key-in-question", f"the wording contains the answer, {answer!r}")
    short = (name for name in map(str, cells) if len(name) <= 2 * LONGEST_NAME and "\n" not in name)
    # Dates resemble each other, but are not taken for each other.
    distinct = (name for name in short if field.is_typed or not resembles(name, answer))
    return replace(draft, pool=tuple(name for name in distinct if len(name) <= 2 or not mentions(draft.question, name)))


def _style(shape: ResultShape, value: float, origins: list[Field]) -> NumberStyle:
    styles = [field.style for field in origins]
    printed = max((style.decimals for style in styles), default=0)
    decimals = max(printed if shape.decimals is None else shape.decimals, decimals_of(value))
    if shape.kind not in ("sum", "difference", "mean") or not styles:
        return NumberStyle(decimals=decimals)
    if shape.kind != "mean":  # these gain no digits
        decimals = max(min(decimals, printed), decimals_of(value))
    units = {(style.form, style.prefix, style.suffix, style.scale) for style in styles}
    # The gap between two percentages is in points, between two places in places, and between two years in years.
    same = len(units) == 1 and styles[0].form != "ordinal" and (shape.kind != "difference" or styles[0].suffix != "%")
    scale = styles[0].scale if shape.kind != "mean" else ""
    return replace(styles[0] if same else NumberStyle(), decimals=decimals, signed=False, scale=scale if same else "")


def _bounds(kind: str, value: float, unit: float) -> tuple[float, float]:
    """Keep the options of a ratio on the answer's side of one, since the wording tells a reader that much."""
    size = abs(value)
    low, high = bounds_around(size, unit, _SPREAD[kind]) if kind in _SPREAD else bounds_around(size, unit)
    if kind == "ratio" and size != 1:
        low, high = (max(low, 1 + unit), high) if size > 1 else (low, min(high, 1 - unit))
    if kind == "ratio" and 1 < size <= 100:
        high = min(high, 100)
    return (low, high) if value >= 0 else (-high, -low)


def same_answer(stated: str, value: Answer) -> bool:
    """Whether the writer, whose explanation is released, arrived where its query does."""
    if isinstance(value, str):
        same_digits = re.findall(r"\d+", stated) == re.findall(r"\d+", value)
        return folded(stated) == folded(value) or (same_digits and resembles(stated, value))
    return any(abs(number - value) <= 0.51 * 10 ** -decimals_of(value) for number in _readings(stated.strip()))


def check_literals(wording: str, literals: Sequence[Answer], *, english: bool) -> None:
    """Reject a constant that the wording lacks: it is a step of the writer's that the proof does not cover."""
    for literal in literals:
        if not (_has_name(wording, literal) if isinstance(literal, str) else _has_number(wording, literal, english)):
            raise Rejected("unstated-constant", f"the query uses {literal!r}, which the wording does not state")


def _has_name(wording: str, name: str) -> bool:
    stems = {word[:4] for word in words_of(name)}
    if len(name) <= 3 or _DATE.match(name) or not stems or stems & {word[:4] for word in words_of(wording)}:
        return True
    return any(stem in folded(wording) for stem in stems if not stem.isascii())


def _has_number(wording: str, number: float, english: bool) -> bool:
    """Whether the wording states a number, perhaps scaled as in `2 trillion`. We know only English scale words."""
    stated = [one for pattern in _NUMBERS for text in pattern.findall(wording) for one in _readings(text)]
    powers = range(0, 13, 3) if _SCALE.search(wording) or not english else [0]
    factors = [*(10**power for power in powers), *([60] if "minute" in wording else [])]
    return abs(number) <= _SPELLED_OUT or any(math.isclose(one * by, abs(number)) for one in stated for by in factors)


def _readings(text: str) -> list[float]:
    quantity = read_quantity(text)
    numbers = (quantity.with_point, quantity.with_comma) if quantity else (read_duration(text),)
    return [number for number in numbers if number is not None]


def write_proved(request: WriterRequest) -> list[KeyedQuestion | RejectedQuestion]:
    """Write and prove a pair's questions. The writer is told once of each that fails, and may put it right."""
    count = request.writer.recipe.writing.per_pair
    if (written := _ask(request, [])) is None:
        return [
            replace(one, proof=Proof("", (n, -1, -2, -3), ()))
            for n, one in enumerate(dry_run_questions(request, count))
        ]

    def prove_or_retry(item: ReplyItem) -> KeyedQuestion | RejectedQuestion:
        try:
            return _prove(request, item)
        except Rejected as rejected:
            fault = rejected
        try:
            if retried := _ask(request, [quote("earlier", item), quote("fault", str(fault))]):
                item = retried[0]
                return _prove(request, item)
        except Rejected as rejected:
            fault = Rejected(rejected.reason, f"{rejected.detail} (at first: {fault.reason})")
        return RejectedQuestion(item["question"], Rejected(fault.reason, f"{fault.detail}. {item['sql']}"))

    results = request.writer.asker.each(partial(prove_or_retry, item) for item in written[:count])
    return [one for one in results if not isinstance(one, Rejected)]


def _ask(request: WriterRequest, more: Sequence[Part]) -> list[ReplyItem] | None:
    """Ask the writer for questions with queries. A dry run gives None."""
    writer = request.writer
    count, skills = writer.recipe.writing.per_pair, ", ".join(writer.recipe.questions.skills)

    def read(reply: dict[str, Any]) -> list[ReplyItem] | None:
        return list(reply["questions"])

    call = writer.prompts["write_proved"].call(
        [*request.material, *more], read, None, language=writer.language, count=count, skills=skills
    )
    return writer.asker.ask(call)


def _prove(request: WriterRequest, item: ReplyItem) -> KeyedQuestion:
    writer, sql = request.writer, item["sql"].strip().rstrip(";").strip()
    skills = writer.recipe.questions.skills
    skill = item["skill"] if item["skill"] in SKILLS else "other"
    if skill not in skills and set(skills) != set(SKILLS):
        raise Rejected("unwanted-skill", f"the skills wanted are {', '.join(skills)}")
    shape = shape_of(sql, {name: one.evidence.data for name, one in zip("ab", request.prompt_sources, strict=True)})
    if not same_answer(stated := str(item["answer"]), shape.value):
        raise Rejected("explanation-disagrees", f"the query gives {shape.value!r}, not {stated[:100]!r}")
    fields = {(name, f.id): f for name, one in zip("ab", request.prompt_sources, strict=True) for f in one.fields}
    sources = {one.evidence.table: one.source for one in request.prompt_sources if one.source}
    request.check_unambiguous(item["question"], shape.reads, shape.literals)
    _check_not_elsewhere(request, shape, fields)

    # `Winner` or `Runner-up` may well be put in other words.
    categories = {name for f in fields.values() if not f.numbers and len(f.counts) <= _FEW for name in f.counts}

    def proved(prompt_sources: Sequence[PromptSource]) -> KeyedQuestion:
        wording = request.wording(item["question"], prompt_sources)
        check_literals(wording, [one for one in shape.literals if one not in categories], english=writer.english)
        evidence = tuple(one.evidence for one in prompt_sources)
        cells = sum(len(one.data.rows) * len(shape.reads[name]) for name, one in zip("ab", evidence, strict=True))
        explanation = request.explanation(item["explanation"], prompt_sources)
        draft = Draft(skill, wording, sql, evidence, shape.value, explanation, Difficulty(shape.steps, cells, None))
        draft = replace(draft, relation=relation_used(request.links, shape.reads))
        draft = with_page_numbers(with_options(draft, shape, fields), sources)
        return prove_draft(draft, writer.recipe.seed, strict=True).keyed(writer.author(writer.prompts["write_proved"]))

    # A fault is always that of the tables as the writer saw them, so that its second try is the same under any seed.
    title, named = writer.article.document.title, zip("ab", request.prompt_sources, strict=True)
    as_seen = proved(tables := [one.narrowed(shape.reads[name], title) for name, one in named])
    if (drawn := _as_charts(request, tables, item, shape)) != tables:
        try:
            return proved(drawn)
        except Rejected:
            pass
    return as_seen


def _as_charts(
    request: WriterRequest, tables: Sequence[PromptSource], item: ReplyItem, shape: ResultShape
) -> list[PromptSource]:
    """Redraw some of the tables as charts, where the wording would still fit."""
    text = re.sub(r"\[[ab]\] table|table \[[ab]\]", "", item["question"])
    writer, rng = request.writer, request.rng(text)
    prompt_sources = []
    for name, prompt_source in zip("ab", tables, strict=True):
        read, source = shape.reads[name], prompt_source.source
        unread = [f.column.name for f in (source.fields if source else ()) if f.id not in read]
        fits = not _LAYOUT.search(text) and not any(f'"{n}"' in text for n in unread)
        drawn = fits and writer.english and rng.random() < writer.recipe.questions.chart_share
        prompt_sources.append(
            prompt_source.as_chart(read, writer.article.document.title, rng) if drawn else prompt_source
        )
    return prompt_sources


def _check_not_elsewhere(request: WriterRequest, shape: ResultShape, fields: dict[tuple[str, str], Field]) -> None:
    """Reject a question if a third table has both its columns, since a reader of the article would use that."""
    if join := request.join:
        xs, ys = (
            [fields[name, c] for c in shape.reads[name] if c != key.id]
            for name, key in (("a", join.a_key), ("b", join.b_key))
        )
        if len(xs) == len(ys) == 1 and join.stated_in(request.others, xs[0], ys[0]):
            raise Rejected("stated-elsewhere", f"another table of the article has both {xs[0].id} and {ys[0].id}")
