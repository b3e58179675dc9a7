"""Writing a workbook's number or date as its format shows it, with a decimal point and a minus sign."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.', re.DOTALL)
_SECTION_END = re.compile(r';(?=(?:[^"]*"[^"]*")*[^"]*$)')
_CURRENCY = re.compile(r"\[\$([^\]-]*)")
_DIGITS = re.compile(r"([#0?,]*?)(?:\.([#0?]*))?(,*)")
_GENERAL_DIGITS = 11  # as many as Excel shows


def show_number(value: float, code: str) -> str:
    """Round and scale a number, and add its percent sign, currency or unit: 0.256 under `0.0%` is `25.6%`.

    Under a format with conditions, fractions or exponents, the number is written as it is stored.
    """
    sections = _SECTION_END.split(code)
    if not any(sections):  # `;;;` hides a cell
        return ""
    tokens = _TOKEN.findall(sections[0])
    places = [at for at, token in enumerate(tokens) if token in ("#", "0", "?", ".", ",")]
    shape = _DIGITS.fullmatch("".join(tokens[places[0] : places[-1] + 1])) if places else None
    if not shape or "0" not in shape[0].replace("#", "0").replace("?", "0") or re.search(r"\[[<>=]", code):
        return format(Decimal(value if isinstance(value, int) else f"{value:.{_GENERAL_DIGITS}g}"), "f")
    whole, decimals, thousands = shape.groups("")
    with localcontext(prec=400, rounding=ROUND_HALF_UP):
        size = abs(Decimal(f"{value:.15g}")).scaleb(2 * tokens.count("%") - 3 * len(thousands))
        digits = format(size, f"{',' * (',' in whole)}.{len(decimals)}f")
    if decimals:
        optional = len(decimals) - len(decimals.rstrip("#?"))
        digits = re.sub(rf"\.?0{{0,{optional}}}$", "", digits)
    elif "," not in whole:
        digits = digits.zfill(whole.count("0"))
    before, after = ("".join(map(_literal, some)) for some in (tokens[: places[0]], tokens[places[-1] + 1 :]))
    sign = "-" if value < 0 and digits.strip("0.,") else ""
    return f"{sign}{before.lstrip('+ ')}{digits}{after}".strip()


def show_moment(value: date | time | timedelta, code: str) -> str:
    """Write a date as `2031-05-24`, or as `May 2031`, `May` or `2031` if its format shows no more than that."""
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".rstrip("0").rstrip(".")
        return "-" * (value < timedelta()) + clock
    letters = {token.lower() for token in _TOKEN.findall(code)}
    if "h" in letters and isinstance(value, datetime) and value.time() != time():
        return value.isoformat(" ", "minutes")
    if "d" in letters:
        return f"{value:%Y-%m-%d}"
    return " ".join(format(value, form) for letter, form in (("m", "%B"), ("y", "%Y")) if letter in letters)


def _literal(token: str) -> str:
    """Return what a part of a format prints. Colours and padding print nothing."""
    if token.startswith("["):
        return currency[1] if (currency := _CURRENCY.match(token)) else ""
    return "" if token[0] in "_*" else token.strip('"').removeprefix("\\")
