"""One HTML page, with its pictures inside, of the groups of copies and the families."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.core.html import Html, h
from vqaforge.imaging.thumbnail import thumbnail
from vqaforge.infographics.dedup.verdict import Copy

_TITLE = "Copies and families"
_BOX = (220, 300)
_MOST_PICTURES, _MOST_IN_ROW = 1500, 24  # further images are only named, so that a browser can open the page
_STYLE = """
body { font: 14px/1.4 system-ui, sans-serif; margin: 2em; color: #1c2330; background: #f6f7f9 }
section { display: flex; flex-wrap: wrap; gap: 14px; padding: 14px; margin: 12px 0; background: white;
  border: 1px solid #d8dce3; border-radius: 6px }
figure { margin: 0; width: 226px; overflow-wrap: anywhere }
img { display: block; margin-bottom: 6px; border: 3px solid #d8dce3 }
.kept img { border-color: #1d7f4c } .kept b { color: #1d7f4c } b, small { display: block } small { color: #5b6575 }
td { padding: 2px 16px 2px 0; vertical-align: top; overflow-wrap: anywhere }
"""


def sheet(
    kept: int,
    copies: Mapping[str, Copy],
    families: Sequence[Sequence[str]],
    rejected: Mapping[str, Rejected],
    load: Callable[[str], Image.Image],
) -> str:
    """Write the page. `kept` is the number of images that stay, and `load` gives an image by its name."""
    groups: dict[str, list[str]] = {}
    for name, copy in copies.items():
        groups.setdefault(copy.of, []).append(name)
    pictures: dict[str, Html] = {}

    def figure(name: str, column: int, label: str = "", detail: str = "") -> Html:
        if name not in pictures and column < _MOST_IN_ROW and len(pictures) < _MOST_PICTURES:
            pictures[name] = h("img", alt="", src=thumbnail(load(name), _BOX, top=True))
        caption = h("figcaption", h("b", label), name, h("small", detail))
        return h("figure.kept" if label == "kept" else "figure", pictures.get(name), caption)

    def group(original: str, names: list[str]) -> Html:
        row = (figure(name, at, copies[name].reason, copies[name].detail) for at, name in enumerate(names, 1))
        return h("section", figure(original, 0, "kept"), row)

    rejects = (h("tr", h("td", name), h("td", str(why))) for name, why in rejected.items())
    body = h(
        "body",
        h("h1", _TITLE),
        h("p", f"Kept: {kept:,}. Copies: {len(copies):,}. Rejected: {len(rejected):,}."),
        h("h2", f"Groups of copies ({len(groups):,})"),
        (group(original, names) for original, names in sorted(groups.items())),
        h("h2", f"Families ({len(families):,})"),
        h("p", "One design with other content. All of these are kept."),
        (h("section", (figure(name, at) for at, name in enumerate(family))) for family in families),
        [h("h2", f"Rejected ({len(rejected):,})"), h("table", rejects)] if rejected else None,
    )
    head = h("head", h("meta", charset="utf-8"), h("title", _TITLE), h("style", Html(_STYLE)))
    return "<!doctype html>" + h("html", head, body, lang="en")
