"""A stage whose model is a folder is cached under the files in it."""

from unittest.mock import MagicMock

import pytest

from vqaforge.recipe import load_recipe
from vqaforge.tasks.wiki.rank import rank
from vqaforge.tasks.wiki.recognise import recognise


@pytest.mark.parametrize(("stage", "key"), [(recognise, "figures.imagenet_model"), (rank, "pairs.reranker")])
def test_other_weights_in_the_same_folder_are_another_model(tmp_path, stage, key):
    def cached_under(weights):
        (tmp_path / "model.safetensors").write_bytes(weights)
        run = MagicMock(recipe=load_recipe(options={"figures.classifier": "imagenet", key: tmp_path}))
        stage.__wrapped__(run, MagicMock())
        return run.map.call_args.kwargs["settings"]

    first = cached_under(b"old")
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git" / "index").write_text("no part of the model")
    assert first == cached_under(b"old") != cached_under(b"new")
