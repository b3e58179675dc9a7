import pytest

from helpers import section
from vqaforge.core.document import Document, Page
from vqaforge.wiki.pages.figures import find_figures

UPLOAD = "//upload.example.org/wikipedia/commons/thumb/a/ab/Fish_caught.svg/{}px-Fish_caught.svg.png"
IMAGE = f'<img src="{UPLOAD.format(250)}" srcset="{UPLOAD.format(330)} 1.5x, {UPLOAD.format(500)} 2x" width="250">'
WORDS = 'Fish <a href="/wiki/Net">caught</a><sup class="reference">[1]</sup>'
LEGEND = "".join(
    f'<div class="legend"><span class="legend-color" style="background-color:{colour}">&nbsp;</span> {text}</div>'
    for colour, text in (("#F00", "Cod"), ("blue", "Eel"))
)
COD_AND_EEL = (("#f00", "Cod"), ("blue", "Eel"))


def figures(html):
    return find_figures(Page(Document("Tarn", "en"), html))[0]


FRAMES = {
    "old": '<div class="thumb"><div class="thumbinner"><a>{}</a><div class="thumbcaption">{}{}</div></div></div>',
    "new": '<figure typeof="mw:File/Thumb"><a>{}</a><figcaption>{}{}</figcaption></figure>',
    "gallery": '<ul><li class="gallerybox"><div class="thumb">{}</div><div class="gallerytext">{}{}</div></li></ul>',
    "infobox": '<table class="infobox"><tr><td class="infobox-image">{}<div class="infobox-caption">{}{}</div></table>',
    "legend-after": "<figure>{}<figcaption>{}</figcaption></figure><style>a{{}}</style>{}<p>More words.</p>",
    "legend-beside": "<table><tr><td><figure>{}<figcaption>{}</figcaption></figure></td><td>{}</td></tr></table>",
    "shared-frame": '<div class="thumb tmulti"><div class="trow"><div class="tsingle">{}</div><div class="tsingle">'
    '<img src="other.png" width="200"></div></div><div class="trow"><div class="thumbcaption">{}{}</div></div></div>',
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_figure_keeps_its_caption_and_legend_in_every_markup(frame):
    figure = figures(section("Economy", "<p>Prose.</p>", frame.format(IMAGE, WORDS, LEGEND)))[0]
    assert (figure.caption, figure.legend, figure.section) == ("Fish caught", COD_AND_EEL, ("Economy",))
    assert (figure.picture.name, figure.picture.sources[0]) == ("Fish caught.svg", UPLOAD.format(500))


def test_a_legend_of_coloured_letters_on_one_line():
    caption = 'Catch: <span style="color:#F00">■</span> Cod, <font color="blue">█</font> Eel'
    [figure] = figures(f"<figure>{IMAGE}<figcaption>{caption}</figcaption></figure>")
    assert (figure.caption, figure.legend) == ("Catch:", COD_AND_EEL)


def test_a_legend_keeps_its_groups_minus_signs_and_every_kind_of_colour():
    entry = '<div><span style="{}">&nbsp;</span> {}</div>'.format
    caption = (
        f"Swing<br><b>Lee:</b>{entry('background:hsl(0, 50%, 50%)', '-5 to 0')}"
        f"{entry('border-top:solid 2px rgb(1, 2, 3)', '– 0 to 5')}<b>Ray</b>"
        f"{entry('background:repeating-linear-gradient(red, blue)', '–5 to 0')}"
    )
    [figure] = figures(f"<figure>{IMAGE}<figcaption>{caption}</figcaption></figure>")
    assert figure.caption == "Swing"
    assert figure.legend == (
        ("hsl(0, 50%, 50%)", "Lee: -5 to 0"),
        ("rgb(1, 2, 3)", "Lee: 0 to 5"),
        ("pattern", "Ray: –5 to 0"),
    )


def test_the_cells_beside_a_legend_s_entries_are_no_headings():
    row = '<tr><td><span style="background:{}">&nbsp;</span> {}</td><td>{}</td></tr>'.format
    [figure] = figures(f"<table><tr><td>{IMAGE}</td></tr>{row('#f00', 'Cod', 12)}{row('blue', 'Eel', 7)}</table>")
    assert figure.legend == COD_AND_EEL


def test_a_row_s_colour_is_no_legend_of_its_portrait():
    row = '<tr><td><img src="{}.jpg" width="90"></td><td style="background:red"></td><td>Harbour Party</td></tr>'
    assert [one.legend for one in figures(f"<table>{row.format('a')}{row.format('b')}</table>")] == [(), ()]


@pytest.mark.parametrize(
    "image",
    [
        f'<img src="data:image/gif;base64,R0lGODlh" data-src="{UPLOAD.format(250)}" width="250">',
        f'<span class="lazy-image-placeholder" data-src="{UPLOAD.format(250)}" data-width="250"></span>',
        '<img src="../I/m/Fish_caught.svg.png.webp">',
        '<a class="image" href="/wiki/Datei:Fish_caught.svg"><img src="Tarn_files/a1.png"></a>',
        '<img resource="./File:Fish_caught.svg" src="x.png">',
    ],
)
def test_a_lazy_or_renamed_image_still_names_its_file(image):
    [figure] = figures(image)
    assert (figure.picture.name, figure.picture.on_wiki) == ("Fish caught.svg", True)
    assert not figure.picture.key.startswith("data:")


def test_icons_formulas_navigation_and_repeats_are_no_figures():
    others = (
        '<img src="flag.png" width="23" height="15"><span class="mwe-math-element"><img src="f.svg"></span>'
        '<div class="navbox"><img src="map.png" width="200"></div>'
    )
    assert [figure.picture.name for figure in figures(IMAGE + others + IMAGE)] == ["Fish caught.svg"]


@pytest.mark.parametrize(("classes", "captions"), [("", ["Cod landed", "Eels landed"]), ("wikitable", [None, None])])
def test_a_caption_may_stand_in_the_cell_below_unless_the_table_holds_data(classes, captions):
    pictures = f'<tr><td>{IMAGE}</td><td><img src="eels.png" width="200"></td></tr>'
    page = f'<table class="{classes}">{pictures}<tr><td>Cod landed</td><td>Eels landed</td></tr></table>'
    assert [one.caption for one in figures(page)] == captions
