"""An HTML report's title, headings and tables."""

from spreadsheets import read, save, tables

from helpers import table

SALES = table(["Town", "Sales"], ["Ash", '<a class="reference" href="/home/orla/ash.html">14</a>'], ["Elm", 29])


def test_the_site_around_a_report_is_no_part_of_it(tmp_path):
    html = f"""<html lang="de-AT"><title>Home | Tarn</title>
    <link rel="license" href="//creativecommons.org/licenses/by-sa/4.0">
    <div class="has-sidebar"><nav><h2>Menu</h2></nav><h1>Tarn report<a href="#top">¶</a></h1>
    <h2>Shops ¶</h2><p>Table 1: Sales by town</p><div>{SALES}</div>
    <h1>Appendix</h1><h2>Ferry<a href="#ferry">#</a></h2>
    <figure>{SALES}<figcaption>Tickets</figcaption></figure></div>"""
    article = read(path := save(tmp_path, html, "index.html"))
    document = article.document
    assert (document.title, document.language, document.license, document.url) == ("Tarn report", "de", "MIT", None)
    assert [(one.section, one.caption) for one in article.tables] == [
        (("Shops",), "Table 1: Sales by town"),
        (("Appendix", "Ferry"), "Tickets"),
    ]
    assert (
        tables(path) == [[["Town", "Sales"], ["Ash", 14], ["Elm", 29]]] * 2 and "orla" not in article.tables[0].markup
    )


def test_breakdowns_of_one_whole_are_tables_of_their_own_and_a_hierarchy_is_not(tmp_path):
    def parts(*rows):
        return tables(save(tmp_path, table(["Category", "Group", "People"], *rows), "report.html"))

    assert parts(["Sex", "Female", 510], ["", "Male", 490], ["Age", "Young", 300], ["", "Old", 700]) == [
        [["Sex", "People"], ["Female", 510], ["Male", 490]],
        [["Age", "People"], ["Young", 300], ["Old", 700]],
    ]
    assert len(parts(["North", "Ash", 510], ["North", "Elm", 490], ["South", "Fir", 300], ["South", "Oak", 120])) == 1
