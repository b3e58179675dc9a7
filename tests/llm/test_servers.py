"""Which server a stored reply belongs to, and which server gets the key."""

import json
import pickle

import pytest

from standin.openai_api import ChatServer
from standin.openai_runs import Run, calls, good, without_addresses
from vqaforge.core.errors import Paused, VqaforgeError
from vqaforge.llm.settings import ModelSettings
from vqaforge.recipe import load_recipe

OPENAI_KEY = "sk-proj-made0up1for2this3test"


@pytest.fixture
def other():
    with ChatServer(lambda body: good(body) | {"item": 99}) as running:
        yield running


def test_each_server_answers_for_itself_unless_it_has_only_moved(run, store, server, other):
    assert [run()(calls(1)), Run(store, other.url)(calls(1)), run()(calls(1))] == [[0], [99], [0]]
    assert Run(store, other.url, same_as=server.url)(calls(2)) == [0, 99]
    assert (len(server.calls), len(other.calls)) == (1, 2)


def test_replies_without_an_address_serve_the_first_server_and_no_other(run, store, server, other):
    with without_addresses():
        run()(calls(3))
    assert not Run(store, other.url).wanted(calls(3))  # a dry run decides nothing
    assert run()(calls(1)) == [0] and Run(store, other.url)(calls(3)) == [99] * 3
    assert run()(calls(4)) == [0, 1, 2, 3] and len(server.calls) == 4


def test_a_release_says_whose_they_are(run, store, server, other):
    with without_addresses():
        run()(calls(2))
    (release := store / "releases" / "wiki" / "0123456789ab").mkdir(parents=True)
    models = {"name": "otter", "base_url": other.url, "writer": {"name": None, "base_url": server.url}}
    (release / "manifest.json").write_text(json.dumps({"recipe": {"models": models}}))
    assert Run(store, other.url)(calls(2)) == [99, 99]
    assert run()(calls(2)) == [0, 1] and len(server.calls) == 2


@pytest.mark.parametrize("batch", [None, ""])
def test_a_batch_that_is_out_without_an_address_is_not_paid_for_again(run, server, batch):
    with without_addresses(), pytest.raises(Paused):
        run(batch="", batch_wait=0)(calls(3))
    assert run(batch=batch)(calls(3)) == [0, 1, 2] and len(server.calls) == 3


def test_nor_is_a_folder(run, server, tmp_path):
    with without_addresses(), pytest.raises(Paused):
        run(batch=tmp_path / "exchange")(calls(3))
    server.answer_folder(tmp_path / "exchange")
    assert run(batch=tmp_path / "exchange")(calls(3)) == [0, 1, 2] and len(server.calls) == 3


def test_a_worker_without_the_environment_names_the_same_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    sent = pickle.dumps(load_recipe("default", ["models.name=otter"]))
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert pickle.loads(sent).models.target("writer").server == server.url


@pytest.mark.parametrize("batch", [None, ""])
@pytest.mark.parametrize("key", [OPENAI_KEY, "sk-svcacct-made0up1for2this", "sk-made0upT3BlbkFJfor2this3test"])
def test_openais_own_key_is_kept_from_another_server(run, server, monkeypatch, key, batch):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-made-up")
    assert run(batch=batch)(calls(1)) == [0]
    assert key not in repr(server.log) and "org-made-up" not in repr(server.log)
    server.key = key
    with pytest.raises(VqaforgeError, match=r"(?s)OpenAI's own.*--set models\.key_env"):
        run()(calls(2))


def test_a_key_goes_where_the_user_has_named_it(run, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-another-service")
    server.key = "sk-of-another-service"
    assert run()(calls(1)) == [0]
    monkeypatch.setenv("OPENAI_API_KEY", OPENAI_KEY)
    server.key = OPENAI_KEY
    assert not ModelSettings().target("writer").withholds_key
    assert run(key_env="OPENAI_API_KEY")(calls(2)) == [0, 1]
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert run(base_url="")(calls(3)) == [0, 1, 2]


def test_a_recipe_names_the_key_only_for_its_own_server(tmp_path, server, other, monkeypatch):
    def withholds(*overrides):
        return load_recipe(tmp_path / "recipe.toml", overrides).models.target("writer").withholds_key

    monkeypatch.setenv("OPENAI_API_KEY", OPENAI_KEY)
    (tmp_path / "recipe.toml").write_text(f'[models]\nbase_url = "{server.url}"\nkey_env = "OPENAI_API_KEY"')
    assert not withholds() and withholds(f"models.base_url={other.url}")
    assert not withholds("models.key_env=OPENAI_API_KEY", f"models.base_url={other.url}")
