"""Whatever its text, a query only reads its sources, and ends soon with a proof or a rejection."""

import subprocess
import sys
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from proof.league import changed, league, ports
from proof.test_model_queries import ON_LEAGUE
from sqlglot import tokenize

from vqaforge import Rejected, prove
from vqaforge.proof import sandbox
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.shape import shape_of

BRIDGE = "SELECT pts FROM a WHERE club = (SELECT team FROM b ORDER BY crowd DESC LIMIT 1)"
MANY = "a, b, a a2, b b2, a a3"  # a quarter of a million rows


def chain(first, step, times, last):
    steps = (f"t{n + 1} AS ({step.replace('#', f't{n}')})" for n in range(times))
    return f"WITH t0 AS ({first}), {', '.join(steps)} {last.replace('#', f't{times}')}"


def long_text(doublings, last):
    return chain(f"SELECT '{'x' * 120}' s", "SELECT s || s s FROM # GROUP BY 1", doublings, last)


@pytest.mark.parametrize(
    "sql",
    [
        "ATTACH '{new}' AS c",
        "ATTACH '{old}' AS c; SELECT * FROM c.t",
        "VACUUM INTO '{new}'",
        "SELECT writefile('{new}', club) FROM a",
        "SELECT readfile('{old}')",
        "SELECT load_extension('{old}')",
        "SELECT file FROM pragma_database_list",
        "SELECT COUNT(*) FROM dbstat",
        "SELECT COUNT(*) FROM json_each('[1]')",
        "SELECT sql FROM sqlite_schema",
        "PRAGMA temp_store_directory = '{folder}'",
        "WITH t AS (SELECT 1) DELETE FROM a RETURNING pts",
        "UPDATE a SET pts = 0",
        "CREATE TABLE c AS SELECT * FROM a",
        "SELECT 1; DROP TABLE a",
    ],
)
def test_a_query_touches_no_file_and_changes_no_source(sql, tmp_path):
    (old := tmp_path / "old.db").write_bytes(b"")
    sql = sql.format(new=tmp_path / "new.db", old=old, folder=tmp_path)
    with pytest.raises(Rejected):
        prove(sql, league())
    with closing(Sandbox(league())) as box:  # even if the parser let it by
        with pytest.raises(Rejected):
            box.rows(sql)
        assert box.value(BRIDGE) == 55
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [("old.db", 0)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1 FROM a " + "JOIN b " * 60,
        "SELECT " + "DATE(" * 30 + "1" + ")" * 30,
        "SELECT " + "STRUCT(" * 30 + "1" + ")" * 30,
        "SELECT " + "1 + " * 900 + "pts FROM a",
        "SELECT " + "NOT " * 900 + "pts FROM a",
        "SELECT 1 FROM " + ", ".join(f"a t{n}" for n in range(150)),
        chain("SELECT pts x FROM a", "SELECT p.x FROM # p, # q", 40, "SELECT x FROM #"),
        chain("SELECT pts x FROM a", "SELECT x + x + x + x x FROM #", 15, "SELECT x FROM #"),
        "SELECT x FROM " + "(SELECT x + x + x + x + x + x AS x FROM " * 10 + "(SELECT pts x FROM a)" + ")" * 10,
        "WITH t0(x) AS (SELECT pts FROM a), "
        + ", ".join(f"t{n + 1}(x) AS (SELECT x + x + x + x FROM t{n})" for n in reversed(range(15)))
        + " SELECT x FROM t15",
    ],
    ids=lambda sql: sql[:40],
)
def test_a_query_that_multiplies_in_the_parser_or_planner_never_runs(sql):
    with pytest.raises(Rejected, match="bad-sql: the query is too large"):
        prove(sql, league())


GREEDY = [
    long_text(doublings, last)
    for doublings in (2, 3, 5, 7)
    for last in (
        f"SELECT s || a.pts k FROM #, {MANY} ORDER BY b.crowd",
        f"SELECT COUNT(DISTINCT a.pts || b.crowd || a2.pts || b2.crowd || a3.pts || s) FROM #, {MANY}",
        f", big AS MATERIALIZED (SELECT s FROM #, {MANY}) SELECT MAX(s) FROM big",
    )
]


@pytest.mark.skipif(sys.platform != "linux", reason="reads a Linux process's peak memory")
def test_long_text_in_many_rows_takes_little_memory():
    script = f"""
import re, pathlib
from vqaforge import Data, Rejected, prove
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
before = peak()
for sql in {GREEDY!r}:
    try:
        prove(sql, {league()!r})
    except Rejected as rejected:
        print(rejected.reason)
print((peak() - before) // 1024)
"""
    *reasons, megabytes = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert reasons == ["step-limit"] * len(GREEDY)
    assert int(megabytes) < 200


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        (long_text(5, "SELECT s LIKE '%' || s || 'y' FROM #"), "pattern too complex"),
        (long_text(5, "SELECT TRIM(s, s) FROM #"), "give TRIM a few characters"),
        (long_text(8, "SELECT LENGTH(s) FROM #"), "over 16,000 bytes"),
    ],
)
def test_no_single_step_is_long(sql, reason):
    with pytest.raises(Rejected, match=reason):
        prove(sql, league())


def test_slow_steps_end_when_the_time_is_spent(monkeypatch):
    monkeypatch.setattr(sandbox, "_MAX_SECONDS", 0)
    with pytest.raises(Rejected, match="step-limit"):
        prove(BRIDGE, league())


def test_the_search_for_witnesses_has_one_budget(monkeypatch):
    boxes, close = [], Sandbox.close
    monkeypatch.setattr(Sandbox, "close", lambda box: (boxes.append(box), close(box)))
    with suppress(Rejected):
        prove("SELECT COUNT(*) FROM a, b WHERE ships > berths + 100", ports(200), strict=True)
    assert sandbox.MAX_TOTAL_STEPS / 10 < boxes[0].steps < 1.1 * sandbox.MAX_TOTAL_STEPS


def test_long_cells_can_still_be_read_and_swapped():
    sources = changed("coast", Askerud="East " * 600, Tarn="North " * 900)
    proved = prove(BRIDGE.replace("pts", "coast"), sources, strict=True)
    assert proved.proof.values["ABCD".index(proved.answer)] == "East " * 600


WORDS = sorted({sql[token.start : token.end + 1] for sql, _ in ON_LEAGUE for token in tokenize(sql, "sqlite")})
WORDS += [
    "NULL",
    "UNION",
    "ALL",
    "NOT",
    "HAVING",
    "||",
    "%",
    "x'ff'",
    "0x10",
    "1e999",
    "?",
    "[pts]",
    "''",
    "()",
    "TRUE",
]


def ends_cleanly(sql, run):
    try:
        run(sql, league())
    except Rejected as rejected:
        assert 0 < len(rejected.detail.encode()) < 600


@settings(max_examples=150)
@given(st.text(st.characters()) | st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join))
def test_any_text_is_answered_or_rejected(text):
    ends_cleanly(text, prove)
    ends_cleanly(f"SELECT {text} FROM a, b", shape_of)


@settings(max_examples=400)
@given(st.sampled_from([sql for sql, _ in ON_LEAGUE]), st.data())
def test_a_garbled_query_is_answered_or_rejected(sql, data):
    words = [sql[token.start : token.end + 1] for token in tokenize(sql, "sqlite")]
    at = data.draw(st.integers(0, len(words) - 1))
    words[at : at + data.draw(st.integers(0, 2))] = data.draw(st.lists(st.sampled_from(WORDS), max_size=2))
    ends_cleanly(" ".join(words), shape_of)
