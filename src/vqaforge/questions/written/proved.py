"""Questions that a model writes together with their queries. The prover, not the model, gives key and options."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import read_duration, read_quantity
from vqaforge.core.units import SCALE_WORDS
from vqaforge.llm.call import Part
from vqaforge.llm.prompts import quote
from vqaforge.proof.data import Answer, Proof
from vqaforge.proof.shape import Shape, shape_of
from vqaforge.questions.display import decimals_of
from vqaforge.questions.draft import Draft, Keyed
from vqaforge.questions.entities import folded, resembles, words_of
from vqaforge.questions.field import Field
from vqaforge.questions.proving import prove_draft
from vqaforge.questions.views import Presenter
from vqaforge.questions.written.brief import Brief
from vqaforge.questions.written.exhibits import Exhibit
from vqaforge.questions.written.judged import Turned, stand_ins
from vqaforge.questions.written.options import with_options
from vqaforge.recipe.sections import SKILLS
from vqaforge.release.question import Difficulty

_SPELLED_OUT = 12  # up to this, a number may be written as a word
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2})?")
_NUMBERS = (re.compile(r"\d(?:[\d.,:]*\d)?"), re.compile(r"\d{1,3}(?:\s\d{3})+"))
_SCALE = re.compile(rf"\d\s?(?:{'|'.join(scale.word for scale in SCALE_WORDS)}|bn|[kKmM])\b")
Written = dict[str, Any]  # one item of the reply
_LAYOUT = re.compile(r"\b(?:tables?|rows?|columns?|listed (?:first|last))\b", re.IGNORECASE)
_FEW = 3  # different values in a column


def same_answer(stated: str, value: Answer) -> bool:
    """Whether the writer, whose explanation is released, arrived where its query does."""
    if isinstance(value, str):
        same_digits = re.findall(r"\d+", stated) == re.findall(r"\d+", value)
        return folded(stated) == folded(value) or (same_digits and resembles(stated, value))
    return any(abs(number - value) <= 0.51 * 10 ** -decimals_of(value) for number in _readings(stated.strip()))


def check_literals(wording: str, literals: Sequence[Answer], *, english: bool) -> None:
    """A constant that the wording lacks is a step that the writer took itself, and that the proof does not cover."""
    for literal in literals:
        if not (_has_name(wording, literal) if isinstance(literal, str) else _has_number(wording, literal, english)):
            raise Rejected("unstated-constant", f"the query uses {literal!r}, which the wording does not state")


def _has_name(wording: str, name: str) -> bool:
    stems = {word[:4] for word in words_of(name)}
    if len(name) <= 3 or _DATE.match(name) or not stems or stems & {word[:4] for word in words_of(wording)}:
        return True
    return any(stem in folded(wording) for stem in stems if not stem.isascii())


def _has_number(wording: str, number: float, english: bool) -> bool:
    """`2 trillion` may be 2,000,000 in a column of millions. We know the words for that in English only."""
    stated = [one for pattern in _NUMBERS for text in pattern.findall(wording) for one in _readings(text)]
    powers = range(0, 13, 3) if _SCALE.search(wording) or not english else [0]
    factors = [*(10**power for power in powers), *([60] if "minute" in wording else [])]
    return abs(number) <= _SPELLED_OUT or any(math.isclose(one * by, abs(number)) for one in stated for by in factors)


def _readings(text: str) -> list[float]:
    quantity = read_quantity(text)
    numbers = (quantity.with_point, quantity.with_comma) if quantity else (read_duration(text),)
    return [number for number in numbers if number is not None]


def write_proved(brief: Brief) -> list[Keyed | Turned]:
    """A pair's questions. The writer is told once of each that fails, and may put it right."""
    count = brief.desk.recipe.writing.per_pair
    if (written := _ask(brief, [])) is None:
        return [replace(one, proof=Proof("", (n, -1, -2, -3), ())) for n, one in enumerate(stand_ins(brief, count))]

    def settle(item: Written) -> Keyed | Turned:
        try:
            return _prove(brief, item)
        except Rejected as rejected:
            fault = rejected
        try:
            if mended := _ask(brief, [quote("earlier", item), quote("fault", str(fault))]):
                item = mended[0]
                return _prove(brief, item)
        except Rejected as rejected:
            fault = Rejected(rejected.reason, f"{rejected.detail} (at first: {fault.reason})")
        return Turned(item["question"], Rejected(fault.reason, f"{fault.detail}. {item['sql']}"))

    settled = brief.desk.asker.each(partial(settle, item) for item in written[:count])
    return [one for one in settled if not isinstance(one, Rejected)]


