import json

import pytest

from helpers import table
from standin.content import Content
from vqaforge.core.document import Article, Document, Lead, Page, TopicLabel
from vqaforge.core.errors import UsageError
from vqaforge.recipe import load_recipe
from vqaforge.recipe.taxonomy import load_taxonomy
from vqaforge.wiki.pages.extract import extract_article
from vqaforge.wiki.pages.topics import topic_of
from vqaforge.wiki.sources.json_dumps import enterprise_page
from vqaforge.wiki.wikidata.dump import DumpWikidata
from vqaforge.wiki.wikidata.entities import classes_of

TAXONOMY = load_taxonomy()
OWN = '[[rule]]\nis = ["Mer", "Pêche"]\nclasses = ["Q77", "* fishery"]\ntitle = ["quays?"]\n'
TABLE = table(["Year", "Count"], [2030, 9], [2031, 4])


def page(html="", title="Askerud", categories=()):
    return extract_article(Page(Document(title, "en", categories=categories), html))


def described(text):
    return f'<div class="shortdescription" style="display:none">\n  {text}\n</div>'


def infobox(*labels, classes=""):
    return f'<table class="infobox {classes}">{"".join(f"<tr><th>{label}<td>x" for label in labels)}</table>'


def subtopic(article):
    return topic_of(article, (), TAXONOMY).subtopic


@pytest.mark.parametrize(
    ("title", "categories", "expected"),
    [
        ("2031 Velmo general election", (), ("Politics", "Election results")),
        ("2031–32 Tarn Otters season", (), ("Sport", "Events")),
        ("Economy of Velmo", (), ("Economy", "GDP")),
        ("Askerud", ("Port cities in Velmo", "Towns on the Tarn", "Conflicts in 2031"), ("Geography", "City")),
        ("List of Low Water episodes", (), ("Culture", "Film and television")),
        ("2031 Tarn hurricane season", (), ("Science", "Earth")),
        ("List of Velmo Open men's singles finals", (), ("Wikimedia", "Article")),
        ("Women in Velmo", (), ("Other", "Other")),
        ("Askerud", ("Articles about albums", "Pages on songs", "Towns on the Tarn"), ("Geography", "City")),
        ("Askerud", ("Towns on the Tarn", *"ABCDEFG"), ("Other", "Other")),
        ("Ilka Moss", ("Candidates in the 2031 Velmo election",), ("Other", "Other")),
        ("Ilka Moss", ("Living people",), ("Other", "Other")),
    ],
)
def test_without_classes_the_title_and_categories_decide(title, categories, expected):
    assert topic_of(page("", title, categories), (), TAXONOMY) == TopicLabel(*expected)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("2031 war film by Ilka Moss", "Film and television"),
        ("Airport serving the capital city", "Transport"),
        ("Capital and largest city of Velmo", "City"),
        ("Town and electoral ward in Velmo", "City"),
        ("Federal electoral district in Velmo", "Composition of parliament, government"),
        ("Second season of the Velmo television series", "Film and television"),
        ("Velmo railway company", "Transport"),
        ("Velmo shipbuilding company (1901–2031)", "Company"),
        ("Motor racing season", "Events"),
        ("Statue in a city", "Other"),
        ("City hall", "Other"),
    ],
)
def test_the_noun_that_a_short_description_is_about_decides(description, expected):
    assert subtopic(page(described(description))) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (infobox(classes="ib-settlement vcard"), "City"),
        (infobox("Country", "Capital", classes="ib-settlement"), "Region"),
        (infobox("Electorate", "Created"), "Composition of parliament, government"),
        (infobox("Born", "Turned&nbsp;pro"), "People"),
        (infobox("Created"), "Other"),
        (infobox("Electorate office", "Created"), "Other"),
        (f"<h2>Soundtrack</h2>{infobox('Released', 'Label', 'Length')}", "Other"),
    ],
)
def test_the_infobox_of_the_lead_decides_by_its_kind_or_by_several_labels(html, expected):
    assert subtopic(page(html)) == expected


def test_the_lead_is_read_without_styles_bullets_and_notes():
    template = json.dumps({"parts": [{"template": {"target": {"wt": "Infobox_rail line\n"}}}]})
    box = infobox("<style>b{color:red}</style>• Length:", "Owner(s)", "Stations<sup>[1]</sup>", classes="ib-uk-place")
    box = box.replace("<table", '<table about="#mwt2"').replace("<tr>", '<tr><th colspan="2">Tarn Line<tr>', 1)
    html = f"{described('Railway in Velmo')}<span about='#mwt2' data-mw='{template}'></span>\n{box}"
    assert page(html).lead == Lead("Railway in Velmo", ("rail line", "uk place"), ("Length", "Owner", "Stations"))
    assert page(html.replace("#mwt2", "#mwt1", 1)).lead.infobox_kinds == ("uk place",)


def test_a_structured_dump_gives_its_description():
    record = {"name": "Askerud", "description": "Town <b> in Velmo", "tables": []}
    assert extract_article(enterprise_page(record, "en")).lead == Lead("Town <b> in Velmo")


@pytest.mark.parametrize(("others", "expected"), [(2, "Film and television"), (3, "Other")])
def test_headings_decide_if_they_stand_above_a_third_of_the_tables(others, expected):
    assert subtopic(page(f"<h2>Filmography</h2>{TABLE}<h2>Honours</h2>{TABLE * others}")) == expected


