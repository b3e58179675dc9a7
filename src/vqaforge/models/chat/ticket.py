"""What has to be remembered of a request while it is out."""

from __future__ import annotations

import math
from dataclasses import dataclass

from vqaforge.models.chat.call import Role
from vqaforge.models.chat.prices import highest_cost, price_of
from vqaforge.models.chat.request import Request
from vqaforge.models.chat.settings import ModelSettings
from vqaforge.models.chat.tokens import SMALLEST_CONTEXT, least_input, least_kept, most_input

_END_MARKS = 8  # tokens that servers count beyond the cap


@dataclass(frozen=True)
class Ticket:
    """Enough to price, check and store its reply, even in a later run."""

    key: str
    role: Role
    prompt: str
    model: str
    attempt: int
    reply_schema: str | None
    batch: bool
    least_input: int
    most_input: int
    most_output: int
    most_usd: float  # 0 if the model has no price
    margin: float = 1.0
    least_kept: int = SMALLEST_CONTEXT  # a ticket in a ledger may lack it

    @classmethod
    def of(cls, request: Request, settings: ModelSettings, *, batch: bool, margin: float = 1.0) -> Ticket:
        """`margin` widens the bound on input for a server that has been seen to count more."""
        most = math.ceil(most_input(request) * margin), request.max_tokens + _END_MARKS
        price = price_of(request.model, settings)
        usd = highest_cost(price, *most, batch=batch) if price else 0.0
        names = request.key, request.role, request.prompt, request.model
        least, kept = least_input(request), least_kept(request)
        return cls(*names, request.attempt, request.reply_schema, batch, least, *most, usd, margin, kept)
