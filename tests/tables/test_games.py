"""A log of games is spelled out only as far as the table shows whose score is whose."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import grid, table
from vqaforge.tables.games import CONCEDED, GROUND, SCORED, with_games_spelled_out

OPPONENTS = ["Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb", "Holm"]
SCORES = [(24, 17), (10, 38), (13, 20), (27, 14)]
UNREAD = "unread"


def spelled_out(by_header, opponents=OPPONENTS):
    rows = ([week, *cells] for week, cells in enumerate(zip(opponents, *by_header.values(), strict=False), 1))
    one, _ = with_games_spelled_out(grid(table(["Week", "Opponent", *by_header], *rows)))
    return {column.name: [row[at] for row in one.rows] for at, column in enumerate(one.columns)}


def scores(by_header, opponents=OPPONENTS):
    """Each game's own score and its opponents'. None stands for a game that was not played, or for no scores at all."""
    cells = spelled_out(by_header, opponents)
    if SCORED not in cells:
        return None
    return [
        UNREAD if ours.unread else None if ours.value is None else (ours.value, theirs.value)
        for ours, theirs in zip(cells[SCORED], cells[CONCEDED], strict=True)
    ]


def grounds(opponents, **more):
    cells = spelled_out(more, opponents)
    return [cell.value for cell in cells[GROUND]] if GROUND in cells else None


@pytest.mark.parametrize(
    "by_header",
    [
        pytest.param({"Result": ["W 24–17", "L 10–38", "L 13–20", "W 27–14"]}, id="own-first"),
        pytest.param({"Result": ["W 24–17", "L 38–10", "L 20–13", "W 27–14"]}, id="winner-first"),
        pytest.param({"Result": ["W 17–24", "L 38–10", "L 13–20", "W 27–14"]}, id="home-team-first"),
        pytest.param({"Result": ["Won, 24-17", "Lost, 38-10", "Lost, 20-13 (OT)", "Won, 27-14"]}, id="words"),
        pytest.param({"Result": list("WLLW"), "Score": ["24–17", "38–10", "20–13", "27–14"]}, id="column-of-marks"),
        pytest.param({"Result F–A": ["24–17", "10–38", "13–20", "27–14"]}, id="for-and-against"),
        pytest.param({"Score F–A": ["24–17", "38–10", "20–13", "27–14"], "W/L": list("WLLW")}, id="header-is-wrong"),
    ],
)
def test_the_team_s_own_score_is_found_however_it_is_written(by_header):
    assert scores(by_header) == SCORES


def test_scores_that_nothing_assigns_are_not_parted():
    assert scores({"Score": ["24–17", "10–38", "13–20", "27–14"]}) is None


def test_a_running_record_tells_who_won_each_game_after_the_first():
    found = scores({"Score": ["24–17", "38–10", "20–13", "27–14"], "Record": ["1–0", "1–1", "1–2", "2–2"]})
    assert found[1:] == SCORES[1:]
    assert found[0] in (SCORES[0], UNREAD)


def test_a_record_is_no_score():
    assert scores({"Result": list("WLLW"), "Result record": ["1–0", "1–1", "1–2", "2–2"]}) is None


@pytest.mark.parametrize("result", ["W 2–2 (4–3 p)", "W 2–2", "L 2–2 (SO)", "W (forfeit)", "D 3–1"])
def test_a_game_whose_score_does_not_give_its_outcome_is_left_in_doubt(result):
    assert scores({"Result": ["W 24–17", "L 10–38", "L 13–20", "W 27–14", result]})[:4] == SCORES
    assert scores({"Result": ["W 24–17", "L 10–38", "L 13–20", "W 27–14", result]})[4] == UNREAD


def test_a_draw_and_a_shoot_out_that_is_counted_in_the_score_are_read():
    assert scores({"Result": ["W 4–3 (SO)", "L 3–2 SO", "D 1–1", "W 2–1 (a.e.t.)"]}) == [(4, 3), (2, 3), (1, 1), (2, 1)]


@pytest.mark.parametrize("bye", [['<td colspan="2">Bye</td>'], ["Bye", ""], ["Kelp", "Cancelled"]])
def test_a_game_that_was_not_played_has_no_score_and_raises_no_doubt(bye):
    games = [1, "Velmo", "W 24–17"], [2, "at Orla", "L 38–10"], [3, *bye], [4, "Reed", "L 20–13"], [5, "Ebb", "W 27–14"]
    one, _ = with_games_spelled_out(grid(table(["Week", "Opponent", "Result"], *games)))
    assert [column.name for column in one.columns[3:5]] == [SCORED, CONCEDED]
    assert [(row[3].value, row[4].value) for row in one.rows] == [*SCORES[:2], (None, None), *SCORES[2:]]
    assert not any(row[3].unread for row in one.rows)


@pytest.mark.parametrize(
    ("opponents", "expected"),
    [
        (["Velmo", "at Orla", "Atholl", "At Kelp"], ["Home", "Away", "Home", "Away"]),
        (["Velmo", "@ Orla", "@Kelp", "Reed"], ["Home", "Away", "Away", "Home"]),
        (["vs. Velmo", "at Orla", "vs Kelp", "@ Reed"], ["Home", "Away", "Home", "Away"]),
        (["Velmo", "at Orla", "vs. Kelp", "Reed"], ["Home", "Away", "Neutral", "Home"]),
        (["Velmo", "Orla", "vs. Kelp", "Reed"], None),
    ],
)
def test_the_word_before_an_opponent_tells_the_ground(opponents, expected):
    assert grounds(opponents) == expected


def test_a_column_of_grounds_counts_only_if_it_tells_of_every_game():
    assert grounds(OPPONENTS, Venue=list("HANH")) == ["Home", "Away", "Neutral", "Home"]
    assert grounds(OPPONENTS, Venue=["H", "A", "Mill Park", "H"]) is None


def test_a_table_without_opponents_is_left_alone():
    one = grid(table(["Year", "Result"], [2029, "W 24–17"], [2030, "L 10–38"], [2031, "W 27–14"]))
    assert with_games_spelled_out(one) == (one, [])


@given(
    st.lists(st.tuples(st.integers(0, 120), st.integers(0, 120), st.booleans()), min_size=3, max_size=8),
    st.sampled_from(["–", "-", " – "]),
    st.booleans(),
)
def test_marked_scores_are_read_rightly_in_whichever_order_each_is_written(games, dash, marks_apart):
    marks = ["W" if ours > theirs else "L" if ours < theirs else "D" for ours, theirs, _ in games]
    written = [dash.join(map(str, (theirs, ours) if turned else (ours, theirs))) for ours, theirs, turned in games]
    together = {"Result": [f"{mark} {score}" for mark, score in zip(marks, written, strict=True)]}
    assert scores({"Result": marks, "Score": written} if marks_apart else together) == [game[:2] for game in games]
