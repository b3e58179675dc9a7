import io
from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest
from PIL import Image

from helpers import DOCUMENT
from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Rect
from vqaforge.imaging.colours import LEAST_CONTRAST, contrast
from vqaforge.tables.evidence import ComposedTable, composed_html
from vqaforge.tables.picture.draw import check_drawable, draw_table
from vqaforge.tables.picture.layout import MAX_SIDE, PREFERRED_SIDE, lay_out
from vqaforge.tables.picture.page import read_page
from vqaforge.tables.picture.scene import Scene
from vqaforge.tables.picture.styles import choose_style, styles

CONTENTS = (
    "", "7", "−1,204.5", "Port Ellis", "<i>Jiffy of Vireux</i>", "<b>Ångström</b><sup>a</sup>", "one<br>two",
    "<s>12</s> 13", "<ul><li>Tarn<li>Velmo</ul>", "נמל אליס (3)", "ميناء <b>سلم</b>",
    "Workers and Farmers of Upper Veltmark " * 3, "w" * 60,
)  # fmt: skip


def page(rows, language="en"):
    return f'<html lang="{language}"><h1>Harbour League</h1><table><caption>Clubs</caption>{rows}</table>'


def random_page(seed):
    """Spans fall anywhere, so they cross and leave gaps."""
    rng = Random(seed)

    def cell(tag):
        spans = f"rowspan={rng.choice([1] * 8 + [2, 5])} colspan={rng.choice([1] * 8 + [2, 3])}"
        fill = f' bgcolor="#{rng.getrandbits(24):06x}"' * (rng.random() < 0.2)
        return f"<{tag} {spans}{fill}>{rng.choice(CONTENTS)}"

    width, height = rng.randint(1, 4), rng.choice((1, 4, 12, 30))
    rows = ("<tr>" + "".join(cell("td" if at else "th") for _ in range(width)) for at in range(height))
    return page("".join(rows), rng.choice(("en", "en", "he")))


def long_page(count, name="Club"):
    header = "<tr><th rowspan=2>Group<th colspan=2>Season<tr><th>Club<th>Points"
    return page(
        header + "".join(f"<tr>{f'<td rowspan={count}>North' * (not n)}<td>{name} {n}<td>{n}" for n in range(count))
    )


def scene_of(html, seed=0):
    read = read_page(html)
    layout = lay_out(read, (style := choose_style(read, seed)).metrics)
    return Scene(read, style, layout), layout


def shown(cell):
    return ["".join(text for text, _ in paragraph) for paragraph in cell.paragraphs]


@pytest.mark.parametrize("seed", range(30))
def test_cells_tile_their_blocks_and_hold_all_their_text_readably(seed):
    html = random_page(seed)
    scene, layout = scene_of(html, seed)
    boxes = [Rect(*cell.box) for cell in scene.cells]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    area = sum((box.right - box.left) * (box.bottom - box.top) for box in boxes)
    assert area == sum(layout.edges[-1] * block.height for block in layout.blocks)
    paper = Rect(0, 0, layout.width, layout.height)
    assert all(paper.contains(Rect(*one.box)) for one in (*scene.cells, *scene.stamps))
    for cell in scene.cells:
        assert all(Rect(*cell.box).contains(Rect(*stamp.box)) for stamp in cell.stamps)
    assert all(contrast(stamp.colour, stamp.background) >= LEAST_CONTRAST for stamp in scene.stamps)
    for placed, lines in (cell for block in layout.blocks for cell in block.cells):
        drawn = "".join(text for line in lines for text, _ in line.runs)
        assert drawn.replace(" ", "") == "".join(shown(placed.cell)).replace(" ", "")
    assert {row for block in layout.blocks for row in block.rows} == set(range(len(read_page(html).rows)))


@pytest.mark.parametrize(
    ("count", "name", "beside"), [(120, "Club", True), (80, "Club<td>" + "<td>1,000,000" * 11, False)]
)
def test_a_long_table_repeats_its_header_and_its_spans_and_cuts_no_row(count, name, beside):
    picture = draw_table(long_page(count, name), 1)
    blocks = len(picture.boxes[0])
    assert blocks > 1
    assert Counter(len(boxes) for number, boxes in picture.boxes.items() if number <= 4) == {blocks: 5}
    assert all(len(boxes) == 1 for number, boxes in picture.boxes.items() if number > 4)
    assert len({top for _, top, _, _ in picture.boxes[0]}) == (1 if beside else blocks)
    assert max(Image.open(io.BytesIO(picture.png)).size) <= (PREFERRED_SIDE if beside else MAX_SIDE)


