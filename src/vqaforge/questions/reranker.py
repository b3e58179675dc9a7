"""Scoring pairs of descriptions with a cross-encoder."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from vqaforge.core.errors import VqaforgeError
from vqaforge.net.hub import check_tokenizer, load_model

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

NO_RERANKER = "none"
_MAX_TOKENS = 256


class RerankerUnavailable(VqaforgeError):
    """The model can be neither found nor fetched."""


def score_pairs(model: str, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Return the model's logit for each pair. Scores shift with the batch, so pass one article's pairs at a time."""
    encoder = _load(model)
    import torch

    # Logits, whatever the model's own activation: a sigmoid saturates on tables of one article.
    scores = encoder.predict(list(pairs), activation_fn=torch.nn.Identity(), show_progress_bar=False)
    return [float(score) for score in scores]


@cache
def _load(model: str) -> CrossEncoder:
    def load(local: bool) -> CrossEncoder:
        from sentence_transformers import CrossEncoder

        encoder: CrossEncoder = CrossEncoder(model, max_length=_MAX_TOKENS, local_files_only=local)
        check_tokenizer(encoder.tokenizer)
        return encoder

    encoder = load_model(model, load, lambda why: RerankerUnavailable(f"The reranker {model} cannot be loaded: {why}"))
    if encoder.num_labels != 1:
        raise RerankerUnavailable(f"{model} is not a reranker: it gives {encoder.num_labels} scores a pair.")
    return encoder
