"""Putting a release's questions to a model, with the cache, the budget and the batches of any other call."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vqaforge.core.digest import digest
from vqaforge.core.errors import Rejected, UsageError
from vqaforge.evaluate.dataset import Dataset, Entry
from vqaforge.evaluate.marking import rotated
from vqaforge.evaluate.material import MAY_BE_UNABLE, WITH_TABLES, Material
from vqaforge.evaluate.runs import Run
from vqaforge.evaluate.save_run import save_run
from vqaforge.evaluate.score import Score
from vqaforge.evaluate.wording import CHOICE, OFFER, OPEN, asked
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import Awaited, Call
from vqaforge.llm.dispatch import Dispatcher
from vqaforge.llm.prompts import load_prompts
from vqaforge.llm.request import Request
from vqaforge.recipe import Recipe


class ModelRun:
    """One model on one release in one setting. A reply is taken as it comes: no model gets a second try."""

    def __init__(
        self, dataset: Dataset, material: Material, recipe: Recipe, rotate: bool, split: str | None, limit: int | None
    ) -> None:
        if not dataset.entries:
            raise UsageError(
                f"{dataset.name} has no questions.", "Build it with --model, or write some in `vqaforge review`."
            )
        if rotate and not dataset.is_choice:
            raise UsageError(f"The questions of {dataset.name} have no options to rotate.", "Leave out --rotate.")
        self._dataset, self._material, self._settings = dataset, material, recipe.models
        self._prompt = load_prompts(recipe.prompts)[CHOICE if dataset.is_choice else OPEN]
        # A limit draws by a hash, so that every model and setting gets the same questions, from all over the release.
        drawn = {one.id for one in sorted(dataset.only(split).entries, key=lambda one: digest(one.id))[:limit]}
        entries = [one for one in dataset.entries if one.id in drawn]
        material.check([one.record for one in entries])
        self.turns = [(one, turn) for one in entries for turn in range(len(one.options) if rotate else 1)]
        self.assumed: Path | None = None  # the record of replies without an address that this run took for its own
        self.run = Run(
            release=dataset.name,
            model=recipe.models.name,
            setting=material.setting,
            tables=material.tables if material.setting in WITH_TABLES else None,
            rotate=rotate,
            split=split,
            limit=limit,
            prompt=self._prompt.id,
            parameters=recipe.models.fingerprint("candidate"),
        )

    def wanted(self, stored: Callable[[], None] = lambda: None, *, dry_run: bool = False) -> Iterator[Request]:
        """Yield the requests that have no reply yet, and call `stored` for each that has one."""
        asker = Asker(self._material.store, self._settings, dry_run=dry_run)
        for entry, turn in self.turns:
            try:
                asker.reply(self._call(entry, turn))
            except Awaited:
                yield from asker.wanted
                asker.wanted.clear()
                continue
            except Rejected:
                pass
            self.assumed = asker.unaddressed.assumed
            stored()

    def complete(self, dispatcher: Dispatcher, stored: Callable[[], None] = lambda: None) -> tuple[Path, Score]:
        """Get the replies and save the run. Return its folder and its score."""
        store = self._material.store
        asker = Asker(store, self._settings, failed=dispatcher.fulfil(self.wanted(stored)))
        lines = [self._line(asker, entry, turn) for entry, turn in self.turns]
        run = self.run.model_copy(update={"usage": asdict(asker.usage)})
        # A run whose record names no server is replaced only by the server that its replies belong to.
        inherits = not run.server or run.server in asker.unaddressed.owners(run.model, "candidate")
        return save_run(store, self._dataset, run, lines, run.unaddressed.folder_name if inherits else "")

    def _call(self, entry: Entry, turn: int) -> Call[str]:
        parts = [*self._material.parts(entry.record), asked(entry.question, rotated(entry.options, turn))]
        return self._prompt.call_for_text(parts, unable=OFFER * (self._material.setting in MAY_BE_UNABLE))

    def _line(self, asker: Asker, entry: Entry, turn: int) -> dict[str, Any]:
        line: dict[str, Any] = {"questionId": entry.id, **({"rotation": turn} if self.run.rotate else {})}
        try:
            reply = asker.reply(self._call(entry, turn))
        except Rejected as rejected:
            return line | {"answer": None, "failed": rejected.detail}
        except Awaited:
            return line | {"answer": None, "failed": "its reply could not be kept in the store"}
        return line | {"answer": reply.text, "ending": reply.ending}
