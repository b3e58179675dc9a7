"""How a run may spend money. None of it changes a release, so it is no part of a recipe."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import PathName, user_path
from vqaforge.llm.api_keys import read_key
from vqaforge.llm.call import Role
from vqaforge.llm.costs import price_of
from vqaforge.llm.settings import LOCAL, ModelSettings, section_of


@dataclass(frozen=True)
class Spending:
    """The flags --budget, --batch and --dry-run. They never change a release, so they are no part of a recipe."""

    budget: float | None = None  # US dollars for this run
    batch: str | None = None  # None calls live, "" uses the Batch API, anything else names a folder
    dry_run: bool = False

    @classmethod
    def of(cls, budget: float | None, batch: bool | PathName | None, dry_run: bool) -> Spending:
        """Take `batch` as users give it, where True means the Batch API."""
        return cls(
            budget, "" if batch is True else None if batch is False or batch is None else os.fspath(batch), dry_run
        )

    def check(self, settings: ModelSettings, roles: Iterable[Role]) -> None:
        """Raise `UsageError` for what is sure to go wrong later. Roles without a model are passed over."""
        if self.budget is not None and not (math.isfinite(self.budget) and self.budget >= 0):
            raise UsageError(f"The budget cannot be {self.budget}.", "Give US dollars, as in --budget 2.50.")
        if self.batch and (folder := user_path(self.batch)).exists() and not folder.is_dir():
            raise UsageError(f"--batch {folder} is a file.", "Give the folder that holds the requests and outputs.")
        for role in roles:
            target = settings.target(role)
            if target.name == LOCAL:
                raise UsageError(f"{LOCAL} names no model.", "For example: local:HuggingFaceTB/SmolVLM-500M-Instruct")
            if not target.name or target.is_local:
                continue
            if self.budget is not None and price_of(target.name, settings) is None:
                raise UsageError(
                    f"A budget cannot be kept, since {target.name} has no price.",
                    "Give its US dollars for a million tokens in the recipe, under [models.prices]: "
                    f"{json.dumps(target.name)} = {{ input = 0.50, output = 2.00 }}",
                )
            if target.is_openai and not (self.dry_run or self.batch) and not read_key(target.key_env):
                name = f"Set {target.key_env}" if target.key_env else f"Name its variable in {section_of(role)}.key_env"
                raise UsageError(
                    f"The {role} would call {target.name} at OpenAI, and there is no key.",
                    f"{name}, or give another server's address with --base-url.",
                )
            if not (self.dry_run or self.batch):
                read_key(target.key_env)
