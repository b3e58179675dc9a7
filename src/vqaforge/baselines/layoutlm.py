"""LayoutLM as a reader: the answer is a run of the image's words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
import transformers
from torch import Tensor, nn

from vqaforge.baselines.encoders import VisualEncoder, WordPieces, padded, pretrained
from vqaforge.baselines.examples import GRID, Example, OcrPage
from vqaforge.baselines.loop import Phase, steps_for
from vqaforge.baselines.settings import LayoutLMSettings
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.evaluate.marking import accepted_answers
from vqaforge.evaluate.metrics import normalize_answer

_QUESTION_PIECES, _WORD_PIECES, _ANSWER_WORDS = 64, 16, 30


class Window(NamedTuple):
    """A question with some of its image's words."""

    question: list[int]
    page: OcrPage
    words: range
    span: range | None = None  # the answer's words, if they are all in it


def first_span(words: Sequence[str], answers: Sequence[str]) -> range | None:
    """Find the first run of words that is an answer, as the paper does. Of two that start together, the longer wins.

    A question that has no such run is not learned from.
    """
    tokens, targets = (
        list(map(normalize_answer, words)),
        {tuple(normalize_answer(answer).split()) for answer in answers} - {()},
    )
    lengths = sorted({len(answer) for answer in targets}, reverse=True)
    runs = (range(start, start + n) for start in range(len(tokens)) for n in lengths if start + n <= len(tokens))
    return next((run for run in runs if tuple(tokens[run.start : run.stop]) in targets), None)


def windows(sizes: Sequence[int], room: int, overlap: int) -> Iterator[range]:
    """Yield runs of whole words of at most `room` tokens. Each repeats up to `overlap` tokens of the one before."""
    start = 0
    while start < len(sizes):
        stop = start + max(1, sum(total <= room for total in accumulate(sizes[start : start + room])))
        yield range(start, stop)
        shared = sum(total <= overlap for total in accumulate(reversed(sizes[start + 1 : stop])))
        start = stop if stop == len(sizes) else stop - shared


