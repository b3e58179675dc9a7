"""M4C (Hu et al., 2020): one transformer over a question and an image, which answers a word at a time."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from string import ascii_lowercase, digits
from typing import NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from vqaforge.baselines.encoders import VisualEncoder, WordPieces, padded, pretrained
from vqaforge.baselines.examples import GRID, Example, OcrPage
from vqaforge.baselines.loop import Phase, steps_for
from vqaforge.baselines.settings import M4CSettings
from vqaforge.evaluate.metrics import normalize_answer

_LETTERS = tuple(ascii_lowercase + digits)
_PAIRS = tuple(  # common in English
    """th he in er an re on at en nd ti es or te of ed is it al ar st to nt ng se ha as ou io le ve co me de hi ri ro ic
    ne ea ra ce li ch ll be ma si om ur""".split()  # noqa: SIM905
)
_REGIONS = [
    (units, level, at)
    for units, levels in ((_LETTERS, (2, 3, 4, 5)), (_PAIRS, (2,)))
    for level in levels
    for at in range(level)
]
PHOC_WIDTH = sum(len(units) for units, _, _ in _REGIONS)
_BEGIN, _END, _UNKNOWN, _MARKS = 0, 1, 2, 3  # the words of the vocabulary follow
_QUESTION_PIECES, _WORD_PIECES, _DROPOUT = 32, 16, 0.1
_DROPS = (14 / 24, 19 / 24)  # the rate falls to a tenth at each of these shares of the steps


@lru_cache(maxsize=100_000)
def phoc(word: str) -> NDArray[np.bool_]:
    """Return a word's PHOC (Almazán et al., 2014), which says which letters stand in which part of it.

    For each half, third, quarter and fifth, it marks the letters that lie at least half in it. For each half, it also
    marks common pairs of letters.
    """
    word = re.sub("[^a-z0-9]", "", word.lower())
    bits: list[bool] = []
    for units, level, region in _REGIONS:
        size, low, high = len(units[0]), region * len(word), (region + 1) * len(word)  # in letters times the level
        inside = {
            word[at : at + size]
            for at in range(len(word))
            if 2 * (min(high, (at + size) * level) - max(low, at * level)) >= size * level
        }
        bits += [unit in inside for unit in units]
    return np.array(bits)


class EncodedBatch(NamedTuple):
    """A batch of embedded inputs, each the question, the image and its words in one sequence."""

    states: Tensor
    present: Tensor  # False for padding
    words: int  # how many places at the end are words


class M4C(nn.Module):
    """The network. Each step chooses a number: a special token, a word of the vocabulary or a word of the image."""

    def __init__(self, settings: M4CSettings, examples: Sequence[Example], vision: VisualEncoder | None) -> None:
        super().__init__()
        self.settings, self.examples, self.vision, width = settings, examples, vision, settings.width
        counts = Counter(
            word for one in examples for answer in one.entry.answers for word in normalize_answer(answer).split()
        )
        self.vocabulary = [word for word, _ in counts.most_common(settings.vocabulary)]
        self.numbers = {word: number for number, word in enumerate(self.vocabulary, _MARKS)}
        self.fixed = _MARKS + len(self.vocabulary)
        self.facts = {"vocabulary": len(self.vocabulary)}

        self.bert = pretrained(
            transformers.BertModel, settings.encoder, settings.encoder_layers, add_pooling_layer=False
        )
        self.pieces, inner = WordPieces(settings.encoder), self.bert.config.hidden_size
        table = self.bert.get_input_embeddings().requires_grad_(not settings.frozen_words)
        self.word_vectors = nn.EmbeddingBag.from_pretrained(table.weight.detach().clone())
        self.question = nn.Identity() if inner == width else nn.Linear(inner, width)
        self.image = _normed(vision.image_width, width) if vision else None
        self.word = _normed(inner + PHOC_WIDTH + (vision.word_width if vision else 0), width)
        self.box = _normed(4, width)
        self.chosen_norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.step, self.kind = nn.Embedding(settings.answer_steps, width), nn.Embedding(2, width)
        self.dropout = nn.Dropout(_DROPOUT)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, settings.heads, 4 * width, _DROPOUT, "gelu", batch_first=True)
            for _ in range(settings.layers)
        )
        self.classifier = nn.Linear(width, self.fixed)
        nn.init.constant_(self.classifier.bias, -math.log(self.fixed))  # about one choice is right, not half of them
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)

    def phases(self) -> list[Phase]:
        settings = self.settings
        steps = settings.steps or steps_for(len(self.examples), settings.batch, settings.epochs)
        fresh = [one for name, one in self.named_parameters() if not name.startswith("bert.")]
        groups = [
            {"params": fresh, "lr": settings.rate},
            {"params": list(self.bert.parameters()), "lr": settings.rate * settings.encoder_rate},
        ]

        def rate_schedule(step: int) -> float:
            warmth = min(1, 0.2 + 0.8 * step / settings.warmup) if settings.warmup else 1
            return warmth * 0.1 ** sum(step >= share * steps for share in _DROPS)

        return [Phase("train", self.examples, self._loss, groups, settings.batch, steps, rate_schedule)]

    def answer(self, examples: Sequence[Example]) -> list[str]:
        """Decode the answers greedily. An answer has at least one word, if there is any to choose."""
        encoded = self._encode(examples)
        chosen = padded([[_BEGIN]] * len(examples))
        while chosen.shape[1] <= self.settings.answer_steps and not (chosen == _END).any(1).all():
            scores = self._scores(encoded, chosen)[:, -1]
            scores[:, [_BEGIN, _UNKNOWN]] = -math.inf
            scores[:, _END] -= 1e3 * (chosen.shape[1] == 1)
            chosen = torch.cat([chosen, scores.argmax(1, keepdim=True)], 1)
        answers = []
        for one, numbers in zip(examples, chosen[:, 1:].tolist(), strict=True):
            words, end = [*self.vocabulary, *one.page.words], [*numbers, _END].index(_END)
            answers.append(" ".join(words[number - _MARKS] for number in numbers[:end]))
        return answers

    def _loss(self, batch: Sequence[Example]) -> Tensor:
        """Return the loss with teacher forcing. A word that stands in several places is right in all of them."""
        steps = [self._right_choices(one) for one in batch]
        before = [[_BEGIN, *(each[_draw(len(each))] for each in own[:-1])] for own in steps]
        scores = self._scores(self._encode(batch), padded(before))
        right = [(at, step, number) for at, own in enumerate(steps) for step, each in enumerate(own) for number in each]
        targets = torch.zeros_like(scores)
        targets[tuple(torch.tensor(right).T)] = 1
        losses = functional.binary_cross_entropy_with_logits(scores, targets, reduction="none").sum(2)
        return losses[padded([[True] * len(own) for own in steps])].mean()

    def _right_choices(self, example: Example) -> list[list[int]]:
        """Draw one of the example's answers, and return the choices that are right at each of its steps."""
        answers = [words for answer in example.entry.answers if (words := normalize_answer(answer).split())]
        tokens = [normalize_answer(word) for word in example.page.words[: self.settings.ocr_tokens]]
        reachable = [one for one in answers if all(word in self.numbers or word in tokens for word in one)] or answers
        steps = []
        for word in reachable[_draw(len(reachable))]:
            places = [self.fixed + at for at, token in enumerate(tokens) if token == word]
            steps.append([self.numbers[word], *places] if word in self.numbers else places or [_UNKNOWN])
        return [*steps, [_END]][: self.settings.answer_steps]

    def _encode(self, batch: Sequence[Example]) -> EncodedBatch:
        questions = [self.pieces.of_question(one.entry.question, _QUESTION_PIECES) for one in batch]
        asked = padded([[True] * len(row) for row in questions])
        parts = [(self.question(self.bert(padded(questions), asked).last_hidden_state), asked)]
        wholes, words, boxes = zip(*(self._features(one.page) for one in batch), strict=True)
        if self.image:
            parts.append((self.dropout(self.image(padded(wholes)))[:, None], asked[:, :1]))
        present = padded([torch.ones(len(own), dtype=torch.bool) for own in words])
        parts.append((self.dropout(self.word(padded(words)) + self.box(padded(boxes))), present))
        states, masks = (torch.cat(each, 1) for each in zip(*parts, strict=True))
        return EncodedBatch(states, masks, present.shape[1])

    def _features(self, page: OcrPage) -> tuple[Tensor | None, Tensor, Tensor]:
        """Return the image's feature, each word's vector, PHOC and appearance in one row, and the words' boxes."""
        words, weights = page.words[: self.settings.ocr_tokens], self.word_vectors.weight
        pieces = self.pieces.of_words(words, _WORD_PIECES)
        ids, starts = [id_ for each in pieces for id_ in each], list(accumulate(map(len, pieces), initial=0))[:-1]
        vectors = self.word_vectors(
            *(torch.tensor(one, dtype=torch.long, device=weights.device) for one in (ids, starts))
        )
        letters = torch.from_numpy(np.array([phoc(word) for word in words], np.float32).reshape(-1, PHOC_WIDTH))
        whole, looks = self.vision.features(page) if self.vision else (None, torch.zeros(len(words), 0))
        parts = (functional.normalize(vectors.cpu()), functional.normalize(letters), looks[: len(words)])
        return whole, torch.cat(parts, 1), torch.tensor(page.boxes[: len(words)]).reshape(-1, 4) / GRID

    def _scores(self, encoded: EncodedBatch, before: Tensor) -> Tensor:
        """Score every choice at each step. A step sees the inputs and the steps so far, and no input sees a step."""
        (count, steps), inputs = before.shape, encoded.states.shape[1]
        words, (of_fixed, of_word, of_step) = slice(inputs - encoded.words, inputs), self.chosen_norms
        pointing = before >= self.fixed
        rows = torch.arange(count, device=before.device)[:, None]
        fixed = of_fixed(self.classifier.weight[before.clamp(max=self.fixed - 1)])
        pointed = of_word(encoded.states[rows, (before - self.fixed + words.start).clamp(0, inputs - 1)])
        place = self.dropout(of_step(self.step.weight[:steps] + self.kind(pointing.long())))
        states = torch.cat([encoded.states, torch.where(pointing[..., None], pointed, fixed) + place], 1)
        order = torch.arange(inputs + steps, device=before.device).clamp(min=inputs - 1)
        later, absent = order > order[:, None], functional.pad(~encoded.present, (0, steps))
        for layer in self.layers:
            states = layer(states, later, absent)
        decoded = states[:, inputs:]
        pointers = self.query(decoded) @ self.key(states[:, words]).mT / math.sqrt(self.settings.width)
        return torch.cat([self.classifier(decoded), pointers.masked_fill(~encoded.present[:, None, words], -1e4)], 2)


def _normed(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width))


def _draw(count: int) -> int:
    return int(torch.randint(count, ()))
