"""Which sources are the same, or nearly."""

from random import Random

import pytest

from vqaforge.questions.clusters import CellGrid, Clusters

CLUBS = ["Tarn", "Velmo", "Askerud", "Brimsay", "Dunmere", "Fellgate", "Kelpwick", "Norrhavn", "Saltby", "Orla"]


def league(seed):
    """Each club's place, name, games, wins, goals for and against, and points."""
    rng = Random(seed)
    points = sorted(rng.sample(range(10, 60), len(CLUBS)), reverse=True)
    clubs = zip(rng.sample(CLUBS, len(CLUBS)), points, strict=True)
    return [
        [at, club, 18, won // 3, rng.randrange(15, 60), rng.randrange(15, 60), won]
        for at, (club, won) in enumerate(clubs, 1)
    ]


def columns(rows, *kept):
    return [[row[at] for at in kept] for row in rows]


TABLE = league(0)
RELATIVES = {
    "a column less": columns(TABLE, 1, 2, 3, 4, 6),
    "a column more": [[*row, row[4] - row[5]] for row in TABLE],
    "other columns, in another order": [[row[6], row[1], row[4], f"Ground {row[1]}"] for row in TABLE],
    "an excerpt": TABLE[3:6],
    "scattered rows": TABLE[::3],
    "sorted by name": sorted(TABLE, key=lambda row: row[1]),
    "an updated row": [[*TABLE[0][:2], 19, 21, 70, 71, 63], *TABLE[1:]],
    "marked names": [[f"x – {row[1].upper()} (C)", *map(float, row[2:])] for row in TABLE],
    "other names": [[row[0], f"{row[1]} FC", *row[2:]] for row in TABLE],
    "a chart": columns(TABLE, 1, 6),
    "a chart of an excerpt": columns(TABLE[:4], 1, 4),
}


def are_one(*tables):
    grids = {str(at): CellGrid.of(rows) for at, rows in enumerate(tables)}
    clusters = Clusters([(name,) for name in grids], grids)
    return len({clusters.of((name,)) for name in grids}) == 1


@pytest.mark.parametrize("how", RELATIVES)
def test_a_table_is_known_in_another_form(how):
    assert are_one(TABLE, RELATIVES[how]) and are_one(RELATIVES[how], TABLE)


def test_two_excerpts_are_tied_only_through_their_table():
    assert not are_one(TABLE[:5], TABLE[5:]) and are_one(TABLE[:5], TABLE[5:], TABLE)


def test_the_same_names_with_other_numbers_are_another_table():
    def grounds(seed):
        return [[club, f"{club} Park", Random(f"{seed}{club}").randrange(1000, 9000)] for club in CLUBS]

    assert not are_one(grounds(1), grounds(2))
    assert not are_one([[2030 + n, n % 3] for n in range(4)], [[2030 + n, n % 3, 40 + n] for n in range(4)])


def test_two_groups_with_the_same_results_are_two_tables():
    def group(clubs):
        return [[at + 1, club, 3 - at, at, 7 - at, 2 + at, 9 - 3 * at] for at, club in enumerate(clubs)]

    assert not are_one(group(CLUBS[:4]), group(CLUBS[4:8]))


def test_among_many_seasons_each_finds_its_chart_with_few_comparisons(monkeypatch):
    compared, repeats = [], CellGrid.repeats
    monkeypatch.setattr(CellGrid, "repeats", lambda *pair: compared.append(1) or repeats(*pair))
    grids = {f"table {n}": CellGrid.of(league(n)) for n in range(150)}
    grids |= {f"chart {n}": CellGrid.of(columns(league(n), 1, 6)) for n in range(150)}
    clusters = Clusters([(name,) for name in grids], grids)
    assert all(clusters.of((f"table {n}",)) == clusters.of((f"chart {n}",)) for n in range(150))
    assert len({clusters.of((name,)) for name in grids}) == 150 and len(compared) < 10 * len(grids)
