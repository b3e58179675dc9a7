"""What a capable model writes for a sound question is proved."""

import gzip
import json
from collections import Counter
from itertools import combinations, islice

import pytest
from proof.league import changed, games, league, people, ports, seasons
from proof.test_prover import check

from helpers import article
from helpers import sources as sources_in
from vqaforge import Rejected, prove
from vqaforge.proof.prover import replay

JOIN = "FROM a JOIN b ON a.club = b.team"
TOP = "(SELECT team FROM b ORDER BY crowd DESC LIMIT 1)"
PTS, STAFF = "(SELECT pts FROM a WHERE club = 'Askerud')", "(SELECT staff FROM b WHERE team = 'Ebb')"
ON_LEAGUE = [
    (f"SELECT a.pts {JOIN} ORDER BY b.crowd DESC LIMIT 1;", 55),
    ("SELECT t.pts FROM a AS t INNER JOIN b g ON g.team = t.club ORDER BY g.crowd ASC LIMIT 1 -- fewest", 41),
    ('SELECT "pts" FROM "a" WHERE "club" = (SELECT "team" FROM "b" ORDER BY "crowd" DESC LIMIT 1); -- done', 55),
    ("SELECT b.pts FROM a AS b JOIN b AS a ON a.team = b.club ORDER BY a.crowd DESC LIMIT 1", 55),
    (f"SELECT pts {JOIN} WHERE crowd = (SELECT MAX(crowd) FROM b)", 55),
    ("SELECT pts FROM a WHERE club IN (SELECT team FROM b WHERE price = (SELECT MIN(price) FROM b))", 41),
    (f"WITH m AS (SELECT MAX(crowd) AS top FROM b) SELECT coast {JOIN} JOIN m ON b.crowd = m.top", "East"),
    (f"WITH t AS {TOP}, r AS (SELECT * FROM a, t WHERE club = team) SELECT scored - conceded FROM r", -3),
    (f"WITH t(name) AS {TOP} SELECT pts FROM a WHERE club IN (SELECT name FROM t)", 55),
    (f"SELECT pts FROM a WHERE club = (WITH t AS (SELECT * FROM b) {TOP[1:].replace('FROM b', 'FROM t')}", 55),
    ("SELECT pts FROM a JOIN (SELECT * FROM b ORDER BY 2 DESC LIMIT 1) t ON t.team = club", 55),
    ("SELECT (SELECT pts FROM a WHERE a.club = b.team) FROM b ORDER BY crowd DESC LIMIT 1", 55),
    ("SELECT club FROM a ORDER BY (SELECT staff FROM b WHERE team = club) - pts DESC LIMIT 1", "Moss"),
    (f"SELECT club FROM (SELECT club, pts - staff AS gap {JOIN} ORDER BY ABS(gap) DESC LIMIT 1)", "Moss"),
    (f"SELECT club {JOIN} WHERE crowd BETWEEN 5000 AND 9000 ORDER BY pts DESC LIMIT 1", "Ebb"),
    (f"SELECT club {JOIN} ORDER BY 1.0 * crowd / pts DESC LIMIT 1 OFFSET 1", "Askerud"),
    (f"SELECT team {JOIN} WHERE coast IN ('North', 'East') ORDER BY price LIMIT 1", "Askerud"),
    (f"SELECT price {JOIN} ORDER BY scored - conceded DESC LIMIT 1", 16.5),
    (f"SELECT opened {JOIN} ORDER BY pts DESC LIMIT 1", "1972-05-14"),
    (f"SELECT pts {JOIN} ORDER BY opened LIMIT 1", 61),
    (f"SELECT MAX(pts) {JOIN} WHERE CAST(SUBSTR(opened, 1, 4) AS INTEGER) > 1975", 63),
    (f"SELECT COUNT(*) {JOIN} WHERE pts > 50 AND crowd > 8000", 4),
    (f"SELECT COUNT(*) {JOIN} WHERE pts > staff", 8),
    (f"SELECT COUNT(*) {JOIN} WHERE coast = 'North' AND crowd > 8000", 2),
    (f"SELECT COUNT(DISTINCT coast) {JOIN} WHERE crowd >= 8800", 3),
    (f"SELECT COUNT(*) FILTER (WHERE pts > 50 AND price < 17) {JOIN}", 5),
    (f"SELECT SUM(CASE WHEN pts > 50 AND crowd > 8000 THEN 1 ELSE 0 END) {JOIN}", 4),
    (f"SELECT SUM(IIF(crowd > 10000, pts, 0)) {JOIN}", 157),
    (f"SELECT CASE WHEN scored > conceded THEN scored ELSE conceded END FROM a WHERE club = {TOP}", 44),
    (f"SELECT COUNT(*) + 1 FROM a WHERE pts > (SELECT pts FROM a WHERE club = {TOP})", 6),
    (f"SELECT COUNT(*) FROM a WHERE pts > {STAFF}", 9),
    ("SELECT COUNT(*) FROM a WHERE pts > 50 AND EXISTS (SELECT 1 FROM b WHERE team = club AND crowd < 8000)", 3),
    (f"SELECT SUM(pts) {JOIN} WHERE crowd > (SELECT AVG(crowd) FROM b)", 323),
    ("SELECT SUM(pts) FROM a WHERE club IN (SELECT team FROM b ORDER BY crowd DESC LIMIT 3)", 157),
    (f"SELECT ROUND(AVG(price), 2) {JOIN} WHERE coast = 'North'", 16.17),
    (f"SELECT MAX(crowd) - MIN(crowd) {JOIN} WHERE pts >= 60", 6000),
    (f"SELECT coast {JOIN} GROUP BY coast ORDER BY SUM(crowd) DESC LIMIT 1", "North"),
    (f"SELECT coast {JOIN} GROUP BY 1 ORDER BY AVG(crowd) DESC LIMIT 1", "East"),
    (f"SELECT SUM(crowd) AS total {JOIN} GROUP BY coast ORDER BY total DESC LIMIT 1", 27500),
    (f"SELECT ABS({PTS} - {STAFF})", 12),
    (f"SELECT {PTS} + {STAFF}", 98),
    (f"SELECT ROUND(100.0 * {STAFF} / {PTS})", 78),
    (f"SELECT ROUND(CAST({PTS} AS REAL) / {STAFF}, 2)", 1.28),
    (f"SELECT ROUND(100.0 * (pts - staff) / staff, 0) {JOIN} WHERE club = 'Ebb'", 53),
    (f"SELECT ROUND(1.0 * crowd / pts, 1) {JOIN} WHERE club = 'Tarn'", 149.2),
    (f"SELECT ROUND(100.0 * crowd / seats, 1) {JOIN} ORDER BY pts DESC LIMIT 1", 47.7),
    (f"SELECT ROUND(100.0 * pts / crowd, 2) {JOIN} WHERE club = 'Orla'", 2.26),
    (f"SELECT ROUND(price * pts, 1) {JOIN} WHERE club LIKE '%orla%'", 1050.0),
    (f"WITH t AS (SELECT SUM(crowd) n FROM b) SELECT ROUND(100.0 * SUM(crowd) / n, 1) {JOIN}, t WHERE pts > 60", 30.8),
    ("SELECT ABS(a.pts - b.staff) FROM a, b WHERE a.club = 'Tarn' AND b.team = 'Ebb'", 18),
    ("SELECT (SELECT MAX(pts) FROM a) - (SELECT MIN(staff) FROM b)", 41),
]
PORT = "port = 'Velmo' AND year = 2022"
ON_OTHERS = [
    (
        games(),
        "SELECT MIN(pts) FROM a WHERE club IN (SELECT host FROM b GROUP BY host HAVING SUM(gate) > 9000)",
        39,
    ),
    (games(), "SELECT pts FROM a JOIN b ON club = host GROUP BY club ORDER BY SUM(gate) DESC LIMIT 1", 61),
    (games(), "SELECT SUM(gate) FROM b JOIN a ON club = host WHERE pts = (SELECT MAX(pts) FROM a)", 9130),
    (games(), "SELECT COUNT(*) FROM b JOIN a ON club = host WHERE coast = 'North' AND goals >= 3", 6),
    (seasons(), "SELECT ships FROM a JOIN b USING (port, year) ORDER BY tonnes DESC LIMIT 1", 198),
    (seasons(), "SELECT ships FROM a WHERE (port, year) = (SELECT port, year FROM b ORDER BY tonnes LIMIT 1)", 120),
    (seasons(), f"SELECT (SELECT tonnes FROM b WHERE {PORT}) - (SELECT ships FROM a WHERE {PORT})", 1267),
    (seasons(), "SELECT SUM(tonnes - ships) FROM a NATURAL JOIN b WHERE year = (SELECT MAX(year) FROM b)", 5273),
    (people(), "SELECT caps FROM a JOIN b ON a.given = b.given AND a.family = b.family ORDER BY fee LIMIT 1", 41),
    (ports(), "SELECT ships - berths FROM a JOIN b USING (port) WHERE port = 'Port 311'", 305),
    (ports(), "SELECT ships FROM a WHERE port = (SELECT port FROM b WHERE berths = 20 AND port <> 'Port 0')", 478),
    (changed("crowd", Moss=None), f"SELECT pts {JOIN} WHERE crowd IS NOT NULL ORDER BY crowd LIMIT 1", 41),
]


