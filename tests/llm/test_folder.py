import gzip
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from standin.openai_runs import call, calls, good, item_of
from vqaforge.core.errors import Paused, VqaforgeError
from vqaforge.llm.batch.lines import outcome_of_line
from vqaforge.llm.batch.outputs import records_in


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "batch"


@pytest.fixture
def pause(run, folder):
    """Runs until it pauses, and gives the items that the folder then asks for."""

    def until_paused(some, **options):
        with pytest.raises(Paused, match=r"awaits its reply|await their replies"):
            (one := run(batch=folder, **options))(some)
        until_paused.told = "\n".join(one.told)
        found = (line for path in folder.glob("requests-*.jsonl") for line in path.read_bytes().splitlines())
        return sorted(item_of(json.loads(line)["body"]) for line in found)

    return until_paused


def answers(server, folder):
    [path] = folder.glob("requests-*.jsonl")
    return server.desk.run(path.read_bytes())[::-1]


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.mark.parametrize(
    "save",
    [
        lambda records: jsonl(records).encode(),
        lambda records: jsonl(records[::-1] * 2).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda records: jsonl(records).replace("\n", "\r").encode(),
        lambda records: b"".join(jsonl([one]).strip().encode("utf-8-sig") for one in records),
        lambda records: gzip.compress(jsonl(records).encode()),
        lambda records: json.dumps(records).encode(),
        lambda records: json.dumps(records, indent=2).encode(),
        lambda records: "\n".join(json.dumps(one, indent=2) for one in records).encode(),
    ],
)
def test_output_is_taken_in_however_it_was_saved(run, server, folder, pause, save):
    some = calls(3, parse=lambda reply: reply["options"][0])
    server.respond = lambda body: json.dumps(good(body) | {"options": ["Größe\u2028"] * 4}, ensure_ascii=False)
    assert pause(some) == [0, 1, 2] and not server.log
    (folder / "any name.txt").write_bytes(save(answers(server, folder)))
    assert (second := run(batch=folder))(some) == ["Größe\u2028"] * 3 and not second.told
    assert second.dispatcher.spent.calls == 3 and [path.name for path in folder.iterdir()] == ["any name.txt"]


def test_output_in_another_encoding_is_named_and_left(server, folder, pause):
    pause(calls(2))
    (folder / "out.jsonl").write_bytes(jsonl(answers(server, folder)).encode("utf-16"))
    assert pause(calls(2)) == [0, 1] and "out.jsonl, line 1: not UTF-8 text. Save it as UTF-8" in pause.told


def test_partial_output_leaves_the_rest_and_faults_are_reported(server, folder, pause):
    pause(calls(6))
    records = answers(server, folder)
    expired = records[3] | {"response": None, "error": {"code": "batch_expired", "message": "Too late."}}
    lines = [records[0], records[1] | {"custom_id": "theirs"}, {"note": 1}, expired, records[4], records[5]]
    (folder / "out.jsonl").write_text(jsonl(lines)[:-40])
    assert pause(calls(6)) == [1, 2, 3, 5]
    assert "out.jsonl: lines 3, 6 cannot be read" in pause.told and "1 of its lines answers" in pause.told
    assert "Too late." in pause.told


def test_an_error_line_fails_its_request_unless_another_line_answers(run, server, folder, pause):
    some, server.context = [call(0, "tide " * 99), call(1)], 90
    pause(some)
    (folder / "a.jsonl").write_text(jsonl(answers(server, folder)))
    server.context = None
    mended = jsonl(answers(server, folder))
    assert run(batch=folder)(some) == ["call-failed", 1]
    (folder / "b.jsonl").write_text(mended)
    assert run(batch=folder)(some) == [0, 1]


def test_a_bad_reply_brings_a_repair_and_a_strange_file_is_left_early(run, server, folder, pause):
    pause(calls(2))
    server.respond = lambda body: good(body) if item_of(body) else "Hm."
    server.answer_folder(folder)
    (folder / "notes.txt").write_text("A note.\n" * 9999)
    with pytest.raises(Paused, match="1 of them asks to mend"):
        (second := run(batch=folder))(calls(2))
    assert "and 95 more cannot be read" in second.told[0]


def test_replies_to_another_round_are_kept(run, server, folder, pause):
    pause(calls(2))
    server.answer_folder(folder)
    assert pause([call(7)]) == [7]
    shutil.rmtree(folder)
    assert run()(calls(2)) == [0, 1] and not server.log


def test_a_new_store_takes_output_saved_over_the_requests(run, server, store, folder, pause):
    pause(calls(2))
    [path] = folder.iterdir()
    path.write_text(jsonl(answers(server, folder)))
    shutil.rmtree(store)
    assert run(batch=folder)(calls(2)) == [0, 1] and path.exists()


def test_nonsense_in_the_folder_is_not_taken_in_twice(run, server, folder, pause):
    pause(calls(6))
    server.respond = lambda _: "Lorem."
    (folder / "a.jsonl").write_text(jsonl(answers(server, folder)))
    with pytest.raises(VqaforgeError, match="talks nonsense"):
        run(batch=folder)(calls(6))
    assert pause(calls(6)) == list(range(6)) and "6 of its replies were set aside" in pause.told
    server.respond = good
    server.answer_folder(folder)
    assert run(batch=folder)(calls(6)) == list(range(6))


def test_only_what_fits_the_budget_is_written_and_a_rerun_changes_nothing(folder, pause):
    assert pause(calls(20), budget=2) == [0, 1, 2, 3, 4]
    before = list(folder.iterdir())
    assert pause(calls(20), budget=2) == [0, 1, 2, 3, 4] and list(folder.iterdir()) == before


WORDS = st.sampled_from(["response", "body", "choices", "message", "content", "error", "usage", "status_code", "code"])
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
)


@given(JSON, st.binary(max_size=20), st.sampled_from([b"", b"\x1f\x8b", b"\xff\xfe", b"[\n", b"{\n"]))
def test_no_file_crashes_the_reader(tmp_path_factory, value, noise, start):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    records = [value, {"response": {"body": value}}, {"response": {"body": {"choices": [{"message": value}]}}}]
    path.write_bytes(start + jsonl(records).encode() + noise)
    for number, record in records_in(path):
        assert number >= 1 and type(outcome_of_line(record, "")).__name__ in ("Completion", "Fault", "NoneType")


def test_batch_outputs_of_different_forms_may_be_joined(tmp_path):
    a, b, c, d = (json.dumps({"custom_id": name}) for name in "abcd")
    (joined := tmp_path / "output.jsonl").write_text(f"{a}\n[{b},{c}]\n,{d}\n")
    assert [record["custom_id"] for _, record in records_in(joined)] == list("abcd")
