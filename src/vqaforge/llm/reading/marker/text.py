"""Plain text and its words, whatever the markup, accents and spelling."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

_SIGNS = {
    **dict.fromkeys("−–—‑‒﹣", "-"), **dict.fromkeys("’‘′ʼ٬", "'"), **dict.fromkeys("“”„«»″", '"'),
    "⁄": "/", "٫": ".", "٪": "%", "。": ". ", "、": ", ", "ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d",
    "Đ": "D", "ı": "i", "æ": "ae", "Æ": "Ae", "œ": "oe", "ð": "d", "þ": "th", "º": "°", "˚": "°",
}  # fmt: skip
_TYPESET = (
    (r"\\[dt]?frac ?\{([^{}]{1,30})\} ?\{([^{}]{1,30})\}", r"\1/\2"),
    (r"\^ ?\{?\\circ\}?|\\(?:text)?degree", "°"),
    (r"\\(?:text|math)[a-z]{0,6} ?\{([^{}]{0,300})\}", r"\1"),
    (r"\^\{?(st|nd|rd|th)\}?|(?<=[a-z])\^\{?([23])\}?", r"\1\2"),
    (r"\{([,.:])\}|\\([%$&#])", r"\1\2"),
    (r"\\approx", "≈"),
    (r"\\times|\\cdot", "×"),
    (r"\\[()\[\]]|\$\$|\\!|`|</?(?:b|i|u|p|em|strong)>|[\u200b-\u200f§¤⟦⟧⟪⟫]|(?m:^ ?(?:#+|•|\*) )", ""),
    (r"\\[ ,;:]|[^\S\n]+", " "),
    (r"(?<![0-9])\$([^$\n]{0,80}[^$\n (-])\$(?![0-9])", r"\1"),
    (r"\*\*([^*\n]{1,200})\*\*", r"⟪\1⟫"),
    (r"\*{2,}|(?<![\w)])[*_]+(?=\w)|(?<=[\w%.])[*_]+(?![\w(])", ""),
)
MONTHS = (
    "january januar janvier enero janeiro gennaio januari jan", "february februar fevrier febrero fevereiro febbraio"
    " februari feb", "march marz mars marzo marco maart mar", "april avril abril aprile apr", "may mai mayo maio maggio"
    " mei", "june juni juin junio junho giugno jun", "july juli juillet julio julho luglio jul", "august aout agosto"
    " augustus aug", "september septembre septiembre setembro settembre sept sep", "october oktober octobre octubre"
    " outubro ottobre oct", "november novembre noviembre novembro nov", "december dezember decembre diciembre dezembro"
    " dicembre dec",
)  # fmt: skip
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # in these scripts each character stands alone
_WORD = re.compile(
    rf"(?i)[{_UNSPACED}]|\b(?:[a-z]\.){{1,4}}[a-z]\b\.?|\b(?:[a-z]|ab)-(?!\w)|[0-9]+|&|[§¤]+"
    rf"|(?:(?![{_UNSPACED}])[^\W\d_]|[\u0900-\u0dff]|'(?=[a-z]))+(?:[+#]+(?!\w))?"
)
_SYNONYMS = {
    "&": "and", "st": "saint", "mt": "mount", "utd": "united", "univ": "university", "grey": "gray", "x": "times",
    "usa": "united states", "us": "united states", "uk": "united kingdom", "uae": "united arab emirates",
    "nyc": "new york city", "male": "men", "males": "men", "man": "men", "female": "women", "females": "women",
    "woman": "women", "tv": "television",
    **{name: names.split()[0] for names in MONTHS for name in names.split() if names.startswith(name) or name[5:]},
}  # fmt: skip
FILLERS = {"the", "and"}
# An answer with one of these says something else than without it.
TURNING = (
    "no not non never without neither nor except or either wrong incorrect isnt am pm bc bce s under less fewer below"
    " over more above before after least most minus plus up down half dozen nicht kein keine ohne oder pas sans ou sin"
    " sem nao senza niet nie не без или 不 非 未 无 無 超 以 或"
)


def plain_text(text: str) -> str:
    """Return a text without accents and markup, in ASCII digits. Bold words stand between `⟪` and `⟫`."""
    text = re.sub(r"(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text.replace("—", " - ").replace("º", "°"))
    text = re.sub(r"(?<=10)(?=[⁻⁰¹²³⁴-⁹])", "^", text)
    if not text.isascii():
        kept = (c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
        text = "".join(str(unicodedata.decimal(c)) if c.isdecimal() else _SIGNS.get(c, c) for c in kept)
        text = unicodedata.normalize("NFC", text)
    for pattern, plain in _TYPESET:
        text = re.sub(pattern, plain, text)
    return text


def base_language(language: str | None) -> str:
    return re.split("[-_]", (language or "en").lower())[0]


def masked(text: str, spans: Sequence[tuple[int, int, str]]) -> str:
    """Overwrite each span with its sign, so that every position stays as it is."""
    letters = list(text)
    for start, end, sign in spans:
        letters[start:end] = sign * (end - start)
    return "".join(letters)


def tokens_of(text: str) -> list[tuple[int, int, str]]:
    found = ((*one.span(), re.sub("[.']", "", one[0].casefold())) for one in _WORD.finditer(text))
    named = ((a, b, "state" if word == "st" and not text[b:].strip(". ") else word) for a, b, word in found)
    return [(start, end, word) for start, end, spelt in named for word in _SYNONYMS.get(spelt, spelt).split()]


def words_of(text: str) -> list[str]:
    words = [word for _, _, word in tokens_of(text)]
    return [word for word in words if word not in FILLERS] or words


def stem(word: str) -> str:
    """Give one form to a word's singular and plural, and to its British and American spellings."""
    if len(word) < 4 or word in TURNING.split() or word.isdigit():
        return word
    for pattern, plain in (("ies$", "y"), ("(?<!s)s$", ""), ("(?<=...)our", "or"), ("iz", "is"), ("tre$", "ter")):
        word = re.sub(pattern, plain, word)
    return re.sub(r"(.)\1", r"\1", word)


def holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return any(list(whole[at : at + len(part)]) == list(part) for at in range(len(whole) + 1))


def bare_text(text: str) -> str:
    return re.sub("[⟦⟧⟪⟫]", "", text).strip(" \n,;:").removesuffix(".").strip()


def blanked(text: str, pattern: re.Pattern[str]) -> str:
    return pattern.sub(lambda match: " " * len(match[0]), text)