def _ask(brief: Brief, more: Sequence[Part]) -> list[Written] | None:
    """None in a dry run."""
    desk = brief.desk
    count, skills = desk.recipe.writing.per_pair, ", ".join(desk.recipe.questions.skills)

    def read(reply: dict[str, Any]) -> list[Written] | None:
        return list(reply["questions"])

    call = desk.prompts["write_proved"].call(
        [*brief.material, *more], read, None, language=desk.language, count=count, skills=skills
    )
    return desk.asker.ask(call)


def _prove(brief: Brief, item: Written) -> Keyed:
    desk, sql = brief.desk, item["sql"].strip().rstrip(";").strip()
    wanted = desk.recipe.questions.skills
    skill = item["skill"] if item["skill"] in SKILLS else "other"
    if skill not in wanted and set(wanted) != set(SKILLS):
        raise Rejected("unwanted-skill", f"the skills wanted are {', '.join(wanted)}")
    shape = shape_of(sql, {name: one.evidence.data for name, one in zip("ab", brief.exhibits, strict=True)})
    if not same_answer(stated := str(item["answer"]), shape.value):
        raise Rejected("explanation-disagrees", f"the query gives {shape.value!r}, not {stated[:100]!r}")
    fields = {
        (name, f.id): f for name, one in zip("ab", brief.exhibits, strict=True) if one.source for f in one.source.fields
    }
    _check_not_elsewhere(brief, shape, fields)

    # `Winner` or `Runner-up` may well be put in other words.
    categories = {name for f in fields.values() if not f.numbers and len(f.counts) <= _FEW for name in f.counts}

    def proved(exhibits: Sequence[Exhibit]) -> Keyed:
        wording = brief.wording(item["question"], exhibits)
        check_literals(wording, [one for one in shape.literals if one not in categories], english=desk.english)
        evidence = tuple(one.evidence for one in exhibits)
        cells = sum(len(one.data.rows) * len(shape.reads[name]) for name, one in zip("ab", evidence, strict=True))
        explanation = brief.explanation(item["explanation"], exhibits)
        draft = Draft(skill, wording, sql, evidence, shape.value, explanation, Difficulty(shape.steps, cells, None))
        draft = with_options(draft, shape, fields, english=desk.english)
        return prove_draft(draft, desk.recipe.seed, strict=True).keyed(desk.author(desk.prompts["write_proved"]))

    # A fault is always that of the tables as the writer saw them, so that its second try is the same under any seed.
    as_seen = proved(brief.exhibits)
    if (drawn := _drawn(brief, item, shape)) != list(brief.exhibits):
        try:
            return proved(drawn)
        except Rejected:
            pass
    return as_seen


def _drawn(brief: Brief, item: Written, shape: Shape) -> list[Exhibit]:
    """Some tables as charts, where the wording would still fit."""
    text = re.sub(r"\[[ab]\] table|table \[[ab]\]", "", item["question"])
    presenter = Presenter(brief.rng(text), brief.desk.recipe.questions.chart_share)
    exhibits = []
    for name, exhibit in zip("ab", brief.exhibits, strict=True):
        read, source = shape.reads[name], exhibit.source
        unread = [f.column.name for f in (source.fields if source else ()) if f.id not in read]
        fits = (
            f"[{name}]" in item["question"] and not _LAYOUT.search(text) and not any(f'"{n}"' in text for n in unread)
        )
        exhibits.append(exhibit.as_chart(read, presenter) if fits and brief.desk.english else exhibit)
    return exhibits


def _check_not_elsewhere(brief: Brief, shape: Shape, fields: dict[tuple[str, str], Field]) -> None:
    """A reader of the whole article would use a third table that has both columns."""
    assert brief.context
    for join in brief.context.pair.joins[:1]:
        xs, ys = (
            [fields[name, c] for c in shape.reads[name] if c != key.id]
            for name, key in (("a", join.a_key), ("b", join.b_key))
        )
        if len(xs) == len(ys) == 1 and brief.context.stated_elsewhere(join, xs[0], ys[0]):
            raise Rejected("stated-elsewhere", f"another table of the article has both {xs[0].id} and {ys[0].id}")
