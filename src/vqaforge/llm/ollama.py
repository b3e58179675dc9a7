"""Finding out from Ollama whether it read the whole of a prompt."""

from __future__ import annotations

from vqaforge.core.json_fields import field, parse_json
from vqaforge.llm.request import Request, Turn
from vqaforge.llm.server import Server

_PADDING = "Read on."


def ollama_probe(request: Request) -> Request:
    """Return the request with some words added at the front, and with room for one token of reply.

    Ollama drops what does not fit from the front. So if these words leave its count of input tokens as it was, the
    prompt was truncated.
    """
    turns = list(request.turns)
    first = next(place for place, turn in enumerate(turns) if turn.speaker == "user")
    turns[first] = Turn(speaker="user", parts=(_PADDING, *turns[first].parts))
    return request.changed(turns=turns, max_tokens=1)


def ollama_context_length(server: Server, model: str) -> int:
    """Return the context length of a model that Ollama has loaded, or 0 if the server does not say."""
    url = str(server.client.base_url.join("../api/ps"))
    answer = server.attempt(lambda: server.client.get(url, cast_to=bytes))
    running = parse_json(answer.decode(errors="replace")) if isinstance(answer, bytes) else None
    for loaded in field(running, list, "models") or []:
        if field(loaded, str, "name") in (model, f"{model}:latest"):
            return field(loaded, int, "context_length") or 0
    return 0
