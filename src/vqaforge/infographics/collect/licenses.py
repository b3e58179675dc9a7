"""Licences under their SPDX identifiers, and whether one is among those that a recipe requires."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vqaforge.core.errors import Rejected

PUBLIC_DOMAIN = "public-domain"  # SPDX has no identifier for a bare statement
_DEED = re.compile(
    r"(?:https?:)?(?://)?(?:www\.)?creativecommons\.org/(?:licenses|publicdomain)/([a-z+-]+)"
    r"(?:/(\d\.\d)(?:/([a-z]{2,3}|scotland)(?![a-z]))?)?(?:[/?#].*)?"
)
_WORDS = {
    r"creative ?commons": "cc", r"attribution": "by", r"non ?commercial": "nc", r"share ?alike": "sa",
    r"no ?deriv(?:ative)?s?(?: works)?": "nd", r"international|unported|generic|universal|licen[cs]e|deed": "",
    r"^(?:cc ?)?(?:zero|0)|^cc0(?: 1\.0)?  ?public domain dedication": "cc0", r"public domain mark|^mark": "pdm",
}  # fmt: skip
_CC = re.compile(r"(?:cc ?)?by((?: (?:nc|nd|sa))*)(?: ?v?(\d)(\.\d)?(?: ([a-z]{2,3}|scotland))?)?")
_DEDICATED = {"cc0": "CC0-1.0", "pdm": "CC-PDM-1.0"}
_OTHERS = {name.lower(): name for name in ("MIT", "Apache-2.0", "OGL-UK-3.0", "ODbL-1.0", "Unlicense")}
_UNKNOWN = {"", "?", "-", "n/a", "na", "nan", "none", "null", "unknown"}


def spdx(text: str | None) -> str | None:
    """The identifier of a licence given by name or by address; None if it is not one that we know."""
    said = (text or "").strip().lower()[:300]
    if said in ("0", "zero", "mark", "attribution"):  # alone, these may mean anything
        return None
    if known := _OTHERS.get(said.replace(" ", "-")):
        return known
    if deed := _DEED.fullmatch(said):
        said = " ".join(filter(None, deed.groups()))
    elif short := re.fullmatch(r"creative commons[^()]*\((cc[^()]*)\)", said):
        said = short[1]
    said = " ".join(re.sub(r"[_,‐-―-]", " ", said).split())
    for words, code in _WORDS.items():
        said = re.sub(rf"\b(?:{words})\b", code, said)
    said = " ".join(said.split())
    if dedicated := re.fullmatch(r"(?:cc )?(cc0|pdm)(?: 1(?:\.0)?)?", said):
        return _DEDICATED[dedicated[1]]
    if re.fullmatch(r"public ?domain|pd(?: [\w .]+)?", said):
        return PUBLIC_DOMAIN
    if not (cc := _CC.fullmatch(said)) or cc[4] in ("nc", "nd", "sa"):
        return None
    version = cc[2] and cc[2] + (cc[3] or ".0")
    return "-".join(filter(None, ["cc", "by", *sorted(set(cc[1].split())), version, cc[4]])).upper()


def read_license(name: str | None, url: str | None = None) -> tuple[str | None, str | None]:
    """A licence's name and address, from either or both. A name that we do not know stays as it is written."""
    name = None if (name or "").strip().lower() in _UNKNOWN else name
    if name and re.fullmatch(r"https?://\S+", name):
        name, url = None, url or name
    named, linked = spdx(name), spdx(url)
    if named and linked and _is(linked, named):  # the address adds the version
        return linked, url
    return named or name or linked, url


def refusal(license_: str | None, required: Sequence[str]) -> Rejected | None:
    """Why an image under this licence is not wanted, if it is not."""
    if not required or (license_ and any(_is(license_, spdx(one) or one) for one in required)):
        return None
    wanted = f"collect.licenses requires {' or '.join(required)}"
    if license_:
        return Rejected("wrong-license", f"it is under {license_}, and {wanted}")
    return Rejected("no-license", f"{wanted}; state its licence in a `license` column of a list or of metadata.csv")


def _is(license_: str, wanted: str) -> bool:
    """The same, but for a version or a country that `wanted` leaves open."""
    if wanted == PUBLIC_DOMAIN and license_ in _DEDICATED.values():
        return True
    country = r"(?:-[a-z]+)?" if spdx(license_) == license_ else ""
    rest = country if wanted[-1:].isdigit() and "." in wanted else rf"(?:[- ]\d[\d.]*{country})?"
    return bool(re.fullmatch(re.escape(wanted) + rest, license_, re.IGNORECASE))
