"""Servers that silently drop part of a prompt, and honest ones that might be taken for them."""

import json
from contextlib import nullcontext, suppress

import pytest

from standin.openai_api import Said
from standin.openai_runs import bill, call, good, png, without_addresses
from vqaforge.core.errors import Paused
from vqaforge.llm.call import Picture
from vqaforge.llm.replies import Reply, ReplyStore
from vqaforge.store.opening import open_store

CHART = Picture(png(800, 600))
TABLE = "<tr><td>Otter</td><td>12</td></tr>"
LOST_TABLE = call(0, TABLE * 300, CHART, "Which is larger?")
LOST_CHART = call(0, CHART, CHART, CHART, "Which is larger?")  # only the first does not fit


@pytest.fixture
def server(server):
    server.context, server.truncates = 2048, True
    return server


def stored(store):
    return list(store.glob("replies/??/*.json"))


def answered(run, server, some, folder, **settings):
    """The results of a folder of batches."""
    with suppress(Paused):
        run(batch=folder, **settings)(some)
    server.answer_folder(folder)
    return run(batch=folder, **settings)(some)


@pytest.mark.parametrize("batch", [None, ""])
@pytest.mark.parametrize("name, lost", [("otter", LOST_TABLE), ("gemma3:4b", LOST_CHART), ("qwen3-vl:8b", LOST_CHART)])
def test_a_count_too_low_for_the_words_and_images_fails(run, server, store, batch, name, lost):
    server.image_tokens = 256 if name == "gemma3:4b" else None
    assert (first := run(name=name, batch=batch))([lost, call(1, CHART)]) == ["call-failed", 1]
    assert all(words in first.results[0].detail for words in ("dropped", "OLLAMA_CONTEXT_LENGTH", "context_tokens"))
    assert len(stored(store)) == 1
    server.context = 8192
    assert run(name=name)([lost]) == [0]


@pytest.mark.parametrize(
    "lost",
    [
        LOST_CHART,
        call(0, TABLE * 3, CHART, TABLE * 55, "Which is larger?"),  # a small table
        call(0, "<>" * 1500),  # one message, cut by tokens
        call(0, "潮" * 2000, CHART),
    ],
)
def test_ollama_is_caught_at_a_loss_that_no_bound_shows(run, server, store, lost):
    server.ollama = True
    assert (first := run())([lost, call(1, CHART)]) == ["call-failed", 1]
    assert "OLLAMA_CONTEXT_LENGTH" in first.results[0].detail and len(stored(store)) == 1
    assert first.dispatcher.spent.usd == pytest.approx(bill(server))
    server.context = 8192
    assert run()([lost]) == [0]


def test_ollama_is_not_probed_where_the_prompt_must_fit(run, server):
    server.ollama, server.context = True, 32_768
    assert run()([LOST_CHART, call(1, TABLE * 300)]) == [0, 1] and len(server.calls) == 2


def test_a_reply_is_not_kept_if_its_probe_fails(run, server, store):
    def fail_the_probe(body):
        server.fail("400", times=9)
        return good(body)

    server.ollama, server.respond = True, fail_the_probe
    assert run()([call(0, CHART)]) == ["call-failed"] and not stored(store)


@pytest.mark.parametrize("ollama", [False, True])
@pytest.mark.parametrize("image_tokens", [0, 1, 64])
def test_a_model_may_count_next_to_nothing_for_an_image(run, server, ollama, image_tokens):
    server.ollama, server.image_tokens = ollama, image_tokens
    assert run()([call(0, CHART, CHART, "Which?"), call(1), call(2, CHART)]) == [0, 1, 2]


@pytest.mark.parametrize("ollama", [False, True])
@pytest.mark.parametrize("count", [None, 0, 1])
def test_usage_that_counts_nothing_is_no_loss(run, server, ollama, count):
    server.ollama, server.usage = ollama, count is not None
    server.respond = lambda body: Said(json.dumps(good(body)), usage={"prompt_tokens": count, "completion_tokens": 9})
    assert run()([LOST_TABLE]) == [0]


@pytest.mark.parametrize("ollama, result", [(False, 0), (True, "call-failed")])
def test_cached_tokens_may_be_counted_apart_but_not_by_ollama(run, server, ollama, result):
    usage = {"prompt_tokens": 1300, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 1200}}
    server.ollama, server.context = ollama, 32_768
    server.respond = lambda body: Said(json.dumps(good(body)), usage=usage)
    assert run()([LOST_TABLE]) == run()([LOST_TABLE]) == [result] and len(server.calls) == 1 + ollama


@pytest.mark.parametrize("addressed", [True, False])
@pytest.mark.parametrize("name, lost", [("otter", LOST_TABLE), ("qwen2.5vl", LOST_CHART)])
def test_a_stored_reply_that_shows_a_loss_is_asked_for_again(run, server, store, addressed, name, lost):
    some, text = [lost, call(1, CHART)], json.dumps({"item": 7, "options": list("abcd")})
    with nullcontext() if addressed else without_addresses():
        for request, count in zip(run(name=name).wanted(some), (226, 650), strict=True):
            ReplyStore(open_store(store)).put(request.key, Reply(name, "write", text, "finished", count, 20, None))
    assert run(name=name)(some) == ["call-failed", 7]
    server.context = 8192
    assert run(name=name)(some) == [0, 7] and len(server.calls) == 2


def test_a_folder_takes_the_same_words_once_they_rest_on_the_whole_prompt(run, server, tmp_path):
    assert answered(run, server, [LOST_TABLE], tmp_path / "first") == ["call-failed"]
    server.context = 8192
    assert answered(run, server, [LOST_TABLE], tmp_path / "second") == [0]