def test_a_block_starts_under_the_header_and_subheading_of_its_own_rows():
    def part(header, subheading):
        rows = "".join(f"<tr><td>Club {n}<td>{n}" for n in range(50))
        return f"<tr><th>Club<th>{header}<tr><th colspan=2>{subheading}{rows}"

    html = page(part("Points", "North") + part("Goals", "South"))
    rows, (_, layout) = read_page(html).rows, scene_of(html)
    assert [shown(rows[at][1]) for at in layout.blocks[-1].rows[:2]] == [["Goals"], ["South"]]


def test_a_header_with_a_stray_plain_cell_is_repeated_too():
    html = page("<tr><th>Club<td>Town<th>Ground" + "<tr><td>Tarn<td>Velmo<td>Quay" * 90)
    assert len(draw_table(html, 0).boxes[1]) > 1


def test_a_seed_gives_the_same_bytes_and_seeds_give_every_style():
    html = composed_html(ComposedTable(("Clubs",), "", ("Club", "Pts"), (("Tarn", "3"), ("Velmo", "12"))), DOCUMENT)
    pictures = [draw_table(html, seed) for seed in range(60)]
    assert pictures[0] == draw_table(html, 0)
    assert {one.style for one in pictures} == {style.name for style in styles(Random(0))}


def test_the_note_is_drawn_below_the_table():
    table = ComposedTable((), "", ("Club", "Pts"), (("Tarn", "3"),))
    bare, noted = (scene_of(composed_html(one, DOCUMENT))[0] for one in (table, replace(table, note="In thousands.")))
    assert len(noted.stamps) == len(bare.stamps) + 1
    assert max(stamp.top for stamp in noted.stamps) > noted.cells[-1].box[3]


@pytest.mark.parametrize("count", [3, 300])
def test_a_box_lies_on_its_cell_however_many_colours_there_are(count):
    colours = [(255, 150 + n % 100, 150 + n // 100) for n in range(count)]
    cells = (f'{"<tr>" * (n % 15 == 0)}<td style="background: rgb{colour}">{n}' for n, colour in enumerate(colours))
    picture = draw_table(page("".join(cells)), 0)
    image = Image.open(io.BytesIO(picture.png)).convert("RGB")
    assert [image.getpixel((left + 2, top + 2)) for left, top, _, _ in picture.boxes_of(range(count))] == colours


def test_numbers_stand_to_the_right_and_a_hebrew_page_starts_there():
    rows = "<tr><th>Club<th>Points<tr><td>Tarn<td>5<tr><td>Port Ellis<td>1,205"
    _, _, tarn, five, ellis, more = scene_of(page(rows))[0].cells
    assert five.stamps[0].box[2] == pytest.approx(more.stamps[0].box[2], abs=1)
    assert tarn.stamps[0].left == pytest.approx(ellis.stamps[0].left, abs=2)
    club, points = draw_table(page(rows, "he"), 0).boxes_of([0, 1])
    assert points[2] == club[0]


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("12<br>34", ["12", "34"]),
        (" Port\n <b> Ellis </b> ", ["Port Ellis"]),
        ("<ol><li><p>Tarn</p><li>Velmo</ol>", ["1. Tarn", "2. Velmo"]),
        ("<table><tr><td>1<td>2<tr><td>3<td>4</table>", ["1 | 2", "3 | 4"]),
        ('<span style="background:red">&nbsp;</span> Tarn', ["■ Tarn"]),
        ("<span>" * 200 + "deep", ["deep"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_a_cell_shows(content, lines):
    assert shown(read_page(page(f"<tr><td>{content}")).rows[0][0]) == lines


def test_struck_text_is_kept_and_struck():
    [cell] = scene_of(page("<tr><td><s>12</s> 13"))[0].cells
    old, stroke, _ = (Rect(*stamp.box) for stamp in cell.stamps)
    assert old.top < stroke.top < stroke.bottom < old.bottom


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (page("<tr><td>Tarn \ue123"), "missing-glyph: no font has U\\+E123: install"),
        (page("<tr>" + "<td>1,000,000" * 60), "table-unreadable: its picture would be"),
        (page("<tr><td>" + "line<br>" * 200), "table-unreadable: its picture would be"),
        (page("<tr><td>1" * 9000), "table-unreadable"),
        (page(""), "table-unreadable"),
    ],
    ids=["glyph", "wide", "tall", "large", "empty"],
)
def test_rejects(html, reason):
    for attempt in (check_drawable, lambda html: draw_table(html, 0)):
        with pytest.raises(Rejected, match=reason):
            attempt(html)
