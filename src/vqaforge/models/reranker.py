"""Scoring pairs of descriptions with a cross-encoder."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from vqaforge.errors import VqaforgeError

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

NO_RERANKER = "none"
_MAX_TOKENS = 256


class RerankerUnavailable(VqaforgeError):
    """The model can be neither found nor fetched."""


def score_pairs(model: str, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The model's logit for each pair. Scores shift with the batch, so pass one article's pairs at a time."""
    encoder = _load(model)
    import torch

    # Logits, whatever the model's own activation: a sigmoid saturates on tables of one article.
    scores = encoder.predict(list(pairs), activation_fn=torch.nn.Identity(), show_progress_bar=False)
    return [float(score) for score in scores]


@cache
def _load(model: str) -> CrossEncoder:
    try:
        local = _find(model)
        from sentence_transformers import CrossEncoder
        from transformers.utils import logging

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            encoder: CrossEncoder = CrossEncoder(model, max_length=_MAX_TOKENS, local_files_only=local)
        except OSError:  # an earlier download stopped part of the way
            encoder = CrossEncoder(model, max_length=_MAX_TOKENS)
    except Exception as error:  # the hub, torch and transformers each fail in many ways, and all mean the same here
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise RerankerUnavailable(f"The reranker {model} cannot be loaded: {reason[:200]}") from None
    if encoder.num_labels != 1:
        raise RerankerUnavailable(f"{model} is not a reranker: it gives {encoder.num_labels} scores a pair.")
    return encoder


def _find(model: str) -> bool:
    """Whether the model is on this machine. Fails at once, before torch is imported, if the hub lacks it too."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if Path(model).is_dir() or isinstance(try_to_load_from_cache(model, "config.json"), str):
        return True
    get_hf_file_metadata(hf_hub_url(model, "config.json"), timeout=20)
    return False
