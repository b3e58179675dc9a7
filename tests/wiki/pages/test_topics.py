import json

import pytest

from standin.content import Content
from vqaforge.core.document import Document, TopicLabel
from vqaforge.core.errors import UsageError
from vqaforge.recipe import load_recipe
from vqaforge.recipe.taxonomy import load_taxonomy
from vqaforge.wiki.pages.topics import topic_of
from vqaforge.wiki.wikidata.dump import DumpWikidata
from vqaforge.wiki.wikidata.entities import classes_of

TAXONOMY = load_taxonomy()
OWN = '[[rule]]\nis = ["Mer", "Pêche"]\nclasses = ["Q77", "* fishery"]\ntitle = ["quays?"]\n'


@pytest.mark.parametrize(
    ("title", "categories", "expected"),
    [
        ("2031 Velmo general election", (), ("Politics", "Election results")),
        ("2031–32 Tarn Otters season", (), ("Sport", "Events")),
        ("Economy of Velmo", (), ("Economy", "GDP")),
        ("Askerud", ("Port cities in Velmo", "Towns on the Tarn", "Conflicts in 2031"), ("Geography", "City")),
        ("List of Low Water episodes", (), ("Other", "Other")),
        ("Ilka Moss", ("Living people",), ("Other", "Other")),
    ],
)
def test_without_classes_the_title_and_categories_decide(title, categories, expected):
    assert topic_of(Document(title, "en", categories=categories), (), TAXONOMY) == TopicLabel(*expected)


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
    assert topic_of(Document("Battle of Tarn", "en"), classes, TAXONOMY).subtopic == expected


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
    assert topic_of(documents[2], far, TAXONOMY) == TopicLabel()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_taxonomy_beside_a_recipe_replaces_the_paper_s(tmp_path, encoding):
    (tmp_path / "own.toml").write_bytes(OWN.replace("\n", "\r\n").encode(encoding))
    (tmp_path / "recipe.toml").write_text('[topics]\ntaxonomy = "own.toml"\n[select]\ntopic_quota = { Mer = 5 }')
    own = load_taxonomy(load_recipe(tmp_path / "recipe.toml").topics.taxonomy)
    assert topic_of(Document("Tarn", "en"), [["Q77"]], own) == TopicLabel("Mer", "Pêche")
    assert topic_of(Document("Quays of Tarn", "en"), [["war"]], own) == TopicLabel("Mer", "Pêche")
    assert topic_of(Document("Economy of Tarn", "en"), [], own) == TopicLabel()
    with pytest.raises(UsageError, match="The topics: Mer, Other"):
        load_recipe(tmp_path / "recipe.toml", ["select.topic_quota.Sport=1"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OWN.replace("quays?", "quay("), "rule 1 title.*not a regular expression"),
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
