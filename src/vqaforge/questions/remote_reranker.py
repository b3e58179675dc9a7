"""Scoring pairs of descriptions on a server's /rerank: vLLM, llama.cpp or Text Embeddings Inference (TEI)."""

from __future__ import annotations

import math
import os
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Literal

import requests

from vqaforge.core.errors import VqaforgeError

Scale = Literal["auto", "logit", "probability"]
_CHUNK = 32  # TEI takes no more texts at once
_MAX_CHARACTERS = 1_000  # of a text: more than the local reranker reads
_WAITS = (0.5, 2.0, 6.0)  # seconds before each retry
_MAX_WAIT = 60
_TIMEOUT = (10, 120)
_PASSING = (408, 429, 500, 502, 503, 504)
_TOO_LONG = re.compile(r"too (large|long)|context (length|size)|maximum (model )?length|less than \d+ tokens", re.I)
# Any reranker's logits for an answer and for nonsense reach beyond 0 to 1.
_PROBE = ("Which city is the capital of France?", ["Paris is the capital of France.", "Knead the dough.", "7 31 4"])
_CHECK_URL = "Check that pairs.reranker_url is a vLLM, llama.cpp (--reranking) or TEI server that runs pairs.reranker."


@dataclass(frozen=True)
class _Server:
    url: str
    model: str
    key_env: str
    scale: Scale
    tei: bool  # takes `texts`, not `documents`
    raw: bool  # whether to ask TEI for logits


class _Refused(VqaforgeError):
    """The server does not take the request as it is."""


def score_remotely(
    url: str, model: str, pairs: Sequence[tuple[str, str]], *, key_env: str = "", scale: Scale = "auto"
) -> list[float]:
    """The model's logit for each pair. `key_env` names the environment variable that holds the server's key."""
    if not pairs:
        return []
    server = _find(url, model, key_env, scale)
    texts: dict[str, dict[str, None]] = defaultdict(dict)
    for query, text in pairs:
        texts[query][text] = None
    scores: dict[tuple[str, str], float] = {}
    with requests.Session() as session:
        for query, wanted in texts.items():
            for start in range(0, len(wanted), _CHUNK):
                chunk = list(wanted)[start : start + _CHUNK]
                scores |= zip(((query, text) for text in chunk), _fitted(session, server, query, chunk), strict=True)
    return [_logit(scores[query, text], server) for query, text in pairs]


@cache
def _find(url: str, model: str, key_env: str, scale: Scale) -> _Server:
    """The path, dialect and scale of a server, by trying them on a fixed question."""
    refusals = []
    with requests.Session() as session:
        for path, tei in product(_paths(url), (False, True)):
            server = _Server(path, model, key_env, scale, tei, raw=scale != "probability")
            try:
                scores = _ask(session, server, *_PROBE)
            except _Refused as refused:
                refusals.append(refused)
                continue
            seen: Scale = "probability" if all(0 <= score <= 1 for score in scores) else "logit"
            return replace(server, scale=seen if scale == "auto" else scale)
    raise refusals[0]


def _paths(url: str) -> list[str]:
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url):
        cause = "pairs.reranker_url is not a plain http or https address."
        raise VqaforgeError(
            cause, "Give one such as http://localhost:8000, and any key through pairs.reranker_key_env."
        )
    url = url.rstrip("/")
    if re.search(r"/rerank(ing)?$", url.partition("//")[2]):
        return [url]
    root = url.removesuffix("/v1")
    return [f"{url}/rerank", f"{root}/v1/rerank" if url == root else f"{root}/rerank"]


def _fitted(
    session: requests.Session, server: _Server, query: str, texts: list[str], most: int = _MAX_CHARACTERS
) -> list[float]:
    """Scores, of fewer or shorter texts at a time if the server needs that."""
    try:
        return _ask(session, server, query[:most], [text[:most] for text in texts])
    except _Refused as refused:
        if "allowed batch size" in refused.cause and (half := len(texts) // 2):
            parts = (texts[:half], texts[half:])
            return [score for part in parts for score in _fitted(session, server, query, part, most)]
        if _TOO_LONG.search(refused.cause) and most > 100:
            return _fitted(session, server, query, texts, most // 2)
        raise


def _ask(session: requests.Session, server: _Server, query: str, texts: list[str]) -> list[float]:
    body: dict[str, object] = {"model": server.model, "query": query, "documents": texts, "top_n": len(texts)}
    if server.tei:
        body = {"query": query, "texts": texts, "raw_scores": server.raw, "truncate": True}
    reply = _post(session, server, body)
    try:
        parsed = reply.json()
        results = parsed if isinstance(parsed, list) else parsed["results"]
        scores = {one["index"]: one["relevance_score" if "relevance_score" in one else "score"] for one in results}
        ordered = [scores[index] for index in range(len(texts))]
        if len(results) == len(texts) and all(
            type(score) in (int, float) and math.isfinite(score) for score in ordered
        ):
            return [float(score) for score in ordered]
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        pass
    raise _Refused(f"The reranker at {server.url} did not give one score a text: {_said(reply, server)}", _CHECK_URL)


def _post(session: requests.Session, server: _Server, body: dict[str, object]) -> requests.Response:
    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers.update({"Authorization": f"Bearer {_key(server)}"} if server.key_env else {})
        return request

    for wait in (*_WAITS, None):
        asked = ""
        try:
            reply = session.post(server.url, json=body, auth=sign, timeout=_TIMEOUT, allow_redirects=False)
        except (requests.RequestException, ValueError) as error:
            fault = f"does not answer ({type(error).__name__})"
        else:
            if reply.status_code == 200:
                return reply
            fault, asked = f"answered {reply.status_code}: {_said(reply, server)}", reply.headers.get("Retry-After", "")
            if reply.status_code in (401, 403):
                cause = f"The reranker at {server.url} {'refused the' if server.key_env else 'wants a'} key."
                raise VqaforgeError(cause, "Set pairs.reranker_key_env to the name of a variable that holds its key.")
            if reply.status_code not in _PASSING or (reply.status_code == 500 and _TOO_LONG.search(fault)):
                raise _Refused(f"The reranker at {server.url} {fault}", _CHECK_URL)
        if wait is not None:
            time.sleep(min(float(asked), _MAX_WAIT) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked) else wait)
    remedy = "Start the server or correct pairs.reranker_url, then run again."
    raise VqaforgeError(f"After {len(_WAITS) + 1} tries, the reranker at {server.url} {fault}", remedy)


def _key(server: _Server) -> str:
    # The variable goes unnamed, as the setting may hold the key itself by mistake.
    if not re.fullmatch(r"[!-~]+", key := os.environ.get(server.key_env, "").strip()):
        cause = "The environment variable that pairs.reranker_key_env names holds no usable key."
        raise VqaforgeError(cause, "Export the reranker's key under that name. The setting is the name, not the key.")
    return key


def _said(reply: requests.Response, server: _Server) -> str:
    text = reply.content[:10_000].decode(errors="replace")
    return " ".join((text.replace(_key(server), "[key]") if server.key_env else text).split())[:300] or "(nothing)"


def _logit(score: float, server: _Server) -> float:
    if server.scale == "logit":
        return score
    if not 0 <= score <= 1:
        cause = f"The reranker at {server.url} gave the score {score:g}, which is no probability."
        raise VqaforgeError(cause, "Set pairs.reranker_scale to logit.")
    chance = min(max(score, 1e-30), 1 - 1e-12)
    return math.log(chance / (1 - chance))
