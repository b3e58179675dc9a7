"""A workbook reads as its user sees it."""

import zipfile
from datetime import date, datetime, timedelta

import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from spreadsheets import read, save, tables, workbook

from vqaforge.core.errors import Rejected
from vqaforge.core.number_formats import show_moment, show_number

ROWS = [["Region", "Revenue", "Opened"], ["North", 1234.5, date(2020, 3, 4)], ["South", 1.234, date(2021, 5, 17)]]
TABLE = [ROWS[0], ["North", 1234.5, "2020-03-04"], ["South", 1.234, "2021-05-17"]]
NOTES = [["Notes"], ["The figures are provisional."]]
SALES = [["Town", "Sales", "Costs"], ["Ash", 14, 8], ["Elm", 29, 31], ["Oak", 17, 12]]


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in members.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(old, new))
    return path


SAVED = {
    "clean": {"Sheet1": ROWS},
    "title and notes": {"Sheet1": [["Tarn Mills"], [], *ROWS, [], *NOTES]},
    "offset": {"Sheet1": [[], *([None, *row] for row in ROWS)]},
    "empty row": {"Sheet1": [*ROWS[:2], [], ROWS[2]]},
    "other sheets": {"About": NOTES, "Sheet2": ROWS, "Empty": []},
    "text": {"Sheet1": [ROWS[0], ["North ", "1.234,5", "4 Mar 2020"], ["South", "1,234", "17 May 2021"]]},
    "old Mac dates": {"Sheet1": ROWS, "change": lambda book: setattr(book, "epoch", CALENDAR_MAC_1904)},
    "a far cell": {"Sheet1": ROWS, "change": lambda book: book.active.cell(1_000_000, 16_000, "x")},
    "total without a value": {"Sheet1": [*ROWS, ["Total", "=SUM(B2:B3)"]]},
    "column without values": {"Sheet1": [[*ROWS[0], "Tax"], [*ROWS[1], "=B2/5"], [*ROWS[2], "=B3/5"]]},
}


@pytest.mark.parametrize("sheets", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_table(tmp_path, sheets):
    assert tables(workbook(tmp_path, **sheets)) == [TABLE]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.2565, "0.0%", "25.7%"),
        (25.6, '0.0"%"', "25.6%"),
        (2.5, "0", "3"),
        (-1234.5, '"£"#,##0.00;[Red]("£"#,##0.00)', "-£1,234.50"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-1234, '_($* #,##0_);_($* (#,##0);_($* "-"??_);_(@_)', "-$1,234"),
        (1_250_000, '0.00,," million"', "1.25 million"),
        (1200, "0.##", "1200"),
        (12.5, "0.0#", "12.5"),
        (100.5, "#.##", "100.5"),
        (-0.001, "0.00", "0.00"),
        (12345, "0.00E+00", "12345"),
        (1.5, "# ?/?", "1.5"),
        (1500, '[>999]0.0,"k";0', "1500"),
        (7, ";;;", ""),
    ],
)
def test_a_number_is_written_as_its_format_shows_it(value, code, shown):
    assert show_number(value, code) == shown


def test_a_date_shows_no_more_than_its_format():
    shown = [show_moment(datetime(2031, 5, 4), code) for code in ("m/d/yy", "[$-409]mmm\\-yy;@", "yyyy")]
    assert [*shown, show_moment(timedelta(hours=26, seconds=10), "[h]:mm:ss")] == [
        *("2031-05-04", "May 2031", "2031", "26:00:10")
    ]


def test_merged_cells_span_their_columns_and_a_title_joins_no_tables(tmp_path):
    def merge(book):
        for cells in ("A1:G1", "A2:A3", "B2:C2"):
            book.active.merge_cells(cells)

    rows = [
        ["Tarn Mills"],
        ["Town", "Sales", None, "Staff", None, "Port", "Ships"],
        [None, "Home", "Abroad", None, None, "Quay", 44],
        ["Ash", 14, 8, 3, None, "Pier", 57],
        ["Elm", 29, 31, 5, None, "Dock", 83],
    ]
    path = workbook(tmp_path, merge, Sheet1=rows)
    assert tables(path) == [
        [["Town", "Sales / Home", "Sales / Abroad", "Staff"], ["Ash", 14, 8, 3], ["Elm", 29, 31, 5]],
        [["Port", "Ships"], ["Quay", 44], ["Pier", 57], ["Dock", 83]],
    ]


def test_what_is_hidden_is_left_out_and_noted_without_its_name(tmp_path):
    def hide(book):
        book["Layoffs"].sheet_state = "hidden"
        book["Shops"].row_dimensions[3].hidden = book["Shops"].column_dimensions["B"].hidden = True

    path = workbook(tmp_path, hide, Shops=SALES, Layoffs=SALES)
    assert tables(path) == [[["Town", "Costs"], ["Ash", 8], ["Oak", 12]]]
    assert [one.part for one in read(path).left_out] == ["1 row of sheet Shops", "1 column of sheet Shops", "sheet 2"]


def test_each_table_stands_under_its_own_sheet_and_title(tmp_path):
    ferry = [["Ferry takings"], ["All figures in £ thousands"], *SALES]
    article = read(workbook(tmp_path, Cover=[["Tarn annual report"]], Shops=SALES, Sheet3=ferry))
    assert article.document.title == "Tarn annual report"
    assert [(table.section, table.caption, table.columns[1].scale) for table in article.tables] == [
        (("Shops",), None, 0),
        ((), "Ferry takings (in £ thousands)", 3),
    ]


def test_a_formula_gives_its_stored_value_or_refuses_its_table(tmp_path):
    def with_formula(stored):
        path = workbook(tmp_path, Shops=[*SALES[:3], ["Oak", "=B2+3", 12]], Ferry=SALES)
        return rewritten(path, b"<f>B2+3</f><v></v>", b"<f>B2+3</f><v>%s</v>" % stored)

    assert tables(with_formula(b"17")) == [SALES, SALES]
    for placeholder in (b"", b"0"):
        [(part, reason, detail)] = read(with_formula(placeholder)).left_out
        assert (part, reason) == ("sheet Shops", "formula-without-value") and "cell B4" in detail


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        (lambda: b"</sheetData>" + b" " * 65 * 2**20, "file-too-large"),
        (lambda: b"<row>" + b"<c t='n'/>" * 200_001 + b"</row></sheetData>", "file-too-large"),
        (lambda: b'</sheetData><mergeCells><mergeCell ref="A9:XFD999999"/></mergeCells>', "file-too-large"),
        (lambda: b"</sheet>", "broken-file"),
    ],
)
def test_a_workbook_that_is_too_large_or_damaged_is_refused(tmp_path, new, reason):
    with pytest.raises(Rejected, match=reason):
        read(rewritten(workbook(tmp_path, Shops=SALES), b"</sheetData>", new()))


def test_a_workbook_that_is_cut_off_is_refused(tmp_path):
    with pytest.raises(Rejected, match=r"broken-file.*damaged"):
        read(save(tmp_path, workbook(tmp_path, Shops=SALES).read_bytes()[:2000], "cut.xlsx"))
