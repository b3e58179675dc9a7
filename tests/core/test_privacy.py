"""Nothing that is published names a path of the machine, or a secret."""

import json

import pytest
from reviewing import KEPT

from vqaforge.core.privacy import public_text, without_folders
from vqaforge.infographics.collect.origins import origin_of
from vqaforge.questions.contents import WikiContents
from vqaforge.recipe import load_recipe
from vqaforge.release.manifest import Origins
from vqaforge.release.publish import Provenance, publish
from vqaforge.release.question import Question
from vqaforge.store.cache import Reject
from vqaforge.store.opening import open_store


@pytest.mark.parametrize("name", ["gpt-4o", "local:Qwen/Qwen2.5-VL", "accounts/acme/models/big", "http://host/a/v1"])
def test_a_name_on_a_hub_stays_whole(name):
    assert without_folders(name) == name


@pytest.mark.parametrize("path", ["/home/ana/m", "~/ana/m/", "../ana/m", r"C:\Users\ana\m"])
def test_a_model_s_path_becomes_its_last_part(path):
    assert (without_folders(path), without_folders(f"local:{path}")) == ("m", "local:m")


@pytest.mark.parametrize("text", ["in km/h and/or mph", "see /wiki/Tarn/Results", "https://example.org/usr/lib/a?id=7"])
def test_what_only_looks_like_a_path_stays(text):
    assert public_text(text) == text


def test_a_release_names_no_path_or_secret(tmp_path):
    (home := tmp_path / "ana lind").mkdir()
    (home / "topics.toml").write_text('[[rule]]\nis = ["Sport", "Events"]\ntitle = ["league"]\n')
    (home / "mine.toml").write_text('format = 1\ntopics.taxonomy = "topics.toml"\n')
    keys = ("pairs.reranker", "figures.imagenet_model", "models.judge.name")
    prices = f'models.prices={{"{home}/m" = {{input = 1, output = 1}}}}'
    recipe = load_recipe(home / "mine.toml", [prices, *(f'{key}="{home}/m"' for key in keys)])
    address = "https://ana:hunter22@example.org/a.png?X-Amz-Signature=hunter22&size=2"
    rejects = [("read", Reject(address, "error", f"OSError('{home}/page.html') for {address}", address))]
    origins, models = Origins((), (address,), (), None), {"judge": f"local:{home}/m"}
    provenance = Provenance(recipe.for_kind("wiki"), origins, models, (), {}, rejects)
    release, _ = publish(open_store(tmp_path) / "set", "0", provenance, WikiContents((), (), ()), {})
    [reject] = release.rejects()
    line = (KEPT / "format-3" / "questions.jsonl").read_text("utf-8").splitlines()[0]
    question = Question.model_validate_json(line.replace("scripted-stand-in", f"{home}/m"))
    told = [
        release.read("manifest.json"),
        release.read("README.md"),
        reject,
        question,
        origin_of("a", {"url": address}),
    ]
    assert not any(word in str(told) for word in (str(tmp_path), "ana lind", "hunter22"))
    assert reject["detail"] == "OSError('page.html') for https://***@example.org/a.png?X-Amz-Signature=***&size=2"
    assert json.loads(told[0])["recipe"]["topics"]["taxonomy"] == "topics.toml"
