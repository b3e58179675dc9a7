import pytest
from proof.league import league

from vqaforge import Rejected
from vqaforge.proof.shape import ResultShape, shape_of

JOIN = "FROM a JOIN b ON a.club = b.team"
EBB = f"{JOIN} WHERE club = 'Ebb'"
TOP = "(SELECT team FROM b ORDER BY crowd DESC LIMIT 1)"


def test_a_shape_tells_all_about_a_result():
    sql = "SELECT ROUND(ABS((SELECT price FROM b WHERE team = 'Ebb') - (SELECT MAX(pts) FROM a WHERE pts < 60.5)), 1)"
    shape = shape_of(sql, league())
    assert {name: set(columns) for name, columns in shape.reads.items()} == {"a": {"pts"}, "b": {"team", "price"}}
    assert shape == ResultShape(
        43.5, shape.reads, "difference", (("b", "price"), ("a", "pts")), 1, True, 3, ("Ebb", 60.5)
    )


@pytest.mark.parametrize(
    ("sql", "kind", "columns", "steps"),
    [
        (f"SELECT pts FROM a WHERE club = {TOP}", "cell", "a.pts", 2),
        (f"SELECT pts {JOIN} WHERE crowd = (SELECT MAX(crowd) FROM b)", "cell", "a.pts", 2),
        ("SELECT b.pts FROM a b JOIN b a ON a.team = b.club ORDER BY crowd LIMIT 1", "cell", "a.pts", 2),
        (
            f"WITH t(pts) AS (SELECT crowd {EBB}), u AS (SELECT * FROM t) SELECT (SELECT pts FROM u)",
            "cell",
            "b.crowd",
            2,
        ),
        (f"SELECT MIN(price) {JOIN} WHERE pts > 50", "cell", "b.price", 2),
        (f"SELECT MAX(CASE WHEN club = 'Ebb' THEN price END) {JOIN}", "cell", "b.price", 2),
        (f"SELECT COUNT(club) {JOIN} WHERE pts > staff", "count", "", 2),
        (f"SELECT SUM(pts > staff) {JOIN}", "count", "", 2),
        (f"SELECT SUM(won) FROM (SELECT IIF(pts > staff, 1, 0) AS won {JOIN})", "count", "", 2),
        (f"SELECT pts + staff {EBB}", "sum", "a.pts b.staff", 3),
        (f"SELECT MAX(n) FROM (SELECT SUM(crowd) n {JOIN} GROUP BY coast)", "sum", "b.crowd", 3),
        (f"SELECT ROUND(AVG(pts), 1) {JOIN} WHERE crowd > 9000", "mean", "a.pts", 2),
        (f"SELECT ROUND(1.0 * SUM(pts) / COUNT(*), 1) {JOIN} WHERE crowd > 9000", "mean", "a.pts", 4),
        (f"SELECT (pts + staff) / 2.0 {EBB}", "mean", "a.pts b.staff", 3),
        (f"SELECT ROUND(100.0 * (pts - staff) / staff) {EBB}", "ratio", "a.pts b.staff", 4),
        (f"SELECT ROUND(CAST(pts AS REAL) / NULLIF(staff, 0) * 100, 1) {EBB}", "ratio", "a.pts b.staff", 3),
        (f"SELECT pts * staff {EBB}", "other", "a.pts b.staff", 3),
        (f"SELECT MAX(pts, staff) {EBB}", "other", "a.pts b.staff", 2),
        (f"SELECT crowd / 1000.0 {EBB}", "other", "b.crowd", 2),
    ],
)
def test_a_result_is_seen_through_names_and_wrappers(sql, kind, columns, steps):
    shape = shape_of(sql, league())
    assert (shape.kind, " ".join(map(".".join, shape.columns)), shape.steps) == (kind, columns, steps)


@pytest.mark.parametrize(
    ("condition", "literals"),
    [
        ("crowd BETWEEN 5000 AND 9000.5 AND scored - conceded > -3", {5000, 9000.5, -3}),
        ("coast IN ('North', 'East') AND team <> 'Kelp' AND crowd IS NOT NULL", {"North", "East", "Kelp"}),
        ("LOWER(team) LIKE '%oss%' AND 1 = 1", {"oss"}),
        ("INSTR(team, 'oss') > 0 OR UPPER(coast) = UPPER('East')", {"oss", "East"}),
        ("(team, coast) = ('Ebb', 'East')", {"Ebb", "East"}),
        ("crowd > (SELECT 9000) AND CASE coast WHEN 'East' THEN 1 ELSE 0 END", {9000, "East"}),
        (f"team = {TOP}", set()),
    ],
)
def test_literals_are_what_cells_are_compared_with(condition, literals):
    assert set(shape_of(f"SELECT COUNT(*) {JOIN} WHERE {condition}", league()).literals) == literals


def test_an_unsound_query_has_no_shape():
    with pytest.raises(Rejected, match="text-as-number"):
        shape_of(f"SELECT pts {JOIN} WHERE crowd = '9100'", league())
