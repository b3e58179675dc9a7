"""A CSV file reads the same however it was saved, or is refused for a cause that is named."""

import pytest
from spreadsheets import read, save, tables

from vqaforge.core.errors import Rejected

HEADER = "Region,Revenue,Orders\n"
BODY = "North,1234.5,2200\nSüd,980.1,1010\nEast,12000.75,13500\n"
CLEAN = HEADER + BODY
TABLE = [["Region", "Revenue", "Orders"], ["North", 1234.5, 2200], ["Süd", 980.1, 1010], ["East", 12000.75, 13500]]
SEMICOLONS = CLEAN.replace(",", ";")
SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands commas": HEADER + 'North,"1,234.5","2,200"\nSüd,980.1,"1,010"\nEast,"12,000.75","13,500"',
    "thousands points": "Region;Revenue;Orders\nNorth;1.234,5;2.200\nSüd;980,1;1.010\nEast;12.000,75;13.500",
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1234", "1\xa0234").replace("2200", "2\u202f200"),
    "exponents": CLEAN.replace("1234.5", "1.2345E+03").replace("13500", "1.35E+04"),
    "title": "Tarn Mills, by region,,\n,,\n" + CLEAN,
    "title without a gap": "Tarn Mills\n" + CLEAN,
    "details above": "Exported by:,Orla Venn\nRows:,3\nYear,2031\n\n" + CLEAN,
    "comments above": "# Exported: 2031-05-24\n" + CLEAN,
    "empty rows": CLEAN.replace("\nSüd", "\n\n,,\nSüd").replace("\nNorth", "\n\nNorth") + ",,\n,,\n",
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("East", HEADER + "East"),
    "total": CLEAN + "Total,14215.35,16710\n",
    "notes": CLEAN + "Source: ledger\nBase:,2140\n\nSample size,310\n1,Provisional figures\n",
    "remark in the margin": CLEAN.replace("1010", "1010,,check this"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_table(tmp_path, text):
    assert tables(save(tmp_path, text)) == [TABLE]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            ",Sales,,Costs,\nRegion,2030,2031,2030,2031",
            ["Sales / 2030", "Sales / 2031", "Costs / 2030", "Costs / 2031"],
        ),
        (
            "Region,2030,,2031,\n,Plan,Actual,Plan,Actual",
            ["2030 / Plan", "2030 / Actual", "2031 / Plan", "2031 / Actual"],
        ),
        (",Sales,,,\nRegion,2029,2030,2031,Staff", ["Sales / 2029", "Sales / 2030", "Sales / 2031", "Staff"]),
        ("Region,Sales,Area,Staff,net_profit\n,£,km²,,", ["Sales (£)", "Area (km²)", "Staff", "net profit"]),
    ],
)
def test_stacked_headers_reach_their_own_columns(tmp_path, text, names):
    [table] = tables(save(tmp_path, f"{text}\nNorth,11,25,37,42\nSouth,58,61,79,83"))
    assert table == [["Region", *names], ["North", 11, 25, 37, 42], ["South", 58, 61, 79, 83]]


@pytest.mark.parametrize(
    "text",
    [
        "Shops\nTown,Sales\nAsh,14\nElm,29\n\nFerry\nYear,Trips\n2030,57\n2031,83",
        "Shops\nTown,Sales\nAsh,14\nElm,29\nFerry\nYear,Trips\n2030,57\n2031,83",
        "Shops,,,Ferry,\nTown,Sales,,Year,Trips\nAsh,14,,2030,57\nElm,29,,2031,83",
    ],
)
def test_tables_on_one_sheet_are_kept_apart(tmp_path, text):
    path = save(tmp_path, text)
    assert tables(path) == [[["Town", "Sales"], ["Ash", 14], ["Elm", 29]], [["Year", "Trips"], [2030, 57], [2031, 83]]]
    assert [table.caption for table in read(path).tables] == ["Shops", "Ferry"]


