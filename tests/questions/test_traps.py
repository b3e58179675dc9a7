"""Drafting, on small made-up articles that each hold one trap."""

from collections import Counter
from dataclasses import replace

import pytest

from helpers import SAMPLE, article, drafts, proved, section, sources, table
from vqaforge.core.errors import Rejected
from vqaforge.proof.query import Query
from vqaforge.proof.sandbox import Sandbox
from vqaforge.questions.display import displays
from vqaforge.questions.draft import prove_draft
from vqaforge.questions.naming import name_tables
from vqaforge.questions.relations import relations_between
from vqaforge.questions.relations.siblings import Siblings
from vqaforge.questions.subject import Subject
from vqaforge.wiki.articles import read_articles

NAMES = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"]
PEOPLE = [9100, 4200, 14200, 7700, 3100, 12000, 5600, 8800]
AREAS = [61, 48, 55, 39, 50, 44, 70, 66]


def pair(first=None, second=None):
    """The visitors and the land of some districts, unless other columns are given."""
    first = first or {"District": NAMES, "Visitors": PEOPLE}
    second = second or {"District": NAMES, "Area (km²)": AREAS}
    named = (("People", first), ("Land", second))
    return article(*(section(name, table(t, *zip(*t.values(), strict=True))) for name, t in named))


def of_the_leader(made):
    """The proved questions that look up, in the second table, the row that leads the first."""
    found = proved(drafts(made, "questions.skills=['bridge']", "questions.chart_share=0"))
    return [one for one in found if one.draft.evidence[0].table == 0 and "DESC" in one.draft.sql]


@pytest.fixture(scope="module")
def sample_drafts():
    articles = [made for _, made in read_articles([SAMPLE], "en", pytest.fail)]
    return [draft for seed in range(2) for made in articles for draft in drafts(made, f"seed={seed}")]


def test_a_bridge_is_keyed_and_explained():
    [one] = of_the_leader(pair())
    assert one.options["ABCD".index(one.answer)] == "55 km²"
    assert set(one.proof.values) <= set(AREAS)
    assert all(words in one.draft.explanation for words in ("Askerud", "14,200", "55 km²"))


def test_queries_agree_with_their_explanations(sample_drafts):
    assert sample_drafts
    for draft in sample_drafts:
        assert Query(draft.sql).answer(Sandbox(draft.sources)) == draft.expected, draft.question
        assert "None" not in draft.question + draft.explanation
        assert displays(draft.style.show(draft.expected), draft.expected)
        assert draft.style.show(draft.expected).removeprefix("+") in draft.explanation
        assert len(draft.tables) == (1 if draft.pairing == "divided" else len(draft.evidence))


def test_a_chart_s_data_is_what_it_draws(sample_drafts):
    kinds = Counter()
    for evidence in (one for draft in sample_drafts for one in draft.evidence if one.chart):
        kinds[evidence.chart.kind] += 1
        drawn = zip(*(series.values for series in evidence.chart.series), strict=True)
        assert [row[1:] for row in evidence.data.rows] == list(drawn)
    assert kinds["bar"] and kinds["line"]


