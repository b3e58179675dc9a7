"""What a model charges."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from importlib.resources import files

from vqaforge.llm.settings import LOCAL, ModelSettings, Price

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
