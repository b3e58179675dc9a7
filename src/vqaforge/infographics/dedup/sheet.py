"""One HTML page, with its pictures inside, of the groups of copies and the families."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from html import escape

from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.imaging.thumbnail import thumbnail
from vqaforge.infographics.dedup.verdict import Copy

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
    """The page. `kept` is the number of images that stay."""
    groups: dict[str, list[str]] = {}
    for name, copy in copies.items():
        groups.setdefault(copy.of, []).append(name)
    pictures: dict[str, str] = {}

    def figure(name: str, place: int, label: str = "", detail: str = "") -> str:
        if name not in pictures and place < _MOST_IN_ROW and len(pictures) < _MOST_PICTURES:
            pictures[name] = f'<img alt="" src="{thumbnail(load(name), _BOX, top=True)}">'
        caption = f"<b>{escape(label)}</b>{escape(name)}<small>{escape(detail)}</small>"
        kind = ' class="kept"' if label == "kept" else ""
        return f"<figure{kind}>{pictures.get(name, '')}<figcaption>{caption}</figcaption></figure>"

    parts = [
        f"<h1>Copies and families</h1><p>Kept: {kept:,}. Copies: {len(copies):,}. Rejected: {len(rejected):,}.</p>"
    ]
    parts.append(f"<h2>Groups of copies ({len(groups):,})</h2>")
    for original, names in sorted(groups.items()):
        row = (figure(name, at, *copies[name][1:]) for at, name in enumerate(names, 1))
        parts.append(f"<section>{figure(original, 0, 'kept')}{''.join(row)}</section>")
    parts.append(f"<h2>Families ({len(families):,})</h2><p>One design with other content. All of these are kept.</p>")
    parts += [f"<section>{''.join(figure(name, at) for at, name in enumerate(one))}</section>" for one in families]
    if rejected:
        rows = (f"<tr><td>{escape(name)}<td>{escape(str(why))}" for name, why in rejected.items())
        parts.append(f"<h2>Rejected ({len(rejected):,})</h2><table>{''.join(rows)}</table>")
    head = f'<meta charset="utf-8"><title>Copies and families</title><style>{_STYLE}</style>'
    return "\n".join([f'<!doctype html><html lang="en">{head}', *parts, "</html>"])
