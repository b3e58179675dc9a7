"""Money: what models charge, and the budget of a run."""

from __future__ import annotations

import json
import math
import os
import re
import threading
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from vqaforge.core.errors import Paused, UsageError
from vqaforge.core.paths import PathName, user_path
from vqaforge.llm.api_keys import read_key
from vqaforge.llm.call import Role
from vqaforge.llm.settings import LOCAL, ModelSettings, Price, section_of
from vqaforge.llm.usage import Usage, dollars

_DATE = re.compile(r"-20\d\d-?\d\d-?\d\d$")
_FREE = Price(input=0, output=0)


def price_of(model: str, settings: ModelSettings) -> Price | None:
    """Return the recipe's price for the model, or else the shipped one. The two are never merged.

    A dated name falls back on the undated one, and on nothing looser.
    """
    if model.startswith(LOCAL):
        return _FREE
    names = (model, _DATE.sub("", model))
    return next((prices[name] for prices in (settings.prices, _shipped()) for name in names if name in prices), None)


def cost(price: Price, tokens_in: int, tokens_out: int, *, batch: bool, cached: int = 0, written: int = 0) -> float:
    """Return the cost in dollars. `cached` and `written` are the input read from and written to the prompt cache."""
    cached = 0 if batch or price.cached is None else min(cached, tokens_in)  # not every model adds the two discounts
    written = 0 if price.cache_write is None else min(written, tokens_in - cached)
    paid_in = (tokens_in - cached - written) * price.input
    paid_in += cached * (price.cached or 0) + written * (price.cache_write or 0)
    paid_out = tokens_out * price.output
    total = 2 * paid_in + 1.5 * paid_out if 0 < price.long_after < tokens_in else paid_in + paid_out
    return total * (price.batch if batch else 1) / 1e6


def highest_cost(price: Price, tokens_in: int, tokens_out: int, *, batch: bool) -> float:
    """Return the most that a call can cost, whatever the prompt cache does."""
    cases = ((0, 0), (tokens_in, 0), (0, tokens_in))
    return max(cost(price, tokens_in, tokens_out, batch=batch, cached=read, written=put) for read, put in cases)


@cache
def _shipped() -> dict[str, Price]:
    table = tomllib.loads((files("vqaforge") / "data" / "prices.toml").read_text("utf-8"))
    return {name: Price(**fields) for name, fields in table["prices"].items()}


class Budget:
    """The spending of one run. A call in flight counts at its highest cost, so the bill cannot pass the limit."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit  # in US dollars
        self.spent = Usage()
        self.unconfirmed = 0.0  # the most that calls without an answer may have been billed
        self.in_batches = 0.0  # the most that batches still out can cost
        self._reserved: list[float] = []
        self._changed = threading.Condition()

    def fits(self, usd: float) -> bool:
        if self.limit is None or not usd:
            return True
        with self._changed:
            return self.spent.usd + self.unconfirmed + self.in_batches + sum(self._reserved) + usd <= self.limit

    @contextmanager
    def reserve(self, usd: float) -> Iterator[None]:
        """Reserve the highest cost of one call, waiting for calls in flight if need be.

        Raises `Paused` if it cannot fit. The caller records the real cost with `spend` before it leaves the block.
        """
        with self._changed:
            self._changed.wait_for(lambda: self.fits(usd) or not self._reserved)
            if not self.fits(usd):
                raise self.exceeded(usd)
            self._reserved.append(usd)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(usd)
                self._changed.notify_all()

    def spend(self, usage: Usage) -> None:
        with self._changed:
            self.spent += usage

    def add_unconfirmed(self, usd: float) -> None:
        with self._changed:
            self.unconfirmed += usd

    def exceeded(self, usd: float) -> Paused:
        """Return the error that says why a call that may cost `usd` is not made."""
        limit = dollars(self.limit or 0)
        if usd > (self.limit or 0):
            which = "the next call" if self.spent.calls else "even one call"
            return Paused(
                f"The budget of {limit} does not cover {which}, which may cost up to {dollars(usd)}.",
                "Run the command again with a larger --budget; replies so far are kept.",
            )
        used = [f"{dollars(self.spent.usd)} spent"]
        used += [f"up to {dollars(self.unconfirmed)} for calls that went unanswered"] * bool(self.unconfirmed)
        used += [f"up to {dollars(self.in_batches)} for batches that are still out"] * bool(self.in_batches)
        return Paused(
            f"The budget of {limit} is reached: {', '.join(used)}, and the next call may cost {dollars(usd)}.",
            f"Run the same command again to spend up to {limit} more, or raise --budget; replies so far are kept.",
        )


@dataclass(frozen=True)
class SpendingOptions:
    """The flags --budget, --batch and --dry-run. They never change a release, so they are no part of a recipe."""

    budget: float | None = None  # US dollars for this run
    batch: str | None = None  # None calls live, "" uses the Batch API, anything else names a folder
    dry_run: bool = False

    @classmethod
    def of(cls, budget: float | None, batch: bool | PathName | None, dry_run: bool) -> SpendingOptions:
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
