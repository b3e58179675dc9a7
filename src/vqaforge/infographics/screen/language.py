"""The language of OCR text, which is short, often in capitals, and full of names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from vqaforge.recipe.infographics import LANGUAGES

UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")  # scripts without spaces
_NOT_A_WORD = re.compile(r"^[@#]|://|www\.|\w@\w|[a-z]\.[a-z]{2,}(?:/|$)|[a-z]\d|\d[a-z]|_", re.IGNORECASE)
_LEAST_LETTERS = 20


def wording(line: str) -> str:
    """The line without numbers, addresses and codes."""
    words = (word for word in line.split() if UNSPACED.search(word) or not _NOT_A_WORD.search(word))
    return " ".join(word for word in words if len(word) < 200 and any(map(str.isalpha, word)))


def language_of(lines: Sequence[str]) -> str | None:
    """Tell the main language of lines that `wording` has cleaned. Names, which fit any language, do not settle it."""
    phrases = [phrase for line in lines if (phrase := _phrase(line))]
    code, sure = _likeliest(phrases)
    if sure >= 0.9:
        return code
    whole, sure_of_whole = _likeliest(lines)
    return code if whole == code and sure >= 0.4 and sure_of_whole >= 0.8 else None


def share_in(code: str, lines: Sequence[str], rival: str | None) -> float:
    """Return the share of a text in one language rather than its rival: the larger of that with and without names."""
    phrases = [phrase for line in lines if (phrase := _phrase(line))]
    return max(_size(_lines_in(code, part, rival)) / max(1, _size(part)) for part in (lines, phrases))


def _lines_in(code: str, lines: Sequence[str], rival: str | None) -> list[str]:
    odds = [_odds(line) for line in lines]
    chosen = [
        line
        for line, one in zip(lines, odds, strict=True)
        if one[code] > one.get(rival or "", 0) and one[code] >= max(one.values()) / 3
    ]
    return chosen if _size(chosen) >= _LEAST_LETTERS and _odds(" ".join(chosen))[code] >= 0.3 else []


def name_of(code: str) -> str:
    from babel import Locale

    return f"{Locale('en').languages.get(code, code)} ({code})"


def can_read(engine: str, code: str) -> bool:
    """Whether the OCR engine has the language's script."""
    from babel.core import get_global

    script = get_global("likely_subtags").get(code, "_Latn").split("_")[1]
    return script in (("Latn", "Grek", "Hans", "Jpan") if engine == "rapidocr" else ("Latn",))


def _phrase(line: str) -> str:
    """Remove from a line the words that may be names."""
    words = line.split()
    shouted = line.isupper() and (len(words) >= 5 or any(len(word) <= 3 for word in words))  # as `of` or `the`
    if len(words) >= 3 and (shouted or 2 * sum(map(str.islower, words)) > len(words)):
        return line
    return " ".join(word for word in words if not word[0].isupper() or UNSPACED.search(word))


def _size(lines: Sequence[str]) -> int:
    """The length of the lines in letters, of which an ideograph counts as three."""
    return sum(len(line) + 2 * len(re.findall(r"[\u3400-\u9fff\uac00-\ud7af]", line)) for line in lines)


def _likeliest(lines: Sequence[str]) -> tuple[str | None, float]:
    lines = list(dict.fromkeys(lines))
    if _size(lines) < _LEAST_LETTERS:
        return None, 0
    return next(iter(_odds(" ".join(lines)).items()))


def _odds(text: str) -> dict[str, float]:
    """The probability of each language, the likeliest first."""
    return dict(_model().rank(f" {text[:20_000].lower()} "))


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    model.set_languages(LANGUAGES)  # the others are mostly dialects, which take text from their neighbours
    return model
