"""Telling from a reply's count of tokens that its server silently dropped part of the prompt."""

from __future__ import annotations

from vqaforge.models.chat.faults import Fault
from vqaforge.models.chat.replies import Reply
from vqaforge.models.chat.request import Request
from vqaforge.models.chat.settings import LOCAL
from vqaforge.models.chat.tokens import least_input, least_kept

_LEEWAY = 0.9  # of a lower bound


def is_count(tokens: int, kept: int) -> bool:
    """Less than even a truncated prompt would keep is a server's way of counting, and shows nothing."""
    return tokens >= _LEEWAY * kept


def falls_short(reply: Reply, least: int, kept: int) -> bool:
    """`least` and `kept` are the request's `least_input` and `least_kept`. A `local:` model never truncates."""
    read = reply.input_tokens + reply.cached_apart
    return not reply.model.startswith(LOCAL) and is_count(read, kept) and read < _LEEWAY * least


def is_truncated(reply: Reply, request: Request) -> bool:
    return falls_short(reply, least_input(request), least_kept(request))


def truncation(reply: Reply) -> Fault:
    return Fault(
        "too-long",
        f"the server dropped part of the prompt to fit its context, and read only {reply.input_tokens:,} tokens; "
        "give it more (OLLAMA_CONTEXT_LENGTH), and set models.context_tokens to the same number",
    )