def test_figures_that_look_like_years_are_no_header(tmp_path):
    rows = [["Town", "2030", "2031"], ["Ash", 1950, 2010], ["Elm", 1410, 1385], ["Fir", 2020, 2025], ["Oak", 880, 910]]
    assert tables(save(tmp_path, "\n".join(",".join(map(str, row)) for row in rows))) == [rows]


@pytest.mark.parametrize(
    ("cells", "options", "numbers"),
    [
        (("1,234", "2,5"), {}, [1.234, 2.5]),
        (("1.234", "2.345.678"), {}, [1234, 2345678]),
        (("$1,234", "$2,345"), {}, [1234, 2345]),
        (("12,400", "987"), {}, [12400, 987]),
        (("1,234", "2,345"), {"decimal_mark": ","}, [1.234, 2.345]),
        (("1,234", "2,345"), {"decimal_mark": "."}, [1234, 2345]),
        (("1.234", "2.5"), {"language": "de"}, [1.234, 2.5]),
    ],
)
def test_the_decimal_mark_is_told_by_other_numbers_or_by_the_user(tmp_path, cells, options, numbers):
    [[_, *rows]] = tables(save(tmp_path, "Town;Sales\nAsh;{}\nElm;{}".format(*cells)), **options)
    assert [row[1] for row in rows] == numbers


@pytest.mark.parametrize(
    ("content", "reason", "words"),
    [
        ("Town;Sales\nAsh;1,234\nElm;2,345", "ambiguous-number", "line 2 has 1,234.*--decimal-mark"),
        ("Town;Sales\nAsh;987\nElm;2.345", "ambiguous-number", "line 3 has 2.345"),
        ("Town;Sales;Area;Tax\nAsh;1.234;1.5;2,5\nElm;2.345;2.5;3,5", "ambiguous-number", "line 2 has 1.234"),
        ("Town,Sales\nAsh,1,234\nElm,2,345", "no-header", "line 2 has 234 under no header"),
        (BODY, "no-header", "line 1"),
        (CLEAN.encode("cp1252"), "broken-file", "data.csv is not UTF-8 text: line 3.*Save it as UTF-8"),
        (CLEAN.encode("utf-16"), "broken-file", "UTF-16"),
        (CLEAN + '"West,1,2\nIsles,3,4', "broken-file", "line 5: a quote is never closed"),
        (HEADER, "too-few-tables", "no table"),
        ("", "broken-file", "empty"),
        ("1,2\n" * 100_001, "file-too-large", "200,000 cells"),
        (HEADER + "Ash,1,2\n" * 1001, "table-too-long", "1,001 rows"),
        ("%PDF-1.7\n", "unknown-format", "a PDF"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_for_certain_is_refused(tmp_path, content, reason, words):
    with pytest.raises(Rejected, match=words) as refusal:
        read(save(tmp_path, content))
    assert refusal.value.reason == reason and str(tmp_path) not in refusal.value.detail


def test_a_cell_s_text_stays_text(tmp_path):
    name = "<script>alert(1)</script></td><td>9"
    path = save(tmp_path, f"<b>Mills</b> & Co\nTown,<i>Sales\n{name},14\nElm,29")
    assert tables(path) == [[["Town", "<i>Sales"], [name, 14], ["Elm", 29]]]
    assert "<script" not in read(path).tables[0].markup


@pytest.mark.parametrize(
    ("name", "top", "title"),
    [
        ("data.csv", "Table 2: Tarn Mills sales\n", "Tarn Mills sales"),
        ("data.csv", "Exported by Orla Venn\nC:\\Users\\orla\\mills\n/home/orla/mills\n", "data.csv"),
        ("mill_sales-2031_final_v2 (1).csv", "", "Mill sales 2031"),
        ("Copy of Sheet1.csv", "", "Copy of Sheet1.csv"),
    ],
)
def test_the_title_is_the_file_s_own_or_its_name(tmp_path, name, top, title):
    article = read(save(tmp_path, top + CLEAN, name))
    assert (article.document.title, article.tables[0].caption, article.tables[0].section) == (title, None, ())