@pytest.mark.parametrize(
    ("sources", "sql", "key"), [*((league(), *case) for case in ON_LEAGUE), *ON_OTHERS], ids=lambda one: str(one)[:60]
)
def test_an_ordinary_query_is_proved(sources, sql, key):
    proved = prove(sql, sources, strict=True)
    assert proved.proof.values["ABCD".index(proved.answer)] == key
    check(sql, sources, proved)


ON_ANY = [
    "SELECT a.{x} FROM a JOIN b ON a.{k} = b.{j} WHERE b.{y} = (SELECT MAX({y}) FROM b)",
    "WITH t AS (SELECT {j} AS n FROM b ORDER BY {y} DESC LIMIT 1) SELECT a.{x} FROM a JOIN t ON a.{k} = t.n",
    "SELECT ROUND(SUM({x}), 2) FROM a WHERE {k} IN (SELECT {j} FROM b WHERE {y} > (SELECT AVG({y}) FROM b))",
]


def measures(source):
    return [one for one in source.quantities if one.column.role == "measure"]


def real_pairs(corpus):
    """From each article, two tables about the same entities."""
    with gzip.open(corpus / "enwiki-sample.ndjson.gz") as lines:
        for line in lines:
            tables = list(sources_in(article(json.loads(line)["article_body"]["html"])).values())[:8]
            for a, b in combinations([one for one in tables if one.size >= 6 and one.key and measures(one)], 2):
                if len(set(a.key.counts) & set(b.key.counts)) >= 6:
                    yield a, b
                    break


@pytest.mark.heavy
def test_on_real_tables_only_the_data_stands_in_the_way(corpus):
    outcomes = Counter()
    for a, b in islice(real_pairs(corpus), 12):
        fields = {"k": a.key, "x": measures(a)[0], "j": b.key, "y": measures(b)[-1]}
        sources = {"a": a.plain_data, "b": b.plain_data}
        for template in ON_ANY:
            try:
                proved = prove(template.format(**{n: f'"{f.id}"' for n, f in fields.items()}), sources, strict=True)
                replay(proved.proof, proved.answer, sources)
                outcomes["proved"] += 1
            except Rejected as rejected:
                outcomes[rejected.reason] += 1
    assert outcomes["proved"] > 3 * outcomes["no-witness"]
    of_the_data = {"fact-in-both", "tie", "empty-result", "not-one-value", "no-witness", "one-source-settles"}
    assert set(outcomes) <= {"proved", *of_the_data}
