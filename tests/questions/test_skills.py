"""The generator, on small made-up articles that each hold one trap."""

from collections import Counter
from dataclasses import replace
from datetime import date

import pytest

from helpers import SAMPLE, article, drafts, section, table
from vqaforge.core.errors import Rejected
from vqaforge.proof.query import Query
from vqaforge.proof.sandbox import Sandbox
from vqaforge.questions.display import displays
from vqaforge.questions.draft import prove_draft
from vqaforge.questions.naming import name_tables
from vqaforge.questions.views import PLAIN_MARGIN
from vqaforge.recipe.sections import SKILLS
from vqaforge.wiki.articles import read_articles

CLUBS = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"]
CROWDS = [9100, 4200, 14200, 7700, 3100, 12000, 5600, 8800]
POINTS = [61, 48, 55, 39, 50, 44, 70, 66]


def pair(first=None, second=None, **options):
    """Grounds and standings, unless other columns are given."""
    first = first or {"Club": CLUBS, "Capacity": CROWDS}
    second = second or {"Club": CLUBS, "Pts": POINTS}
    named = (("Grounds", first), ("Standings", second))
    return article(*(section(name, table(t, *zip(*t.values(), strict=True))) for name, t in named), **options)


def bridges(made):
    return drafts(made, "questions.skills=['bridge']", "questions.chart_share=0")


def by_capacity(made, word="highest"):
    return [draft for draft in bridges(made) if f'{word} "Capacity"' in draft.question]


@pytest.fixture(scope="module")
def sample_drafts():
    articles = [made for _, made in read_articles([SAMPLE], "en", pytest.fail)]
    return [draft for seed in range(2) for made in articles for draft in drafts(made, f"seed={seed}")]


def test_a_bridge_is_worded_keyed_and_explained():
    [draft] = by_capacity(pair())
    assert draft.question.replace("find", "take") == (
        'In the article "Harbour League", take the club with the highest "Capacity" in the "Grounds" table. '
        'How many points ("Pts") does the "Standings" table give for that club?'
    )
    assert ", 14,200, is Askerud" in draft.explanation
    proved = prove_draft(draft, 0)
    assert proved.options["ABCD".index(proved.answer)] == "55"
    assert "44" in proved.options  # the runner-up's points
    assert set(proved.options) <= set(map(str, POINTS))


def test_every_skill_writes_queries_that_agree_with_their_explanations(sample_drafts):
    assert {draft.skill for draft in sample_drafts} == set(SKILLS)
    for draft in sample_drafts:
        assert Query(draft.sql).answer(Sandbox(draft.sources)) == draft.expected, draft.question
        assert "None" not in draft.question + draft.explanation
        assert displays(draft.style.show(draft.expected), draft.expected)
        assert draft.style.show(draft.expected) in draft.explanation
        assert len({evidence.table for evidence in draft.evidence}) == len(draft.evidence)


def test_a_chart_s_data_is_what_it_draws_and_unprinted_values_are_far_apart(sample_drafts):
    kinds = Counter()
    for draft in sample_drafts:
        for evidence in draft.evidence:
            if chart := evidence.chart:
                kinds[chart.kind, chart.show_values] += 1
                assert chart.title in draft.question
                assert [row[1:] for row in evidence.data.rows] == list(
                    zip(*(s.values for s in chart.series), strict=True)
                )
                if not chart.show_values:
                    assert evidence is draft.evidence[0] or draft.skill in ("count", "rank", "chain")
                    assert (
                        evidence is not draft.evidence[0]
                        or draft.difficulty.margin >= PLAIN_MARGIN
                        or draft.skill == "chain"
                    )
    assert {kind for kind, _ in kinds} == {"bar", "grouped-bar", "line", "pie"}
    assert kinds["bar", False]


