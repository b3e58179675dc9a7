"""A model's unsound queries are refused, each with what to change."""

import pytest
from proof.league import changed, games, league

from vqaforge import Rejected, prove

JOIN = "FROM a JOIN b ON a.club = b.team"
TOP = "(SELECT team FROM b ORDER BY crowd DESC LIMIT 1)"
BRIDGE = f"SELECT pts FROM a WHERE club = {TOP}"
TARN = "FROM a WHERE club = 'Tarn'"
AT_MAX = "crowd = (SELECT MAX(crowd) FROM b)"
LARGER = f"SELECT CASE WHEN pts > staff THEN scored ELSE conceded END {JOIN} WHERE club = 'Tarn'"
PLAIN, TIED, BLANK = league(), changed("crowd", Tarn=14200), changed("crowd", Moss=None)
REFUSED = [
    # A source that is touched only for show.
    (PLAIN, f"SELECT pts + 0 * (SELECT MAX(crowd) FROM b) {TARN}", "one-source-settles", "always 0"),
    (PLAIN, f"SELECT pts + (SELECT MAX(crowd) - MAX(crowd) FROM b) {TARN}", "one-source-settles", "edit to b"),
    (PLAIN, f"SELECT pts {TARN} AND EXISTS (SELECT 1 FROM b WHERE crowd > 14000)", "one-source-settles", "edit to b"),
    (PLAIN, f"SELECT pts {TARN} AND EXISTS (SELECT 1 FROM b)", "one-source-settles", "nothing of b"),
    (PLAIN, f"SELECT pts {JOIN} WHERE club = 'Tarn' AND crowd > 9000", "one-source-settles", "edit to b"),
    (PLAIN, f"WITH t AS {TOP} SELECT pts {TARN}", "one-source-settles", "nothing of b"),
    (PLAIN, "SELECT MAX(a.pts) - MIN(b.scored) FROM a, a AS b", "one-source-settles", "nothing of b"),
    (PLAIN, "SELECT MAX(a.pts) - MIN(b.pts) FROM a, (SELECT * FROM a) b", "one-source-settles", "nothing of b"),
    (PLAIN, f"WITH b AS (SELECT club team, scored crowd FROM a) {BRIDGE}", "forbidden-sql", "hides the source"),
    (PLAIN, f"WITH A AS (SELECT * FROM main.a) {BRIDGE}", "forbidden-sql", "source's name"),
    (PLAIN, "SELECT COUNT(*) FROM a WHERE pts > 50 AND (SELECT MAX(crowd) FROM b) > 14000", "no-witness", "b hardly"),
    # Constants in place of data.
    (PLAIN, f"SELECT 55 FROM a WHERE club = {TOP}", "constant", "from the sources"),
    (PLAIN, f"SELECT CASE club WHEN 'Tarn' THEN 61 ELSE 55 END FROM a WHERE club = {TOP}", "constant", "61"),
    (PLAIN, f"SELECT IIF(pts > staff, 'yes', 'no') {JOIN} WHERE club = 'Ebb'", "constant", "'yes'"),
    (PLAIN, f"SELECT SUM(CASE WHEN crowd > 9000 THEN 7 ELSE pts END) {JOIN}", "constant", "constant 7"),
    (PLAIN, f"SELECT pts + (SELECT MAX(staff) FROM b) - 65 {TARN}", "constant", "constant 65"),
    (PLAIN, f"WITH k(n) AS (SELECT 65) SELECT pts + staff - n {JOIN}, k WHERE club = 'Ebb'", "constant", "constant 65"),
    (PLAIN, f"SELECT n {JOIN} JOIN (SELECT 'Ebb' k, 3 n UNION SELECT 'Tarn', 4) ON k = club", "constant", "result"),
    (PLAIN, f"WITH k(c, n) AS (VALUES ('Ebb', 3)) SELECT n {JOIN} JOIN k ON c = club", "forbidden-sql", "VALUES"),
    (PLAIN, f"SELECT coast || ' coast' FROM a WHERE club = {TOP}", "constant", "' coast'"),
    # Blanks.
    (BLANK, f"SELECT MIN(IIF(crowd IS NULL, 0, crowd)) {JOIN} WHERE pts < 50", "constant", "constant 0"),
    (PLAIN, f"SELECT ROUND(AVG(CASE WHEN pts > 50 THEN crowd ELSE 0 END)) {JOIN}", "constant", "leave out the ELSE"),
    (BLANK, f"SELECT SUM(CASE WHEN crowd > pts * 100 THEN 0 ELSE 1 END) {JOIN}", "missing-value", "ELSE 1"),
    (changed("staff", Tarn=None), LARGER, "missing-value", "no ELSE"),
    (BLANK, f"SELECT pts {JOIN} ORDER BY crowd DESC LIMIT 1", "missing-value", "crowd IS NOT NULL"),
    (BLANK, f"SELECT MAX(crowd) {JOIN} WHERE pts < 50", "missing-value", "crowd IS NOT NULL"),
    (BLANK, f"SELECT pts {JOIN} ORDER BY crowd LIMIT 1", "null-wins", "crowd IS NOT NULL"),
    (PLAIN, f"SELECT COALESCE(pts, 0) FROM a WHERE club = {TOP}", "forbidden-sql", "Use only ABS"),
    # Ties.
    (changed("staff", Tarn=61), LARGER, "tie", "pts > staff are level"),
    (TIED, f"SELECT SUM(pts) {JOIN} WHERE {AT_MAX}", "tie", "share the MAX"),
    (TIED, f"SELECT MAX(pts) FROM a WHERE club IN (SELECT team FROM b WHERE {AT_MAX})", "tie", "share the MAX"),
    (TIED, f"SELECT pts {JOIN} WHERE {AT_MAX} ORDER BY pts LIMIT 1", "tie", "share the MAX"),
    (TIED, f"WITH m AS (SELECT MAX(crowd) n FROM b) SELECT MIN(pts) {JOIN} JOIN m ON crowd = n", "tie", "share the"),
    (TIED, f"SELECT pts FROM a WHERE club = (SELECT team FROM b WHERE {AT_MAX})", "tie", "matches several"),
    (TIED, BRIDGE, "tie", "crowd = 14200"),
    (PLAIN, f"SELECT pts FROM a WHERE club = (SELECT 'Ebb' UNION SELECT * FROM {TOP})", "tie", "matches several"),
    (PLAIN, f"SELECT coast {JOIN} GROUP BY coast ORDER BY crowd DESC LIMIT 1", "tie", "neither grouped"),
    (PLAIN, f"SELECT pts {JOIN} GROUP BY coast ORDER BY SUM(crowd) DESC LIMIT 1", "tie", "neither grouped"),
    (games(), "SELECT (SELECT gate FROM b WHERE host = club) FROM a ORDER BY pts DESC LIMIT 1", "tie", "several"),
    # Text and numbers.
    (PLAIN, f"SELECT COUNT(*) {JOIN} WHERE pts > 50 AND crowd < '9000'", "text-as-number", "do not quote numbers"),
    (PLAIN, f"SELECT COUNT(*) {JOIN} WHERE best > 3 AND crowd < 9000", "text-as-number", "best is text"),
    (PLAIN, f"SELECT COUNT(*) {JOIN} WHERE pts > 50 AND SUBSTR(opened, 1, 4) > 1975", "text-as-number", "is text"),
    (PLAIN, f"SELECT crowd {JOIN} ORDER BY best DESC LIMIT 1", "text-as-number", "sorts by its letters"),
    (PLAIN, f"SELECT MAX(best) {JOIN} WHERE crowd < 9000", "text-as-number", "sorts by its letters"),
    (PLAIN, f"SELECT crowd {JOIN} ORDER BY CAST(best AS INTEGER) DESC LIMIT 1", "text-as-number", "first digits"),
    (PLAIN, f"SELECT SUM(best) {JOIN} WHERE crowd > 9000", "text-as-number", "first digits"),
    (PLAIN, f"SELECT best + staff {JOIN} WHERE club = 'Ebb'", "text-as-number", "first digits"),
    (PLAIN, f"SELECT SUM(crowd) {JOIN} WHERE coast IN ('North', 'Esat')", "no-such-cell", "nearest: East"),
    (PLAIN, f'SELECT SUM(crowd) {JOIN} WHERE coast = "North"', "unknown-identifier", "single quotes"),
    # Joins.
    (games(), "SELECT SUM(pts) FROM a JOIN b ON club = host WHERE gate > 4000", "repeated-rows", "IN (SELECT"),
    (
        games(),
        "WITH j AS (SELECT pts n, gate FROM a, b WHERE club = host) SELECT ROUND(AVG(n), 1) FROM j WHERE gate > 4000",
        "repeated-rows",
        "AVG(n)",
    ),
    (PLAIN, "SELECT SUM(pts) FROM a, b WHERE crowd > 9000", "repeated-rows", "SUM(pts)"),
    (changed("club", Askerud="Asker"), f"SELECT pts {JOIN} ORDER BY crowd DESC LIMIT 1", "unmatched-row", "in both"),
    (changed("club", Askerud="Asker"), BRIDGE, "empty-result", "in each source"),
    # Sound questions for which no witness can exist.
    (PLAIN, f"SELECT ROUND(100.0 * staff / pts, 2) {JOIN} WHERE club = 'Ebb'", "no-witness", "more coarsely"),
    (
        games(),
        "SELECT pts FROM a WHERE club = (SELECT host FROM b GROUP BY host ORDER BY COUNT(*) DESC LIMIT 1)",
        "one-source-settles",
        "how often",
    ),
]


@pytest.mark.parametrize(("sources", "sql", "reason", "hint"), REFUSED, ids=lambda one: str(one)[:60])
def test_a_slip_is_refused_with_a_hint(sources, sql, reason, hint):
    with pytest.raises(Rejected) as caught:
        prove(sql, sources, strict=True)
    assert caught.value.reason == reason
    assert hint in caught.value.detail


def test_only_a_strict_proof_doubts_what_may_be_meant():
    sql = "SELECT SUM(pts) FROM a JOIN b ON club = host WHERE gate > 4000"
    assert len(prove(sql, games()).proof.witnesses) == 6


def test_a_pick_among_those_in_both_is_allowed_when_it_says_so():
    sql = f"SELECT pts {JOIN} WHERE team IN (SELECT club FROM a) ORDER BY crowd DESC LIMIT 1"
    proved = prove(sql, changed("club", Askerud="Asker"), strict=True)
    assert proved.proof.values["ABCD".index(proved.answer)] == 44
