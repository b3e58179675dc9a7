"""What each column is for: only a measure has a "highest"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from vqaforge.core.table import Role, Value
from vqaforge.tables.header import COUNTED, any_word, names_a_rank
from vqaforge.tables.values import TypedColumn

_RANK_ALONE = re.compile(r"(?:pl|p|fin|st|start|qual|heat|final|result)\.?", re.IGNORECASE)
_IDENTIFIER = any_word(
    r"id|code|isbn|zip|serial|cat(?:alog(?:ue)?)?|bib|lane|heat|draw|order|pick|overall|round|rd|rnd|week|wk|game|gm|match"
    r"|matchday|race|stage|leg|episode|ep|series|season|volume|vol|track|channel|route|line|district|ward|division|div"
    r"|tier|level|group|class|type|model|version|edition|car|hull|pennant|shirt|jersey|squad|hole|day|term|congress"
    r"|session|frequency|ref|notes?|nr"
)
_NUMBERED = re.compile(r"(?:.*\s)?(?:#|№|no\.?|n[°ºoᵒ]\.?|n|num\.?|number)|(?:#|№|no\.?|number) in .*", re.IGNORECASE)
_DATE = any_word(
    r"years?|seasons?|dates?|founded|established|opened|built|born|joined|elected|released|jahr|année|año|ano"
)
_ELAPSED = any_word(r"time|length|duration|result|mark|record|best|lap|run|total|q[123]|part|split|performance|runtime")
_ASIDE = any_word(
    r"notes?|refs?|references?|sources?|remarks?|comments?|details|description|report|scores?|result|record"
)
_SEASON = re.compile(r"[12][0-9]{3}(?:[-–/][0-9]{2,4})?")
_WORD = re.compile(r"[^\W\d_]{2}")


def role_of(headers: Sequence[str], column: TypedColumn, texts: Sequence[str], values: Sequence[Value]) -> Role:
    """Decide what a column is for, from its headers and its entities' cells. Only a measure has a "highest"."""
    header = headers[-1] if headers else ""
    if column.type == "date":
        return "date"
    if column.type == "text":
        return _text_role(header, [value for value in values if isinstance(value, str)], len(values))
    numbers = [value for value in values if isinstance(value, int | float)]
    if column.type == "duration":
        # Kick-off times look like durations, but all fall on a round minute.
        on_the_clock = all(isinstance(n, int) and n % 5 == 0 and n <= 24 * 60 for n in numbers)
        return "measure" if _ELAPSED.search(" ".join(headers)) and not on_the_clock else "identifier"
    if column.unit or column.scale or not all(isinstance(number, int) for number in numbers):
        numbered = _NUMBERED.fullmatch(header) or (_IDENTIFIER.fullmatch(header) and not column.unit)
        return "identifier" if numbered or header.lower().startswith(("frequency", "channel")) else "measure"
    return _whole_number_role(headers, numbers, texts)


def _whole_number_role(headers: Sequence[str], numbers: Sequence[float], texts: Sequence[str]) -> Role:
    header = headers[-1] if headers else ""
    counted = COUNTED.search(header)
    like_years = all(1000 <= n <= 2100 for n in numbers) and not any(re.search(r"\d[,. ]\d", text) for text in texts)
    if like_years and (_DATE.search(header) or (min(numbers, default=0) >= 1700 and not counted)):
        return "date"
    counting_up = len(numbers) > 2 and sum(b - a == 1 for a, b in pairwise(numbers)) >= 0.75 * (len(numbers) - 1)
    ordinals = any(text.endswith(("1st", "2nd", "3rd", "th")) for text in texts)
    if names_a_rank(headers) and all(0 < number < 5000 for number in numbers):
        return "rank"
    if _NUMBERED.fullmatch(header) and max(numbers, default=0) < 1000:
        return "identifier"
    if _IDENTIFIER.search(header) and not counted:
        return "identifier"
    if ordinals or (_RANK_ALONE.fullmatch(header) and (counting_up or len(set(numbers)) == len(numbers) > 4)):
        return "rank"
    return "identifier" if counting_up and not counted else "measure"


def _text_role(header: str, texts: Sequence[str], rows: int) -> Role:
    if not texts:
        return "category"
    if sum(bool(_SEASON.fullmatch(text)) for text in texts) >= 0.8 * len(texts):
        return "date"
    if _ASIDE.search(header):
        return "category"
    if sum(bool(_WORD.search(text)) for text in texts) < 0.7 * len(texts):
        return "identifier"
    if _DATE.fullmatch(header):
        return "date"
    distinct = len(set(texts)) >= 0.85 * len(texts) and len(texts) >= 0.8 * rows
    return "key" if distinct and sum(map(len, texts)) <= 60 * len(texts) else "category"