class LayoutLM(nn.Module):
    def __init__(self, settings: LayoutLMSettings, examples: Sequence[Example], vision: VisualEncoder | None) -> None:
        super().__init__()
        self.settings, self.examples, self.vision = settings, examples, vision
        self.body = pretrained(transformers.LayoutLMForMaskedLM, settings.encoder, settings.encoder_layers)
        self.pieces, config = WordPieces(settings.encoder), self.body.config
        if settings.window > (most := config.max_position_embeddings):
            raise UsageError(f"{settings.encoder} takes {most} tokens at once.", f"Pass --set window={most}, or less.")
        self.body.get_input_embeddings().requires_grad_(not settings.frozen_words)
        self.ends = nn.Linear(config.hidden_size, 2)
        self.look = nn.Linear(vision.word_width, config.hidden_size) if vision else None
        self.facts: dict[str, int] = {}

    def phases(self) -> list[Phase]:
        """Return the phases of training: on masked tokens, if the settings ask for it, and then on answer spans."""
        settings, items, used = self.settings, list[Window](), 0
        for entry, page in self.examples:
            if span := first_span(page.words, accepted_answers(entry)):
                own = [
                    one._replace(span=span) if _within(span, one.words) else one
                    for one in self._windows(entry.question, page)
                ]
                if any(one.span for one in own):
                    items += own
                    used += 1
        self.facts = {"questions_with_span": used, "windows": len(items)}
        if not items:
            raise VqaforgeError("No training answer is a run of its image's words.", "Check the OCR, or train m4c.")
        pages = dict.fromkeys(one.page for one in self.examples) if settings.pretrain_epochs else ()
        texts = [window for page in pages for window in self._windows("", page)]
        before = steps_for(len(texts), settings.pretrain_batch, settings.pretrain_epochs)
        steps = settings.steps or steps_for(len(items), settings.batch, settings.epochs)

        def phase(name: str, own: list[Window], batch: int, rate: float, total: int) -> Phase:
            loss = self._span_loss if own is items else self._masked_loss
            groups = [{"params": list(self.parameters()), "lr": rate}]
            warmup = settings.warmup + 1
            return Phase(name, own, loss, groups, batch, total, lambda at: min((at + 1) / warmup, 1 - at / total))

        first = [phase("pretrain", texts, settings.pretrain_batch, settings.pretrain_rate, before)] if texts else []
        return [*first, phase("train", items, settings.batch, settings.rate, steps)]

    def answer(self, examples: Sequence[Example]) -> list[str]:
        """Answer each question with the run of words that most exceeds its window's score for "not here"."""
        asked = [(at, one) for at, (entry, page) in enumerate(examples) for one in self._windows(entry.question, page)]
        best = [(-math.inf, "")] * len(examples)
        for first in range(0, len(asked), self.settings.at_once):
            part = asked[first : first + self.settings.at_once]
            for (at, window), scores in zip(part, self._scores([one for _, one in part]).cpu(), strict=True):
                edges, count = torch.tensor(self._edges(window)), len(window.words)
                pairs = (scores[edges[:-1], 0, None] + scores[edges[1:] - 1, 1]) - scores[0].sum()
                pairs[~torch.ones(count, count, dtype=torch.bool).triu().tril(_ANSWER_WORDS - 1)] = -math.inf
                start, end = (window.words[n] for n in divmod(int(pairs.argmax()), count))
                if (score := float(pairs.max())) > best[at][0]:
                    best[at] = score, " ".join(window.page.words[start : end + 1])
        return [text for _, text in best]

    def _windows(self, question: str, page: OcrPage) -> list[Window]:
        asked = self.pieces.of_question(question, min(_QUESTION_PIECES, self.settings.window // 3))
        sizes = list(map(len, self.pieces.of_words(page.words, _WORD_PIECES)))
        room = self.settings.window - len(asked) - 1
        return [Window(asked, page, words) for words in windows(sizes, room, self.settings.overlap)]

    def _pieces(self, window: Window) -> list[list[int]]:
        return self.pieces.of_words(window.page.words[window.words.start : window.words.stop], _WORD_PIECES)

    def _edges(self, window: Window) -> list[int]:
        """Return the position at which each word's tokens start, and that at which the last word's end."""
        return list(accumulate(map(len, self._pieces(window)), initial=len(window.question)))

    def _inputs(self, batch: Sequence[Window]) -> tuple[dict[str, Tensor], Tensor]:
        """Return the network's arguments, and for each token the number of its word, or -1."""
        ids, owners, boxes, types = [], [], [], []
        for window in batch:
            pieces, asked = self._pieces(window), len(window.question)
            own = [word for word, each in zip(window.words, pieces, strict=True) for _ in each]
            ids.append([*window.question, *(id_ for each in pieces for id_ in each), window.question[-1]])
            owners.append([-1] * asked + own + [-1])
            boxes.append([(0, 0, 0, 0)] * asked + [window.page.boxes[word] for word in own] + [(GRID,) * 4])
            types.append([0] * asked + [1] * (len(own) + 1))
        mask = [[1] * len(row) for row in ids]
        inputs = {"input_ids": padded(ids), "bbox": padded(boxes), "token_type_ids": padded(types)}
        return inputs | {"attention_mask": padded(mask)}, padded(owners, -1)

    def _scores(self, batch: Sequence[Window]) -> Tensor:
        """Score each token as the answer's start and as its end. The first token stands for "not here"."""
        inputs, owners = self._inputs(batch)
        states = self.body.layoutlm(**inputs).last_hidden_state
        if self.vision and self.look:
            looks = [self.vision.features(one.page)[1][own.cpu()] for one, own in zip(batch, owners, strict=True)]
            states = states + self.look(padded(looks)) * (owners >= 0)[..., None]
        barred = owners < 0
        barred[:, 0] = False
        scores: Tensor = self.ends(states)
        return scores.masked_fill(barred[..., None], -1e4)

    def _span_loss(self, batch: Sequence[Window]) -> Tensor:
        targets = []
        for one in batch:
            edges, first = self._edges(one), one.words.start
            targets.append((edges[one.span.start - first], edges[one.span.stop - first] - 1) if one.span else (0, 0))
        return nn.functional.cross_entropy(self._scores(batch), padded(targets))

    def _masked_loss(self, batch: Sequence[Window]) -> Tensor:
        """Return BERT's loss: of the chosen tokens 80% are masked, 10% replaced and 10% left. Their boxes stay."""
        inputs, owners = self._inputs(batch)
        ids = inputs["input_ids"]
        draws, fates = torch.rand(2, *ids.shape, device=ids.device)
        draws[owners < 0] = 2
        chosen = draws <= draws.amin(1, keepdim=True).clamp(min=self.settings.masked)  # at least one in each
        others = torch.where(fates < 0.9, torch.randint_like(ids, self.body.config.vocab_size), ids)
        shown = torch.where(chosen, torch.where(fates < 0.8, self.pieces.tokenizer.mask_token_id, others), ids)
        states = self.body.layoutlm(**inputs | {"input_ids": shown}).last_hidden_state
        return nn.functional.cross_entropy(self.body.cls(states[chosen]), ids[chosen])


def _within(span: range, words: range) -> bool:
    return words.start <= span.start and span.stop <= words.stop