def test_a_total_row_is_no_entity():
    [draft] = by_capacity(pair({"Club": [*CLUBS, "Total"], "Capacity": [*CROWDS, sum(CROWDS)]}))
    assert draft.expected == 55
    assert "Total" not in draft.sources["a"].column("club")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param({"Club": CLUBS, "Capacity": [14200, *CROWDS[1:]]}, None, id="tie"),
        pytest.param({"Club": CLUBS, "Capacity": ["9,100 (8,000)", *CROWDS[1:]]}, None, id="two-values"),
        pytest.param(None, {"Club": [*CLUBS[:2], "Lyng", *CLUBS[3:]], "Pts": POINTS}, id="top-entity-missing"),
        pytest.param(None, {"Club": CLUBS, "Pts": POINTS, "Seats": CROWDS}, id="fact-in-both"),
        pytest.param(None, {"Club": CLUBS, "Pts": [crowd // 200 for crowd in CROWDS]}, id="correlated"),
        pytest.param(None, {"Club": CLUBS, "Pts": [55, *POINTS[1:]]}, id="answer-in-two-rows"),
        pytest.param(None, {"Club": CLUBS, "No.": POINTS}, id="identifier"),
    ],
)
def test_traps_give_no_bridge(first, second):
    assert by_capacity(pair(first, second)) == []


def test_a_dash_is_not_the_lowest():
    assert by_capacity(pair(), "lowest")
    made = pair({"Club": CLUBS, "Capacity": [*CROWDS[:-1], "—"]})
    assert not [draft for draft in bridges(made) if "lowest" in draft.question]
    assert by_capacity(made, "highest listed")


def test_a_third_table_or_the_infobox_that_gives_the_answer_stops_the_question():
    tables = [("Grounds", ["Capacity"], [CROWDS]), ("Standings", ["Pts"], [POINTS])]
    html = [
        section(name, table(["Club", *headers], *zip(CLUBS, *cells, strict=True))) for name, headers, cells in tables
    ]
    assert by_capacity(article(*html))
    both = section("Summary", table(["Club", "Capacity", "Pts"], *zip(CLUBS, CROWDS, POINTS, strict=True)))
    assert by_capacity(article(*html, both)) == []
    assert (
        by_capacity(article('<table class="infobox"><tr><th>Largest ground<td>Askerud (55 pts)</table>', *html)) == []
    )


def test_one_entity_spelled_two_ways_is_joined_by_its_link():
    def linked(suffix):
        return [f'<a href="./{club}_Otters">{club}{suffix}</a>' for club in CLUBS]

    [draft] = by_capacity(
        pair({"Club": linked(""), "Capacity": CROWDS}, {"Club": linked(" Otters – x"), "Pts": POINTS})
    )
    assert draft.expected == 55


def test_a_raised_mark_is_no_part_of_a_name():
    clubs = [f'<a href="./{club}">{club}</a>' + "<sup>TH</sup>" * (club == "Askerud") for club in CLUBS]
    [draft] = by_capacity(pair({"Club": clubs, "Capacity": CROWDS}))
    assert draft.sources["a"].column("club") == CLUBS


def test_a_near_miss_among_the_names_stops_questions_on_groups():
    groups = "questions.skills=['aggregate', 'filtered-extreme', 'count']"
    assert drafts(pair(), groups)
    assert not drafts(pair(second={"Club": [*CLUBS[:-1], "Ebb Town"], "Pts": POINTS}), groups)


def test_values_that_match_by_accident_are_no_keys():
    scores = ["4–3", "2–1", "1–0", "5–2", "3–3", "0–2", "6–1", "2–2"]
    rounds = ["Final", "Semifinal", "Quarterfinal", "Fourth", "Third", "Second", "First", "Qualifying"]
    for header, keys in (("Score", scores), ("Round", rounds), ("No.", range(1, 9))):
        assert bridges(pair({header: keys, "Capacity": CROWDS}, {header: keys, "Pts": POINTS})) == []


def test_figures_are_compared_only_over_like_contests():
    def divisions(played):
        columns = ["Team", "Pld", "W", "L"]
        east = table(columns, *([f"{c} East", 20, w, 20 - w] for c, w in zip(CLUBS, range(17, 1, -2), strict=True)))
        west = table(
            columns,
            *([f"{c[::-1].title()}by", played, w, played - w] for c, w in zip(CLUBS, range(16, 0, -2), strict=True)),
        )
        return article(section("East", east), section("West", west))

    assert drafts(divisions(20), "questions.skills=['threshold']")
    assert not drafts(divisions(34), "questions.skills=['threshold']")

    def races(*names):
        rows = [
            [[f"{club} {name[-1]}x", f"4{at}:1{n}.5"] for at, club in enumerate(CLUBS)] for n, name in enumerate(names)
        ]
        return article(*(section(name, table(["Rider", "Time"], *r)) for name, r in zip(names, rows, strict=True)))

    assert drafts(races("Heat 1", "Heat 2"), "questions.skills=['threshold']")
    assert not drafts(races("Senior 1", "Junior 2"), "questions.skills=['threshold']")


def test_a_single_year_among_spans_can_be_the_threshold_but_spans_are_not_counted():
    films = table(["Year", "Title"], *([2020 + 2 * at, f"{club} Rising"] for at, club in enumerate(CLUBS)))
    shows = table(
        ["Year", "Title"], *zip([2021, "2022–26", 2027, 2031], ["Low Tide", "Nets", "Gulls", "Fog"], strict=True)
    )
    written = drafts(article(section("Films", films), section("Television", shows)), "questions.skills=['threshold']")
    assert [draft.evidence[1].label for draft in written] == ["Films"]
    assert 'gives 2027 for "Gulls"' in written[0].explanation or 'gives 2031 for "Fog"' in written[0].explanation


def test_dates_are_counted_and_their_witnesses_are_real_days():
    def matches(*days):
        rows = ([f"{day} May 2031", f"Ilka {club}{day}", "6–3"] for day, club in zip(days, CLUBS, strict=True))
        return table(["Date", "Opponent", "Score"], *rows)

    made = article(section("Singles", matches(*range(2, 25, 3))), section("Doubles", matches(*range(3, 26, 3))))
    counting = next(draft for draft in drafts(made) if "How many games" in draft.question)
    edits = [edit for witness in prove_draft(counting, 0).proof.witnesses for edit in witness.edits]
    days = [date.fromisoformat(str(value)) for _, column, value in edits if column == "date"]
    assert {day.year for day in days} == {2031}


def test_a_column_of_another_header_group_is_not_the_entity_s():
    def awards(group):
        rows = "".join(f"<tr><td>{club}<td>{points}" for club, points in zip(CLUBS, POINTS, strict=True))
        header = f"<tr><th rowspan=2>Month<th>Best player<th>{group}<tr><th>Club<th>Points"
        grounds = table(["Club", "Capacity"], *zip(CLUBS, CROWDS, strict=True))
        rows = rows.replace("<tr>", "<tr><td>May")
        return article(
            section("Grounds", grounds), section("Awards", f'<table class="wikitable">{header}{rows}</table>')
        )

    assert by_capacity(awards("Best player"))
    assert not by_capacity(awards("Best coach"))


def test_words_of_scale_stay_in_the_options():
    [draft] = by_capacity(pair(second={"Club": CLUBS, "Revenue": [f"${points / 10} billion" for points in POINTS]}))
    assert "$5.5 billion" in prove_draft(draft, 0).options


def test_other_languages_get_no_questions_by_rule():
    assert drafts(pair(language="de")) == []


def test_a_draft_whose_explanation_disagrees_with_its_query_is_rejected():
    with pytest.raises(Rejected, match="explanation-disagrees"):
        prove_draft(replace(by_capacity(pair())[0], expected=48), 0)


def test_tables_are_named_so_that_only_one_fits():
    def poll(name, caption=""):
        return table(["Date", name], ["May", 3], ["June", 4], caption=caption)

    made = article(
        section("Men", section("Final", poll("Time"), level=3)),
        section("Women", section("Final", poll("Time"), level=3)),
        section("Polling", poll("Orla Venn"), poll("Ilka Moss")),
        section("Log", poll("Crowd", "October: 6–5 (Home: 4–2)"), poll("Crowd"), poll("Crowd")),
    )
    assert [name.phrase("table") for name in name_tables(made.tables).values()] == [
        'the "Final" table under "Men"',
        'the "Final" table under "Women"',
        'the "Polling" table (the one with the column "Orla Venn")',
        'the "Polling" table (the one with the column "Ilka Moss")',
        'the "October" table under "Log"',
    ]
