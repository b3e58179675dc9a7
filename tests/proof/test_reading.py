import sqlite3
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vqaforge import Data, Rejected, prove
from vqaforge.proof.prover import replay

CLUBS = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb", "Moss", "Lyng"]
POINTS = [61, 48, 55, 39, 70, 44, 52, 66, 35, 58]
CROWDS = [9100, 4200, 14200, 7700, 3100, 12000, 5600, 8800, 6400, 10500]
BEFORE = [8000, 5200, 13000, 4700, 3300, 9600, 5900, 8100, 7400, 9900]
COASTS = ["North", "South", "East", "West", "Inner"] * 2
TOP = "(SELECT club FROM b ORDER BY crowd DESC LIMIT 1)"
LEADER = "(SELECT club FROM a ORDER BY pts DESC LIMIT 1 OFFSET 1)"
LOOKUP = f"SELECT crowd FROM b WHERE club = {LEADER}"
TOTAL = "SELECT SUM(crowd) FROM a JOIN b USING (club) WHERE pts > 60"


def sources(crowds=CROWDS):
    return {
        "a": Data(("club", "pts", "coast"), tuple(zip(CLUBS, POINTS, COASTS, strict=True))),
        "b": Data(("club", "crowd", "earlier"), tuple(zip(CLUBS, crowds, BEFORE, strict=True))),
    }


def within(error):
    return {"b": {"crowd": error, "earlier": error}}


@pytest.mark.parametrize(
    ("sql", "survives", "flips"),
    [
        (f"SELECT pts FROM a WHERE club = {TOP}", 1099, 1100),
        ("SELECT pts FROM a JOIN b USING (club) WHERE crowd = (SELECT MAX(crowd) FROM b)", 1099, 1101),
        (f"SELECT pts FROM a WHERE club = {TOP.replace('1', '1 OFFSET 1')}", 749, 751),
        (f"SELECT pts FROM a WHERE club = {TOP.replace('crowd', 'crowd - earlier')}", 149, 151),
        ("SELECT COUNT(*) FROM a JOIN b USING (club) WHERE pts > 40 AND crowd > 7000", 1399, 1401),
        ("SELECT SUM(pts) FROM a JOIN b USING (club) WHERE crowd >= 9800", 699, 700),
        ("SELECT coast FROM a JOIN b USING (club) GROUP BY coast ORDER BY SUM(crowd) DESC LIMIT 1", 474, 476),
        ("SELECT SUM(crowd) FROM a JOIN b USING (club) WHERE pts > 50 AND crowd > 8500", 299, 301),
        (f"SELECT ROUND(1.0 * crowd / pts, 1) FROM a JOIN b USING (club) WHERE club = {TOP}", 300, 1101),
    ],
)
def test_a_pick_stands_up_to_the_error_that_could_flip_it(sql, survives, flips):
    proved = prove(sql, sources(), errors=within(survives))
    replay(proved.proof, proved.answer, sources(), errors=within(survives))
    with pytest.raises(Rejected, match=r"too-close-to-read.*b\.crowd"):
        prove(sql, sources(), errors=within(flips))
    with pytest.raises(Rejected, match="too-close-to-read"):
        replay(proved.proof, proved.answer, sources(), errors=within(flips))


def test_a_lead_of_large_groups_is_tried_with_all_their_cells_against_it():
    names = [f"Port {n}" for n in range(60)]
    sizes = [100 + n * 7 % 11 + 4 * (n % 5 == 0) for n in range(60)]
    tables = {
        "a": Data(("port", "coast"), tuple(zip(names, COASTS * 6, strict=True))),
        "b": Data(("port", "size"), tuple(zip(names, sizes, strict=True))),
    }
    totals = sorted(sum(sizes[start::5]) for start in range(5))
    sql = "SELECT coast FROM a JOIN b USING (port) GROUP BY coast ORDER BY SUM(size) DESC LIMIT 1"
    with pytest.raises(Rejected, match="too-close-to-read: a small misreading"):
        prove(sql, tables, errors={"b": {"size": (totals[-1] - totals[-2]) / 24 + 0.01}})


@pytest.mark.parametrize(("sql", "error", "gap"), [(LOOKUP, 0, 0), (LOOKUP, 400, 1200), (TOTAL, 200, 1800)])
@pytest.mark.parametrize("seed", range(4))
def test_options_made_of_read_numbers_lie_far_apart(sql, error, gap, seed):
    values = prove(sql, sources(), seed=seed, errors=within(error)).proof.values
    assert all(abs(x - y) >= max(gap, 0.05 * max(x, y)) for x, y in combinations(values, 2))


def test_replay_refuses_options_that_lie_close():
    proved = prove(LOOKUP, sources(), eligible=lambda value: 7000 < value < 10_000 or value == 10_500)
    replay(proved.proof, proved.answer, sources())
    with pytest.raises(Rejected, match="too close to tell apart"):
        replay(proved.proof, proved.answer, sources(), errors=within(400))


def test_a_result_that_no_read_number_enters_keeps_its_options():
    sql = f"SELECT pts FROM a WHERE club = {TOP}"
    assert prove(sql, sources(), errors=within(50)) == prove(sql, sources())


def test_a_read_number_cannot_be_matched_exactly_unless_it_is_printed():
    sql = "SELECT pts FROM a JOIN b USING (club) WHERE crowd = 7700"
    assert prove(sql, sources(), errors=within(0)) == prove(sql, sources())
    with pytest.raises(Rejected, match="too-close-to-read"):
        prove(sql, sources(), errors=within(1))


def test_a_difference_smaller_than_its_error_is_refused():
    sql = f"SELECT ABS(crowd - earlier) FROM b WHERE club = {LEADER}"
    with pytest.raises(Rejected, match="could be misread by 800"):
        prove(sql, sources(), errors=within(400))


@pytest.mark.parametrize("errors", [{"c": {"crowd": 1}}, {"b": {"nosuch": 1}}, within(-1), within(float("nan"))])
def test_errors_must_fit_the_sources(errors):
    with pytest.raises(Rejected, match="bad-data"):
        prove(LOOKUP, sources(), errors=errors)


@settings(max_examples=40)
@given(
    st.sampled_from(
        [LOOKUP, TOTAL, f"SELECT pts FROM a WHERE club = {TOP}", TOTAL.replace("60", "50 AND crowd > 6000")]
    ),
    st.lists(st.integers(1000, 15000), min_size=10, max_size=10, unique=True),
    st.integers(0, 500),
    st.lists(st.floats(-1, 1), min_size=10, max_size=10),
)
def test_whatever_the_truth_is_it_is_nearest_to_the_key(sql, crowds, error, parts):
    try:
        proved = prove(sql, sources(crowds), errors=within(error))
    except Rejected:
        return
    db = sqlite3.connect(":memory:")
    for name, data in sources([crowd + part * error for crowd, part in zip(crowds, parts, strict=True)]).items():
        db.execute(f"CREATE TABLE {name} ({', '.join(data.columns)})")
        db.executemany(f"INSERT INTO {name} VALUES (?, ?, ?)", data.rows)
    [(truth,)] = db.execute(sql)
    distances = sorted((abs(value - truth), letter) for letter, value in zip("ABCD", proved.proof.values, strict=True))
    assert distances[0][1] == proved.answer
    assert distances[1][0] >= 1.99 * distances[0][0]
