"""Licences under their SPDX identifiers, from their names and their addresses."""

from __future__ import annotations

import re

PUBLIC_DOMAIN = "public-domain"  # SPDX has no identifier for a bare statement
_ADDRESS = re.compile(
    r"creativecommons\.org/(licenses|publicdomain)/([a-z+-]+)(?:/([0-9]\.[0-9])(?:/([a-z]{2,3}|scotland)(?![a-z]))?)?"
)
_WHOLE_ADDRESS = re.compile(rf"(?:https?:)?(?://)?(?:www\.)?{_ADDRESS.pattern}(?:[/?#].*)?")
_WORDS = {
    r"creative ?commons": "cc", r"attribution": "by", r"non ?commercial": "nc", r"share ?alike": "sa",
    r"no ?deriv(?:ative)?s?(?: works)?": "nd", r"international|unported|generic|universal|licen[cs]e|deed": "",
    r"^(?:cc ?)?(?:zero|0)|^cc0(?: 1\.0)?  ?public domain dedication": "cc0", r"public domain mark|^mark": "pdm",
}  # fmt: skip
_CC = re.compile(r"(?:cc ?)?by((?: (?:nc|nd|sa))*)(?: ?v?(\d)(\.\d)?(?: ([a-z]{2,3}|scotland))?)?")
_DEDICATED = {"cc0": "CC0-1.0", "pdm": "CC-PDM-1.0"}
_OTHERS = {name.lower(): name for name in ("MIT", "Apache-2.0", "OGL-UK-3.0", "ODbL-1.0", "Unlicense")}


def license_at(text: str, *, cc0: bool = False) -> str | None:
    """Identify the first Creative Commons licence that a text links to, without its country. CC0 needs `cc0`."""
    for address in _ADDRESS.finditer(text):
        kind, code, version, _ = address.groups()
        if version and kind == "licenses" and "+" not in code:
            return f"CC-{code.upper()}-{version}"
        if version and cc0 and (kind, code) == ("publicdomain", "zero"):
            return f"CC0-{version}"
    return None


def spdx(text: str | None) -> str | None:
    """The identifier of a licence given by name or by address; None if it is not one that we know."""
    name = (text or "").strip().lower()[:300]
    if name in ("0", "zero", "mark", "attribution"):  # alone, these may mean anything
        return None
    if other := _OTHERS.get(name.replace(" ", "-")):
        return other
    if address := _WHOLE_ADDRESS.fullmatch(name):
        name = " ".join(filter(None, address.groups()[1:]))
    elif short := re.fullmatch(r"creative commons[^()]*\((cc[^()]*)\)", name):
        name = short[1]
    name = " ".join(re.sub(r"[_,‐-―-]", " ", name).split())
    for words, code in _WORDS.items():
        name = re.sub(rf"\b(?:{words})\b", code, name)
    name = " ".join(name.split())
    if dedicated := re.fullmatch(r"(?:cc )?(cc0|pdm)(?: 1(?:\.0)?)?", name):
        return _DEDICATED[dedicated[1]]
    if re.fullmatch(r"public ?domain|pd(?: [\w .]+)?", name):
        return PUBLIC_DOMAIN
    if not (cc := _CC.fullmatch(name)) or cc[4] in ("nc", "nd", "sa"):
        return None
    version = cc[2] and cc[2] + (cc[3] or ".0")
    return "-".join(filter(None, ["cc", "by", *sorted(set(cc[1].split())), version, cc[4]])).upper()


def satisfies(license_: str, required: str) -> bool:
    """Whether a licence is the required one, in any version or country that `required` leaves open."""
    if required == PUBLIC_DOMAIN and license_ in _DEDICATED.values():
        return True
    country = r"(?:-[a-z]+)?" if spdx(license_) == license_ else ""
    rest = country if required[-1:].isdigit() and "." in required else rf"(?:[- ]\d[\d.]*{country})?"
    return bool(re.fullmatch(re.escape(required) + rest, license_, re.IGNORECASE))
