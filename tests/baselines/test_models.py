import json
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from lessons import ASKED, IMAGES, save_encoders, save_images, save_questions

from helpers import ROOT
from vqaforge.baselines.encoders import WordPieces
from vqaforge.baselines.examples import open_splits, read_examples
from vqaforge.baselines.layoutlm import first_span, windows
from vqaforge.baselines.m4c import PHOC_WIDTH, phoc
from vqaforge.baselines.settings import M4CSettings, load_settings
from vqaforge.baselines.training import TrainingRun
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.questions.reranker import score_pairs
from vqaforge.store.opening import open_store

KEYS = [answer for *_, answer in ASKED]


def quiet(*_):
    pass


def encoder(tiny, model):
    return load_settings(model, "small", tiny[model]).encoder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # threads that wait for a busy core take many times as long
    yield save_encoders(tmp_path_factory.mktemp("encoders"))
    torch.set_num_threads(threads)


@pytest.fixture
def files(tmp_path):
    save_images(tmp_path, IMAGES)
    return [save_questions(tmp_path / name, ASKED) for name in ("train.json", "val.json")]


@pytest.fixture
def trained(tiny, files, tmp_path):
    def make(model, *overrides, store="store", on_step=quiet):
        settings = load_settings(model, "small", [*tiny[model], *overrides])
        parts = open_splits(files, open_store(tmp_path), None, ())
        examples = read_examples(parts["train"], settings.visual)
        made = TrainingRun(model, settings, open_store(tmp_path / store), examples)
        made.load()
        for phase in made.phases:
            made.trainer.fit(phase, on_step)
        return made, made.answer(examples, quiet)

    return make


@pytest.mark.parametrize("overrides", [(), ("visual=true", "pretrain_epochs=3")])
def test_layoutlm_learns_spans_in_any_window(trained, overrides):
    made, answers = trained("layoutlm", *overrides)
    assert answers == ["12", "40", "Port Ellen", "95", "7", "Tarn Trust", ""]
    # Two windows a question; three for the longest question on the image of 45 tokens, which leaves room for 26.
    assert made.network.facts == {"questions_with_span": 6, "windows": 13}
    assert made.trainer.done == {**({"pretrain": 3} if overrides else {}), "train": 300}


def test_pretraining_learns_to_fill_in_words(trained):
    losses = []
    trained(
        "layoutlm", "pretrain_epochs=60", "pretrain_rate=0.01", "steps=1", on_step=lambda *step: losses.append(step[2])
    )
    assert sum(losses[-11:-1]) / 10 < losses[0] / 2


@pytest.mark.parametrize("overrides", [("visual=false",), ("vocabulary=0",)])
def test_m4c_learns_to_choose_words_and_to_point(trained, overrides):
    _, answers = trained("m4c", *overrides)
    if "vocabulary=0" in overrides:
        assert answers == ["12", "40", "Port Ellen", "95", "7", "Tarn Trust", ""]
    else:
        assert [answer.lower() for answer in answers] == KEYS


def test_a_step_of_m4c_sees_no_later_one_and_no_padding(trained):
    network = trained("m4c", "steps=1")[0].network
    alone, together = network._encode(network.examples[-1:]), network._encode(network.examples)
    first, second = (network._scores(alone, torch.tensor([[0, 4, last]])) for last in (5, 6))
    assert torch.allclose(first[:, :2], second[:, :2], atol=1e-5) and not torch.allclose(first[:, 2], second[:, 2])
    padded = network._scores(together, torch.tensor([[0, 4, 5]] * len(ASKED)))
    assert torch.allclose(padded[-1:, :, : network.fixed], first, atol=1e-4)


@pytest.mark.parametrize(("model", "more"), [("layoutlm", "pretrain_epochs=4"), ("m4c", "at_once=3")])
def test_a_training_that_is_stopped_again_and_again_ends_as_an_unbroken_one(trained, model, more):
    def stop(done, *_):
        steps.append(done)
        if done % 3 == 0:
            raise KeyboardInterrupt

    whole, resumed, steps = trained(model, more, "steps=8", store="whole")[0], None, []
    while not resumed:
        try:
            resumed, _ = trained(model, more, "steps=8", "checkpoint_seconds=0", on_step=stop)
        except KeyboardInterrupt:
            assert len(steps) < 20
    assert len(steps) == sum(whole.trainer.done.values()) and resumed.name == whole.name
    ours, theirs = resumed.network.state_dict(), whole.network.state_dict()
    assert all(torch.equal(ours[name], theirs[name]) for name in theirs)
    other = trained(model, more, "steps=8", "seed=1")[0].network.state_dict()
    assert not all(torch.equal(other[name], theirs[name]) for name in theirs)


def test_a_training_of_format_1_is_found_and_answers(tiny, files, tmp_path, monkeypatch):
    store = shutil.copytree(ROOT / "tests/store/format-1-training", tmp_path / "kept")
    settings = M4CSettings.model_validate_json((store / "settings.json").read_bytes())
    monkeypatch.chdir(Path(encoder(tiny, "m4c")).parent)
    examples = read_examples(open_splits(files, open_store(tmp_path), None, ())["train"], visual=False)
    kept = TrainingRun("m4c", settings, open_store(store), examples)
    kept.load()
    assert kept.trainer.done == {"train": 600}
    assert [answer.lower() for answer in kept.answer(examples, quiet)] == KEYS


def test_a_damaged_checkpoint_is_not_used_or_overwritten(trained):
    path = trained("m4c", "steps=1")[0].folder.local / "checkpoint"
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(VqaforgeError, match="checkpoint is damaged"):
        trained("m4c", "steps=1")
    assert path.read_bytes() == content


