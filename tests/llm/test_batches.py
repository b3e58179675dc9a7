import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from standin.openai_api import Refusal
from standin.openai_runs import bill, call, calls, good, item_of, without_addresses
from vqaforge.core.errors import Paused, VqaforgeError
from vqaforge.llm.batch import lines

pytestmark = pytest.mark.heavy


def sizes(server):
    return [batch["request_counts"]["total"] for batch in server.desk.batches.values()]


def send_and_leave(run, server, some, **options):
    server.desk.hold = True
    with pytest.raises(Paused, match="out with the Batch API"):
        run(batch="", batch_wait=0, **options)(some)


def test_batches_are_split_by_model_and_size_and_cost_half(run, server, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINES", 4)
    assert (first := run(batch=""))(calls(9)) == list(range(9)) and sizes(server) == [4, 4, 1]
    assert first.dispatcher.spent.usd == pytest.approx(bill(server, 0.5)) and sum(first.advanced) == 9
    monkeypatch.setattr(lines, "MAX_BYTES", 1900)
    some = [call(n, role="judge" if n == 11 else "writer") for n in range(10, 15)]
    assert run(batch="", judge={"name": "heron"})(some) == [10, 11, 12, 13, 14]
    assert sorted(sizes(server)[3:]) == [1, 2, 2] and not server.overlaps


@pytest.mark.parametrize("batch", ["", None, "folder"])
def test_what_is_out_is_not_paid_for_again_in_any_mode(run, server, tmp_path, batch):
    send_and_leave(run, server, calls(4))
    with pytest.raises(Paused, match="batch_1"):
        run(batch=batch and tmp_path / batch, batch_wait=0.03)(calls(4))
    server.desk.hold = False
    assert run(batch=batch and tmp_path / batch)(calls(4)) == [0, 1, 2, 3]
    assert len(server.calls) == 4 and sizes(server) == [4]


def test_batches_that_are_out_count_against_the_budget(run, server):
    send_and_leave(run, server, calls(20), budget=2)
    assert sizes(server) == [5]
    send_and_leave(run, server, calls(20), budget=2)
    with pytest.raises(Paused, match="batches that are still out"):
        run(budget=2)([call(77)])
    assert sizes(server) == [5] and not server.calls
    server.desk.hold = False
    assert run(budget=2, batch="")(calls(20)) == list(range(20)) and bill(server, 0.5) <= 2


@pytest.mark.parametrize("ending", ["expired", "cancelled"])
@pytest.mark.parametrize("batch", ["", None])
def test_the_rest_of_an_unfinished_batch_is_sent_again(run, server, ending, batch):
    send_and_leave(run, server, calls(6))
    server.desk.hold, server.desk.endings = False, [ending]
    assert run(batch=batch)(calls(6)) == list(range(6)) and len(server.calls) == 6


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
def test_a_batch_that_fails_or_is_cancelled_ends_the_run(run, server, ending):
    server.desk.endings = [ending]
    with pytest.raises(VqaforgeError, match=f"batch_1.* {ending}"):
        run(batch="")(calls(6))
    assert run(batch="")(calls(6)) == list(range(6)) and len(server.calls) == 6


def test_a_full_queue_gets_smaller_batches(run, server):
    server.desk.max_queued = 3
    assert run(batch="")(calls(10)) == list(range(10)) and sizes(server) == [10, 5, 2, 2, 2, 2, 2]


def test_the_error_file_fails_single_requests_and_changes_the_dialect(run, server):
    def respond(body):
        if item_of(body) < 30:
            raise Refusal(500 if item_of(body) else 400, "Not this one.")
        return good(body)

    server.respond, server.forms = respond, ("json_object",)
    assert run(batch="")(calls(70)) == ["call-failed"] * 30 + list(range(30, 70))
    assert sizes(server) == [70, 70, 29, 29]
    assert run(batch="")(calls(31)) == ["call-failed"] * 30 + [30]
    with pytest.raises(VqaforgeError, match="9 of the last 9 calls failed"):
        run(batch="")(calls(9, max_tokens=99))


def test_runs_that_never_wait_get_past_requests_that_always_fail(run, server, monkeypatch):
    def respond(body):
        if item_of(body) % 10:
            raise Refusal(400 if item_of(body) < 10 else 500, "Not this one.")
        return good(body)

    server.respond, results = respond, None
    for _ in range(5):
        with suppress(Paused):
            results = (one := run(batch="", batch_wait=0))(calls(2)) + one([call(10), call(11)])
    assert results == [0, "call-failed", 10, "call-failed"]
    server.respond = good
    assert run()(calls(2)) == [0, 1]
    monkeypatch.setattr("vqaforge.llm.batch.state.ATTEMPTS_KEPT_SECONDS", 0)
    assert run(batch="")([call(11)]) == [11]


def test_a_record_of_format_1_is_read(run, server, store):
    with without_addresses():
        send_and_leave(run, server, calls(1))
    (store / "batches.sqlite").unlink()
    with closing(sqlite3.connect(store / "batches.sqlite")) as connection:
        connection.executescript(Path(__file__).with_name("batches-1.sql").read_text().replace("ADDRESS", server.url))
    server.desk.hold = False
    assert run()(calls(1)) == [0] and not server.overlaps


def test_a_batch_is_judged_whole(run, server):
    server.respond = lambda body: "Hm." if item_of(body) >= 40 else good(body)
    assert run(batch="")(calls(70)) == [*range(40), *["bad-reply"] * 30]
    with pytest.raises(VqaforgeError, match="talks nonsense: 50 of its last 50"):
        run(batch="")([call(n) for n in range(100, 150)])
    server.respond = good
    assert run(batch="")([call(120)]) == [120]


def test_a_server_without_batches_or_the_model_says_so(run, server):
    server.batch_api = False
    with pytest.raises(VqaforgeError, match="has no batch API"):
        run(batch="")(calls(2))
    assert [path for _, path, _ in server.log] == ["/v1/files"]
    server.batch_api, server.models = True, ()
    with pytest.raises(VqaforgeError, match="does not offer that model"):
        run(batch="")(calls(2))


@pytest.mark.parametrize("fault", ["500", "429", "drop", "lose", "tear"])
@pytest.mark.parametrize("on", ["POST /v1/files", "POST /v1/batches", "GET /v1/batches/", "GET /v1/files/"])
def test_a_fault_at_any_step_makes_no_second_batch(run, server, fault, on):
    server.fail(fault, on=on)
    assert run(batch="")(calls(2)) == [0, 1] and sizes(server) == [2]


def test_a_batch_that_the_server_has_lost_is_reported_once(run, server):
    send_and_leave(run, server, calls(2))
    server.desk.batches.clear()
    with pytest.raises(VqaforgeError, match="no longer knows the batch batch_1"):
        run()(calls(2))
    assert run()(calls(2)) == [0, 1]


def test_a_newer_or_damaged_record_is_an_error(run, store):
    run(batch="")(calls(1))
    with closing(sqlite3.connect(store / "batches.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(VqaforgeError, match="Upgrade"):
        run()(calls(2))
    (store / "batches.sqlite").write_text("not a database, by a long way")
    with pytest.raises(VqaforgeError, match="cannot be used"):
        run()(calls(2))
