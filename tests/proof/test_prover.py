import sqlite3
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vqaforge import Data, Rejected, prove
from vqaforge.proof.prover import replay

CLUBS = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb", "Moss", "Lyng"]
CROWDS = [9100, 4200, 14200, 7700, 3100, 12000, 5600, 8800, 6400, 10500]
POINTS = [61, 48, 55, 39, 70, 44, 52, 66, 35, 58]
BRIDGE = "SELECT pts FROM a WHERE club = (SELECT club FROM b ORDER BY crowd DESC LIMIT 1)"


def data(**columns):
    return Data(tuple(columns), tuple(zip(*columns.values(), strict=True)))


def sources(points=POINTS, crowds=CROWDS, **more_in_a):
    return {"a": data(club=CLUBS, pts=points, **more_in_a), "b": data(club=CLUBS, crowd=crowds)}


def plain_sqlite(sql, tables, witness=None, shuffle=None):
    """A replay that shares no code with the prover."""
    db = sqlite3.connect(":memory:")
    for name, table in tables.items():
        rows = [list(row) for row in table.rows]
        for row, column, value in witness.edits if witness and witness.source == name else ():
            rows[row][table.columns.index(column)] = value
        (shuffle or len)(rows)
        db.execute(f"CREATE TABLE {name} ({', '.join(table.columns)})")
        db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(table.columns))})", rows)
    [(value,)] = db.execute(sql).fetchall()
    return value


QUERIES = [
    BRIDGE,
    "SELECT MAX(pts) FROM a WHERE club IN (SELECT club FROM b WHERE crowd < 9000)",
    "SELECT SUM(pts) FROM a WHERE club IN (SELECT club FROM b WHERE crowd > 9000)",
    "SELECT COUNT(*) FROM a JOIN b USING (club) WHERE pts > 45 AND crowd > 5000",
    "SELECT ROUND(0.1 * (SELECT MAX(crowd) FROM b) / (SELECT MIN(pts) FROM a), 0)",
    "SELECT a.club FROM a JOIN b ON a.club = b.club ORDER BY crowd - 190 * pts DESC LIMIT 1",
    "WITH second AS (SELECT club, crowd AS n FROM b ORDER BY 2 DESC LIMIT 1 OFFSET 1) "
    "SELECT pts FROM a JOIN second USING (club)",
]


def check(sql, tables, proved):
    values = dict(zip("ABCD", proved.proof.values, strict=True))
    assert len(set(values.values())) == 4
    assert plain_sqlite(sql, tables) == values[proved.answer]
    witnesses = proved.proof.witnesses
    assert sorted((w.source, w.option) for w in witnesses) == [
        (s, o) for s in "ab" for o in "ABCD" if o != proved.answer
    ]
    for witness in witnesses:
        assert plain_sqlite(sql, tables, witness, Random(0).shuffle) == values[witness.option]
    replay(proved.proof, proved.answer, tables)


@pytest.mark.parametrize("sql", QUERIES)
def test_a_sound_query_is_proved_and_plain_sqlite_agrees(sql):
    check(sql, sources(), prove(sql, sources()))


@settings(max_examples=120)
@given(
    st.sampled_from(QUERIES),
    st.lists(st.integers(20, 90), min_size=10, max_size=10),
    st.lists(st.none() | st.integers(1000, 15000), min_size=10, max_size=10),
    st.integers(0, 99),
)
def test_on_any_data_a_proof_is_sound_or_refused(sql, points, crowds, seed):
    tables = sources(points, crowds)
    try:
        proved = prove(sql, tables, seed=seed)
    except Rejected as rejected:
        assert rejected.reason in {
            "tie",
            "empty-result",
            "null-wins",
            "fact-in-both",
            "no-witness",
            "one-source-settles",
        }
    else:
        check(sql, tables, proved)


def test_a_seed_decides_the_proof():
    assert prove(BRIDGE, sources(), seed=3) == prove(BRIDGE, sources(), seed=3) != prove(BRIDGE, sources(), seed=4)


def test_the_key_takes_every_letter_and_every_size_rank_about_equally():
    proofs = [prove(BRIDGE, sources(), seed=seed, eligible=POINTS.__contains__) for seed in range(240)]
    for tally in (Counter(p.answer for p in proofs), Counter(sorted(p.proof.values).index(55) for p in proofs)):
        assert len(tally) == 4
        assert max(tally.values()) < 0.33 * len(proofs)


SWAPPED = [14200, *CROWDS[1:]]