def test_predictions_are_in_the_challenges_format_even_without_keys(trained, files, tmp_path):
    hidden = save_questions(tmp_path / "test.json", [one[:2] for one in ASKED[:2]])
    made, parts = trained("m4c", "steps=1")[0], open_splits([*files, hidden], open_store(tmp_path), None, ())
    told = made.save_predictions("test", parts["test"], ["12", "é"])
    written = json.loads((made.folder.local / "test-predictions.json").read_text())
    assert written == [{"questionId": 1, "answer": "12"}, {"questionId": 2, "answer": "é"}] and told["anls"] is None
    assert made.save_predictions("validation", parts["validation"], ["x", *KEYS[1:]])["accuracy"] == 6 / 7


@pytest.mark.parametrize(
    ("model", "spoil", "overrides", "message"),
    [
        ("m4c", lambda at: (at / "ocr/b.json").write_text('{"Blocks": ['), (), "1 of 3 images has no OCR.*b.json"),
        ("m4c", lambda at: (at / "images/a.png").unlink(), (), "a.png is missing"),
        ("m4c", lambda at: (at / "images/a.png").write_text("?"), (), "a.png cannot be read"),
        ("layoutlm", lambda at: save_questions(at / "train.json", ASKED[-1:]), (), "No training answer is a run"),
        ("layoutlm", quiet, ("window=512",), "takes 64 tokens"),
        ("m4c", lambda at: save_questions(at / "val.json", ASKED, "train"), (), "Both train.json and val.json"),
        ("m4c", lambda at: save_questions(at / "train.json", ASKED, "test"), (), "no training questions"),
    ],
)
def test_bad_input_is_explained(trained, tmp_path, model, spoil, overrides, message):
    spoil(tmp_path)
    with pytest.raises(VqaforgeError, match=message):
        trained(model, "steps=1", *overrides)


def test_an_encoder_of_another_kind_is_refused(trained, tiny):
    with pytest.raises(VqaforgeError, match="it is a bert, not a layoutlm"):
        trained("layoutlm", f"encoder={encoder(tiny, 'm4c')}")
    pieces = WordPieces(encoder(tiny, "m4c"))
    assert pieces.of_question("[SEP]", 20).count(pieces.tokenizer.sep_token_id) == 1


def test_an_encoder_without_its_tokenizer_is_not_trained_on_unknown_words(trained, tiny, tmp_path):
    shutil.copytree(encoder(tiny, "m4c"), tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*", "vocab*"))
    with pytest.raises(VqaforgeError, match="tokenizer's files are missing"):
        trained("m4c", f"encoder={tmp_path / 'bare'}")
    with pytest.raises(VqaforgeError, match="tokenizer's files are missing"):
        score_pairs(str(tmp_path / "bare"), [("buses", "ferries")])


@pytest.mark.parametrize(
    ("override", "message"),
    [("window=9", "no setting window"), ("rate=fast", "rate cannot be 'fast'"), ("heads=5", "multiple"), ("x", "KEY=")],
)
def test_bad_settings_are_explained(override, message):
    with pytest.raises(UsageError, match=message):
        load_settings("m4c", "paper", [override])


def test_the_defaults_are_the_papers():
    m4c, layoutlm = load_settings("m4c", "paper"), load_settings("layoutlm", "paper")
    assert (m4c.layers, m4c.heads, m4c.ocr_tokens, m4c.answer_steps, m4c.vocabulary) == (4, 12, 300, 12, 5000)
    assert (m4c.batch, m4c.steps, m4c.rate, m4c.warmup) == (128, 24_000, 1e-4, 2000)
    assert (layoutlm.batch, layoutlm.rate, layoutlm.pretrain_batch, layoutlm.pretrain_rate) == (8, 1e-5, 4, 2e-5)
    assert load_settings("m4c", "paper", ["epochs=3"]).steps == 0


def test_the_training_span_is_the_first_run_that_is_an_answer():
    words = ["45%", "of", "Port", "ELLEN", "5%", "port", "ellen"]
    assert first_span(words, ["5%", "port  ellen"]) == range(2, 4)
    assert first_span(words, ["port", "Port Ellen"]) == range(2, 4)
    assert first_span(words, ["5%"]) == range(4, 5)
    assert first_span(words, ["45", "of ellen", " "]) is None


@given(st.lists(st.integers(1, 6), max_size=40), st.integers(6, 20), st.integers(0, 8))
def test_windows_cover_every_word_and_fit(sizes, room, overlap):
    found = list(windows(sizes, room, overlap))
    assert {word for one in found for word in one} == set(range(len(sizes)))
    assert all(sum(sizes[one.start : one.stop]) <= room for one in found)
    for one, following in pairwise(found):
        assert one.start < following.start and sum(sizes[following.start : one.stop]) <= overlap


def test_phoc():
    def regions(word, letter):
        return [region for region in range(14) if phoc(word)[36 * region + ord(letter) - ord("a")]]

    assert PHOC_WIDTH == 604 and not phoc("%").any() and (phoc("Cat!") == phoc("cat")).all()
    # Halves are 0 and 1, thirds 2 to 4, quarters 5 to 8, fifths 9 to 13. The middle of three is half in two regions.
    assert regions("cat", "c") == [0, 2, 5, 9] and regions("cat", "a") == [0, 1, 3, 6, 7, 11]
    assert list(phoc("then")[504:].nonzero()[0]) == [0, 1, 51, 58]  # th, he; he, en
