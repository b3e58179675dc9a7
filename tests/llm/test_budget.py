import pytest

from standin.openai_api import Said
from standin.openai_runs import bill, call, calls, png
from vqaforge.core.errors import Paused, VqaforgeError
from vqaforge.llm.call import Picture
from vqaforge.llm.pending import estimate


def bound(run, batch=False):
    return estimate(run().wanted([call(999)]), run().settings, batch=batch)[1].usd


def test_a_budget_is_nearly_used_never_passed_and_the_rerun_goes_on(run, server):
    server.latency, most = 0.01, bound(run)
    with pytest.raises(Paused, match=r"budget of \$3.00 is reached") as caught:
        (first := run(budget=3, concurrency=32))(calls(50))
    assert 3 - most < bill(server) <= 3 and first.dispatcher.spent.usd == pytest.approx(bill(server))
    assert "Run the same command again" in caught.value.remedy
    assert run(budget=4)(calls(50)) == list(range(50)) and len(server.calls) == 50


@pytest.mark.parametrize("batch", [None, ""])
def test_the_dearest_requests_and_replies_stay_within_it(run, server, batch):
    server.respond = lambda _: "word " * 999
    dear = [call(n, "!" * 500, Picture(png(64, 64)), schema=None, parse=str) for n in range(60)]
    with pytest.raises(Paused):
        run(budget=20, batch=batch, concurrency=32)(dear)
    assert 10 < bill(server, 1 if batch is None else 0.5) <= 20


@pytest.mark.parametrize("batch", [None, "", "folder"])
def test_a_budget_too_small_for_one_call_says_so(run, server, tmp_path, batch):
    with pytest.raises(Paused, match="does not cover even one call"):
        run(budget=0.01, batch=batch and tmp_path / batch)(calls(3))
    assert not server.log


def test_a_reply_without_usage_costs_its_bound(run, server):
    server.usage, most = False, bound(run)
    with pytest.raises(Paused):
        (first := run(budget=3.5 * most))(calls(9))
    assert len(server.calls) == 3 and first.dispatcher.spent.usd == pytest.approx(3 * most, rel=0.01)


def test_a_lost_answer_counts_as_billed(run, server):
    server.fail("lose", 99)
    with pytest.raises(Paused, match="went unanswered"):
        run(budget=2.5 * bound(run))(calls(9))
    assert len(server.calls) == 2


def test_thinking_left_out_of_the_completion_is_counted(run, server):
    server.respond = lambda _: Said("Yes.", usage={"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 60})
    (first := run())([call(0, schema=None, parse=str)])
    assert first.dispatcher.spent.output_tokens == 50


def test_a_cap_that_is_ignored_is_sent_by_its_other_name_or_ends_the_run(run, server):
    server.respond, server.ignored_caps = lambda _: "word " * 150, ("max_tokens",)
    run(budget=99, concurrency=1)(calls(3, schema=None, parse=str))
    assert [tokens for _, tokens in server.billed[:3]] == [150, 100, 100]
    server.ignored_caps = ("max_tokens", "max_completion_tokens")
    with pytest.raises(VqaforgeError, match="no budget can be kept"):
        run(budget=99, concurrency=1)(calls(50, schema=None, parse=str, max_tokens=50))


def test_a_cap_ignored_by_one_name_and_refused_by_the_other_ends_the_run(run, server):
    server.respond, server.caps, server.ignored_caps = lambda _: "word " * 150, ("max_tokens",), ("max_tokens",)
    with pytest.raises(VqaforgeError, match="no budget can be kept"):
        run(budget=99, concurrency=1)(calls(50, schema=None, parse=str))
    assert len(server.calls) == 2


def test_more_is_reserved_once_a_server_counts_more_than_the_bound(run, server):
    server.respond = lambda _: Said("Yes.", usage={"prompt_tokens": 3000, "completion_tokens": 2})
    with pytest.raises(Paused):
        (first := run(budget=20))(calls(30, schema=None, parse=str))
    assert first.dispatcher.spent.usd <= 20 and "more is now reserved" in first.told[0]


def test_a_model_without_a_price_is_counted_apart(run, server):
    (first := run(name="stoat"))(calls(2))
    assert (first.dispatcher.spent.unpriced, first.asker.usage.unpriced, first.asker.usage.usd) == (2, 2, 0)