def test_a_total_row_is_no_entity():
    [one] = of_the_leader(pair({"District": [*NAMES, "Total"], "Visitors": [*PEOPLE, sum(PEOPLE)]}))
    assert one.draft.expected == 55
    assert "Total" not in one.draft.sources["a"].column("district")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param({"District": NAMES, "Visitors": [14200, *PEOPLE[1:]]}, None, id="tie"),
        pytest.param({"District": NAMES, "Visitors": ["9,100 (18,000)", *PEOPLE[1:]]}, None, id="two-values"),
        pytest.param(None, {"District": [*NAMES[:2], "Lyng", *NAMES[3:]], "Area": AREAS}, id="leader-missing"),
        pytest.param(None, {"District": [*NAMES[:-1], "Ebb Town"], "Area": AREAS}, id="near-miss"),
        pytest.param(None, {"District": NAMES, "Area": [count // 200 for count in PEOPLE]}, id="correlated"),
        pytest.param(None, {"District": NAMES, "No.": AREAS}, id="identifier"),
    ],
)
def test_traps_give_no_bridge(first, second):
    assert of_the_leader(pair(first, second)) == []


def test_a_column_that_repeats_the_other_source_is_not_shown():
    [one] = of_the_leader(pair(second={"District": NAMES, "Area": AREAS, "Dwellings": PEOPLE}))
    assert one.draft.sources["b"].columns == ("district", "area")


def test_one_entity_spelled_two_ways_is_joined_by_its_link():
    def linked(suffix):
        return [f'<a href="./{name}_Vale">{name}{suffix}</a>' for name in NAMES]

    made = pair({"District": linked(""), "Visitors": PEOPLE}, {"District": linked(" Vale – x"), "Area": AREAS})
    assert [one.draft.expected for one in of_the_leader(made)] == [55]


def test_a_raised_mark_is_no_part_of_a_name():
    names = [f'<a href="./{name}">{name}</a>' + "<sup>TH</sup>" * (name == "Askerud") for name in NAMES]
    [one] = of_the_leader(pair({"District": names, "Visitors": PEOPLE}))
    assert sorted(one.draft.sources["a"].column("district")) == sorted(NAMES)


def test_values_that_match_by_accident_are_no_keys():
    scores = ["4–3", "2–1", "1–0", "5–2", "3–3", "0–2", "6–1", "2–2"]
    rounds = ["Final", "Semifinal", "Quarterfinal", "Fourth", "Third", "Second", "First", "Qualifying"]
    for header, keys in (("Score", scores), ("Round", rounds), ("No.", range(1, 9))):
        assert drafts(pair({header: keys, "Visitors": PEOPLE}, {header: keys, "Area": AREAS})) == []


def test_figures_are_compared_only_over_like_contests():
    def divisions(played):
        columns = ["Team", "Pld", "W", "L"]
        east = ([f"{name} East", 20, w, 20 - w] for name, w in zip(NAMES, range(17, 1, -2), strict=True))
        west = ([f"{n[::-1].title()}by", played, w, played - w] for n, w in zip(NAMES, range(16, 0, -2), strict=True))
        return article(section("East Division", table(columns, *east)), section("West Division", table(columns, *west)))

    def races(*headings):
        rows = [
            [[at + 1, f"{name} {heading[-1]}x", f"4{at}:1{n}.5"] for at, name in enumerate(NAMES)]
            for n, heading in enumerate(headings)
        ]
        return article(*(section(h, table(["Rank", "Rider", "Time"], *r)) for h, r in zip(headings, rows, strict=True)))

    def are_siblings(made):
        return any(isinstance(one, Siblings) for one in relations_between(*sources(made).values(), [], Subject()))

    assert are_siblings(divisions(20)) and not are_siblings(divisions(34))
    assert are_siblings(races("Heat 1", "Heat 2")) and not are_siblings(races("Senior 1", "Junior 2"))


def test_words_of_scale_stay_in_the_options():
    revenues = [f"${area / 10} billion" for area in AREAS]
    [one] = of_the_leader(pair({"Company": NAMES, "Employees": PEOPLE}, {"Company": NAMES, "Revenue": revenues}))
    assert "$5.5 billion" in one.options


def test_a_draft_whose_explanation_disagrees_with_its_query_is_rejected():
    with pytest.raises(Rejected, match="explanation-disagrees"):
        prove_draft(replace(of_the_leader(pair())[0].draft, expected=48), 0)


def test_tables_are_named_so_that_only_one_fits():
    def poll(name, caption=""):
        return table(["Date", name], ["May", 3], ["June", 4], caption=caption)

    made = article(
        section("Men", section("Final", poll("Time"), level=3)),
        section("Women", section("Final", poll("Time"), level=3)),
        section("Polling", poll("Orla Venn"), poll("Ilka Moss")),
        section("Log", poll("Crowd", "October: 6–5 (Home: 4–2)"), poll("Crowd"), poll("Crowd")),
    )
    assert [name.phrase("table") for name in name_tables(made.tables, "Harbour").values() if name.is_unique] == [
        'the "Final" table under "Men"',
        'the "Final" table under "Women"',
        'the "Polling" table (the one with the column "Orla Venn")',
        'the "Polling" table (the one with the column "Ilka Moss")',
        'the "October" table under "Log"',
    ]