@pytest.mark.parametrize(
    ("sql", "tables", "reason"),
    [
        (BRIDGE, sources(crowds=SWAPPED), "tie"),
        (BRIDGE.replace("DESC", "DESC, club"), sources(crowds=SWAPPED), "tie"),
        ("SELECT pts FROM a WHERE club = (SELECT club FROM b WHERE crowd > 9000)", sources(), "tie"),
        ("SELECT pts FROM a JOIN b USING (club) WHERE crowd > 9000 LIMIT 1", sources(), "tie"),
        (BRIDGE.replace(" DESC", ""), sources(crowds=[None, *CROWDS[1:]]), "null-wins"),
        (BRIDGE, {**sources(), "a": data(club=CLUBS[3:], pts=POINTS[3:])}, "empty-result"),
        ("SELECT pts FROM a JOIN b USING (club) WHERE crowd > 9000", sources(), "not-one-value"),
        (BRIDGE.replace("BY crowd", 'BY "nosuch"'), sources(), "unknown-identifier"),
        (
            'SELECT "crowd" FROM a WHERE club = (SELECT club FROM b ORDER BY crowd LIMIT 1)',
            sources(),
            "unknown-identifier",
        ),
        ("SELECT (SELECT MAX(crowd) FROM b) / (SELECT MIN(pts) FROM a)", sources(), "integer-division"),
        ("SELECT 1.0 * (SELECT MAX(crowd) FROM b) / (SELECT MIN(pts) FROM a)", sources(), "unrounded-float"),
        ("SELECT 55", sources(), "one-source-settles"),
        ("SELECT MAX(pts) FROM a", sources(), "one-source-settles"),
        ("SELECT MAX(pts) + 0 * MAX(crowd) FROM a, b", sources(), "one-source-settles"),
        ("SELECT (SELECT SUM(pts) FROM a JOIN b USING (club) GROUP BY crowd > 9000)", sources(), "tie"),
        ("SELECT pts FROM a JOIN (SELECT club, MAX(crowd) FROM b) USING (club)", sources(), "tie"),
        (BRIDGE.replace("BY crowd", "BY crowd + 0.1"), sources(crowds=[0.3, 0.1 + 0.2, *[0.1] * 8]), "tie"),
        (BRIDGE.replace("BY crowd", "BY COALESCE(crowd, 0)"), sources(), "forbidden-sql"),
        (BRIDGE.replace("BY crowd", "BY RANK() OVER (ORDER BY crowd)"), sources(), "forbidden-sql"),
        (BRIDGE, sources(attendance=CROWDS), "fact-in-both"),
        (BRIDGE, sources(crowd_rank=[4, 9, 1, 6, 10, 2, 8, 5, 7, 3]), "fact-in-both"),
        (BRIDGE, sources(crowds=sorted(CROWDS)), "fact-in-both"),
        (BRIDGE, sources(points=[55, 48] * 5), "no-witness"),
        (BRIDGE, sources(points=["many", *POINTS[1:]]), "bad-data"),
        (BRIDGE, {**sources(), "b": Data(("Club",), (("x",),))}, "bad-data"),
    ],
)
def test_unsound_questions_are_rejected(sql, tables, reason):
    with pytest.raises(Rejected) as caught:
        prove(sql, tables)
    assert caught.value.reason == reason


def test_numbers_that_are_keys_are_only_swapped():
    tables = {"a": data(year=range(2020, 2030), pts=POINTS), "b": data(year=range(2020, 2030), crowd=CROWDS)}
    for seed in range(5):
        proved = prove(
            "SELECT SUM(pts) FROM a WHERE year IN (SELECT year FROM b WHERE crowd > 9000)", tables, seed=seed
        )
        for witness in proved.proof.witnesses:
            years = [(2020 + row, value) for row, column, value in witness.edits if column == "year"]
            assert sorted(old for old, _ in years) == sorted(new for _, new in years)


def test_a_table_that_only_tallies_the_other_is_no_second_source():
    winners = ["Tarn"] * 4 + ["Velmo"] * 3 + ["Orla"] * 2 + ["Kelp"]
    tables = {
        "a": data(year=range(2020, 2030), winner=winners),
        "b": data(club=["Tarn", "Velmo", "Orla", "Kelp"], wins=[4, 3, 2, 1]),
    }
    with pytest.raises(Rejected, match="fact-in-both"):
        prove("SELECT wins FROM b WHERE club = (SELECT winner FROM a WHERE year = 2025)", tables)


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("DELETE FROM a", "forbidden-sql"),
        ("SELECT 1; DROP TABLE a", "forbidden-sql"),
        ("ATTACH ':memory:' AS c", "forbidden-sql"),
        ("PRAGMA table_info(a)", "forbidden-sql"),
        ("SELECT COUNT(*) FROM sqlite_master", "forbidden-sql"),
        ("SELECT random() FROM a, b", "forbidden-sql"),
        ("SELECT zeroblob(1000000000) FROM a, b", "forbidden-sql"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n", "forbidden-sql"),
        ("SELECT pts FROM a WHERE rowid = 1", "unknown-identifier"),
        (f"SELECT SUM(a.pts) FROM a, {', '.join(f'b AS b{n}' for n in range(9))}", "step-limit"),
        ("SELECT " + "(" * 1500 + "1" + ")" * 1500, "bad-sql"),
        ("SELECT FROM WHERE", "bad-sql"),
        ("", "forbidden-sql"),
    ],
)
def test_only_a_small_read_only_query_runs(sql, reason):
    with pytest.raises(Rejected) as caught:
        prove(sql, sources())
    assert caught.value.reason == reason


@pytest.mark.parametrize(
    "edits",
    [
        ((2, "club", "Nowhere"),),
        ((2, "pts", 5000),),
        ((2, "pts", 48.5),),
        ((2, "pts", "48"),),
        ((99, "pts", 48),),
        ((9, "pts", 59),),
        (),
    ],
)
def test_replay_refuses_a_witness_that_is_unbelievable_or_wrong(edits):
    proved = prove(BRIDGE, sources())
    first, *rest = proved.proof.witnesses
    with pytest.raises(Rejected, match="bad-witness"):
        replay(replace(proved.proof, witnesses=(replace(first, edits=edits), *rest)), proved.answer, sources())


def test_one_source_is_proved_only_for_a_question_that_is_meant_to_have_one():
    sql, one = "SELECT club FROM a ORDER BY pts DESC LIMIT 1", {"a": sources()["a"]}
    proved = prove(sql, one, single=True)
    replay(proved.proof, proved.answer, one, single=True)
    assert [witness.source for witness in proved.proof.witnesses] == ["a"] * 3
    for refused in (
        lambda: prove(sql, one),
        lambda: replay(proved.proof, proved.answer, one),
        lambda: prove(BRIDGE, sources(), single=True),
    ):
        with pytest.raises(Rejected) as caught:
            refused()
        assert caught.value.reason == "wrong-pairing"
