from patterned import ARTICLE, PAGE, RAIN, divided, separate, single, source, with_source
from selectolax.lexbor import LexborHTMLParser

from vqaforge.wiki.snapshots.article import page_text
from vqaforge.wiki.snapshots.document import compose
from vqaforge.wiki.snapshots.engine import Deadline
from vqaforge.wiki.snapshots.stand_ins import StandIns


def stand_ins(finished):
    places = [ARTICLE.sources[one.table - 1].place for one in finished.question.evidence]
    return StandIns(finished, places, ARTICLE, blobs=None)


def shown(finished):
    """Each chart, and the first cells of each table, from the top down."""
    page = LexborHTMLParser(compose(PAGE, [], stand_ins(finished).drawn(), {}.get, Deadline(60)).html())
    return [
        "|".join(cell.text() for cell in node.css("caption, th, td")[:5]) or "chart"
        for node in page.css("table.wikitable, .snapshot-chart")
    ]


def text(finished):
    return page_text(PAGE, tables=True, rewritten=stand_ins(finished).written())


def test_both_parts_of_a_divided_table_stand_in_its_place():
    port = ["Month|Ships|Jan|310|Feb", "Month|Ships|May|395|Jun"]
    assert shown(divided()) == ["chart", "Rain by month|Month|Rain|Apr|55", *port]
    charts = with_source(divided(), 1, **dict(source("b", "Rain", RAIN, "chart")[1]))
    assert shown(charts) == ["chart", "chart", *port]
    for written in map(text, (divided(), charts)):
        assert "4711" not in written
        assert (
            written.index("mild")
            < written.index("| May | 26 |")
            < written.index("| May | 72 |")
            < written.index("Port")
        )


def test_a_table_whose_rows_went_into_another_is_removed():
    assert shown(separate()) == ["Month|Jan|Feb|Mar|Apr", "Ships by month|Month|Ships|Apr|520"]
    assert text(separate()).count("| Jun | 610 |") == 1 and "4711" in text(separate())
    drawn = with_source(separate(), 1, kind="chart", file=divided().question.evidence[0].file)
    assert shown(drawn) == ["Month|Jan|Feb|Mar|Apr", "chart"]


def test_the_page_s_own_table_stays_and_only_like_pages_share_a_snapshot():
    assert stand_ins(single()).drawn() == {} and text(single()) == page_text(PAGE, tables=True)
    others = (
        single(),
        separate(),
        divided(),
        with_source(separate(), 1, continued=()),
        divided().changed(question="Eh?"),
    )
    assert len({stand_ins(one).key for one in others}) == 4