def test_surer_evidence_decides_first():
    short, box, section = described("Studio album"), infobox("Airport type"), f"<h2>Episodes</h2>{TABLE}"
    title, categories = "Battle of Tarn", ("Towns on the Tarn",)
    whole = page(short + box + section, title, categories)
    assert topic_of(whole, [["asteroid"]], TAXONOMY).subtopic == "Astronomy"
    assert subtopic(whole) == "Music"
    assert subtopic(page(box + section, title, categories)) == "Transport"
    assert subtopic(page(section, title, categories)) == "Battle"
    assert subtopic(page(section, categories=categories)) == "City"


def test_a_taxonomy_of_titles_and_categories_uses_nothing_else_and_needs_one_category(tmp_path):
    (tmp_path / "own.toml").write_text(f'format = 1\nclimb = 2\n{OWN}category = ["ports"]', "utf-8")
    own = load_taxonomy(str(tmp_path / "own.toml"))
    assert topic_of(page(described("Quay") + infobox("Quay", classes="quay")), (), own) == TopicLabel()
    assert topic_of(page(categories=("Articles on ports", *"ABCDEFGHIJ")), (), own) == TopicLabel("Mer", "Pêche")


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        ([["by-election"]], "Election results"),
        ([["Municipality of Velmo"]], "City"),
        ([["national rowing team", "Olympic medal table"]], "Results"),
        ([["ferry port"], ["airport"], ["country"]], "Transport"),
        ([["national selection"], ["steam"]], "Battle"),
    ],
)
def test_the_nearest_named_class_decides_before_the_title(classes, expected):
    assert topic_of(page(title="Battle of Tarn"), classes, TAXONOMY).subtopic == expected


def test_superclasses_are_climbed_until_a_label_matches_through_cycles_and_no_further(tmp_path):
    data = Content("Category")
    data.add_entity("Q1", instance_of=["Q10"], sitelinks={"enwiki": "Askerud"})
    data.add_entity("Q2", instance_of=["Q20"])
    data.add_entity("Q3", instance_of=["Q30"])
    data.add_entity("Q10", "fishing town", subclass_of=["Q11"])
    data.add_entity("Q11", "human settlement", subclass_of=["Q12"])
    data.add_entity("Q12", "geographic region")
    data.add_entity("Q20", "knot", subclass_of=["Q21"])
    data.add_entity("Q21", "tangle", subclass_of=["Q20"])
    for number in range(30, 34):
        data.add_entity(f"Q{number}", "vague thing", subclass_of=[f"Q{number + 1}"])
    data.add_entity("Q34", "war")
    (dump := tmp_path / "all.json").write_text("\n".join(map(json.dumps, data.entities.values())))
    documents = [Document("Askerud", "en"), *(Document("X", "en", item=item) for item in ("Q2", "Q3", "Q99"))]
    town, knot, far, unknown = classes_of(documents, DumpWikidata(dump, tmp_path), TAXONOMY)
    assert town == [["Q10", "fishing town"], ["Q11", "human settlement"]]
    assert knot == [["Q20", "knot"], ["Q21", "tangle"]]
    assert (len(far), unknown) == (4, [])
    assert topic_of(Article(documents[2], ()), far, TAXONOMY) == TopicLabel()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_taxonomy_beside_a_recipe_replaces_the_paper_s(tmp_path, encoding):
    (tmp_path / "own.toml").write_bytes(OWN.replace("\n", "\r\n").encode(encoding))
    (tmp_path / "recipe.toml").write_text('[topics]\ntaxonomy = "own.toml"\n[select]\ntopic_quota = { Mer = 5 }')
    own = load_taxonomy(load_recipe(tmp_path / "recipe.toml").topics.taxonomy)
    assert topic_of(page(title="Tarn"), [["Q77"]], own) == TopicLabel("Mer", "Pêche")
    assert topic_of(page(title="Quays of Tarn"), [["war"]], own) == TopicLabel("Mer", "Pêche")
    assert topic_of(page(title="Economy of Tarn"), [], own) == TopicLabel()
    with pytest.raises(UsageError, match="The topics: Mer, Other"):
        load_recipe(tmp_path / "recipe.toml", ["select.topic_quota.Sport=1"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OWN.replace("quays?", "quay("), "rule 1 title.*not a regular expression"),
        (f'{OWN}labels = [["Berths", "quay("]]', "rule 1 labels 1.*not a regular expression"),
        (f'{OWN}labels = ["Berths"]', "rule 1 labels 1"),
        (f"{OWN}labels = [[]]", "rule 1 labels 1"),
        (f"category_share = 2\n{OWN}", "category_share"),
        (OWN.replace("classes", "class"), "rule 1 class"),
        (OWN.replace('["Mer", "Pêche"]', '"Mer"'), "rule 1 is"),
        (f"format = 2\n{OWN}", "format"),
        ("", "rule"),
        ("[[rule", "not valid TOML"),
    ],
)
def test_a_faulty_taxonomy_says_where(tmp_path, text, message):
    (tmp_path / "own.toml").write_text(text, "utf-8")
    with pytest.raises(UsageError, match=message):
        load_recipe("default", [f"topics.taxonomy={tmp_path / 'own.toml'}"])
