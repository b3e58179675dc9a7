"""The training loop of both models. A step depends only on the seed, its number and the weights before it."""

from __future__ import annotations

import io
import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn

from vqaforge.baselines.settings import TrainingSettings
from vqaforge.core.digest import digest_bytes, seed_from
from vqaforge.core.errors import VqaforgeError
from vqaforge.store.base import StorePath

CHECKPOINT_FORMAT = 1
OnStep = Callable[[int, int, float], None]  # takes the steps done, their total and the last loss


@dataclass(frozen=True)
class Phase:
    name: str
    items: Sequence[Any]
    loss: Callable[[Sequence[Any]], Tensor]  # the mean over some items
    groups: list[dict[str, Any]]  # the parameters, with their rates
    batch: int
    steps: int
    rate_schedule: Callable[[int], float]  # the share of the rates that holds at a step


def steps_for(items: int, batch: int, epochs: int) -> int:
    return math.ceil(epochs * items / batch)


class Trainer:
    """Takes a network through its phases, from where its checkpoint left off.

    A checkpoint is a `torch.save` of the weights, and within a phase the optimizer, followed by its SHA-256 in hex. On
    a CPU with the same number of threads, a resumed training ends with exactly the weights of an unbroken one.
    """

    def __init__(self, network: nn.Module, settings: TrainingSettings, checkpoint: StorePath) -> None:
        self._network, self._settings, self._path = network, settings, checkpoint
        self.done: dict[str, int] = {}  # steps, by phase
        self._moments: dict[str, Any] | None = None  # the optimizer's, within a phase
        if (content := checkpoint.read()) is not None:
            self._restore(content)

    def fit(self, phase: Phase, on_step: OnStep) -> None:
        """Run the steps of the phase that are left."""
        if (first := self.done.get(phase.name, 0)) == phase.steps:
            return
        optimizer = torch.optim.AdamW([dict(group) for group in phase.groups], weight_decay=0, fused=True)
        if self._moments:
            optimizer.load_state_dict(self._moments)
            self._moments = None
        self._network.train()
        saved = time.monotonic()
        for step in range(first, phase.steps):
            for group, given in zip(optimizer.param_groups, phase.groups, strict=True):
                group["lr"] = given["lr"] * phase.rate_schedule(step)
            loss = self._gradients(phase, step)
            optimizer.step()
            self.done[phase.name] = step + 1
            if (ended := step + 1 == phase.steps) or time.monotonic() >= saved + self._settings.checkpoint_seconds:
                self._save(None if ended else optimizer.state_dict())
                saved = time.monotonic()
            on_step(step + 1, phase.steps, loss)

    def _gradients(self, phase: Phase, step: int) -> float:
        settings, count = self._settings, len(phase.items)
        torch.manual_seed(seed_from(settings.seed, phase.name, step))
        places = (divmod(at, count) for at in range(step * phase.batch, (step + 1) * phase.batch))
        batch = [phase.items[_order(count, settings.seed, phase.name, epoch)[at]] for epoch, at in places]
        self._network.zero_grad()
        total = 0.0
        for start in range(0, len(batch), settings.at_once):
            part = batch[start : start + settings.at_once]
            loss = phase.loss(part) * len(part) / len(batch)
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.item()
        if not math.isfinite(total + nn.utils.clip_grad_norm_(self._network.parameters(), settings.clip).item()):
            raise VqaforgeError(f"The training diverged at step {step + 1:,}.", "Lower the rate, with --set rate=….")
        return total

    def _save(self, moments: dict[str, Any] | None) -> None:
        state = {"format": CHECKPOINT_FORMAT, "done": self.done, "weights": self._network.state_dict()}
        torch.save(state | {"moments": moments}, buffer := io.BytesIO())
        buffer.write(digest_bytes(buffer.getvalue()).encode())  # torch would not notice damaged weights
        self._path.write(buffer.getvalue())

    def _restore(self, content: bytes) -> None:
        where, (body, checksum) = self._path.address, (content[:-64], content[-64:])
        if digest_bytes(body).encode() != checksum:
            raise VqaforgeError(f"The checkpoint {where} is damaged.", "Restore it, or delete it to train afresh.")
        state = torch.load(io.BytesIO(body), "cpu", weights_only=True)
        if state["format"] > CHECKPOINT_FORMAT:
            raise VqaforgeError(f"{where} is a checkpoint of format {state['format']}.", "Upgrade vqaforge to read it.")
        try:
            self._network.load_state_dict(state["weights"])
        except RuntimeError:
            cause = f"The checkpoint {where} does not fit its encoder, which must have changed."
            raise VqaforgeError(cause, "Put the encoder back, or delete the checkpoint to train afresh.") from None
        self.done, self._moments = state["done"], state["moments"]


@lru_cache(maxsize=2)
def _order(count: int, *seed: object) -> list[int]:
    return random.Random(seed_from(*seed)).sample(range(count), count)
