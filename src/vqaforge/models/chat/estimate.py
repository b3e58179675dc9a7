"""What requests would cost, for a dry run."""

from __future__ import annotations

from collections.abc import Iterable

from vqaforge.models.chat.prices import cost, price_of
from vqaforge.models.chat.request import Request, distinct
from vqaforge.models.chat.settings import ModelSettings
from vqaforge.models.chat.ticket import Ticket
from vqaforge.models.chat.tokens import likely_input
from vqaforge.models.chat.usage import Usage


def estimate(requests: Iterable[Request], settings: ModelSettings, *, batch: bool) -> tuple[Usage, Usage]:
    """The likely usage, and the most that a budget would reserve. A request counts once; repairs are not foreseen."""
    likely = most = Usage()
    for request in distinct(requests):
        price, ticket = price_of(request.model, settings), Ticket.of(request, settings, batch=batch)
        tokens = min(likely_input(request), ticket.most_input), min(request.typical_tokens, request.max_tokens)
        likely += Usage(1, *tokens, cost(price, *tokens, batch=batch) if price else 0.0, int(not price))
        most += Usage(1, ticket.most_input, ticket.most_output, ticket.most_usd, int(not price))
    return likely, most
