"""A stage's articles as they are handed to a worker."""

from __future__ import annotations

import socket
from dataclasses import dataclass, replace
from typing import Any

from vqaforge.core.errors import VqaforgeError
from vqaforge.recipe import Recipe
from vqaforge.store.cache import Cache, Ref, Reject, Result
from vqaforge.store.disk import be_patient, store_path
from vqaforge.tasks.engine.code_version import unlike
from vqaforge.tasks.engine.requests import Round
from vqaforge.tasks.engine.stage import ERROR, Inputs, Stage, article_of, result_key, work_shard


@dataclass(frozen=True)
class Shard:
    """Called where it is to run."""

    label: str  # its name in the UI
    stage: Stage[Any]
    inputs: list[Inputs]
    recipe: Recipe
    given: Any
    store: str  # its address, since each machine has a working folder of its own
    round: Round | None
    installed: dict[str, str] | None  # where the flow runs, if the worker may be on another machine
    losses: int = 0  # of workers that had it, or the shard that it was part of

    def __call__(self) -> list[Ref]:
        if self.installed and (fault := unlike(self.installed)):
            raise VqaforgeError(f"The Ray node {socket.gethostname()} {fault[0]}", fault[1])
        be_patient(store := store_path(self.store))
        return work_shard(self.stage, self.inputs, self.recipe, self.given, store, self.round)

    def again(self) -> list[Shard]:
        """After a loss: itself; then its halves, to find the article at fault; and at last nothing."""
        lost, half = replace(self, losses=self.losses + 1), len(self.inputs) // 2
        if self.losses and half:
            parts = {"a": self.inputs[:half], "b": self.inputs[half:]}
            return [replace(lost, label=self.label + letter, inputs=part) for letter, part in parts.items()]
        return [lost] if self.losses < 2 else []

    def give_up(self) -> list[Ref]:
        """As for any crash on an article: a reject that the next build does not reuse."""
        [inputs] = self.inputs
        title = article_of(inputs)
        reject = Reject(title, ERROR, "its worker died each time, perhaps for want of memory", title)
        result = Result(f"{ERROR}:{result_key(inputs)}", title, rejects=[reject])
        return Cache(store_path(self.store)).write(self.stage.folder(self.recipe, self.given), [result])
