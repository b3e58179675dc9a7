"""A web site on loopback, which can be slow, endless, huge or a liar.

with Site() as site:
    site.add("/a.png", png, {"ETag": '"1"'})
    site.add("/slow.png", after(5, reply(png)))
    ...  # collect from site.url("/a.png")
    assert site.paths == ["/robots.txt", "/a.png"]
"""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from standin.handler import KeptAlive


@dataclass
class Request:
    path: str
    query: dict
    headers: object
    at: float
    status: int = 0


class Site:
    """A path's answer is bytes or text, or a function of the request's handler. `most` counts those open at once."""

    def __init__(self, address="127.0.0.1"):
        self.log, self.open, self.most, self.lock = [], 0, 0, threading.Lock()
        self.closing, self._answers = threading.Event(), {}
        self._server = _Server((address, 0), _Handler)
        self._server.site, self._server.connections = self, set()
        self.root = f"http://{address}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def url(self, path):
        return self.root + path

    def add(self, path, body=b"", headers=(), status=200):
        self._answers[path] = body if callable(body) else reply(body, headers, status)
        return self.url(path)

    def redirect(self, path, target):
        return self.add(path, b"", {"Location": target}, 302)

    @property
    def paths(self):
        return [request.path for request in self.log]

    def answer(self, handler):
        self._answers.get(handler.asked.path, reply(b"Not found", status=404))(handler)


def reply(body=b"", headers=(), status=200):
    """An honest answer, which is 304 if the client has this version."""
    body = body.encode() if isinstance(body, str) else body
    pairs = list(headers.items() if isinstance(headers, dict) else headers)

    def answer(handler):
        same = any(
            (name, handler.headers.get(asking)) in pairs
            for name, asking in (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"))
        )
        handler.asked.status = 304 if same else status
        handler.send_response(handler.asked.status)
        for name, value in pairs if same else [*pairs, ("Content-Length", len(body))]:
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(b"" if same else body)

    return answer


def in_turn(*answers):
    """Each once, and the last from then on."""
    left = list(answers)
    return lambda handler: (left.pop(0) if len(left) > 1 else left[0])(handler)


def after(seconds, answer):
    """Counted as open while it waits."""

    def late(handler):
        site = handler.server.site
        with site.lock:
            site.open += 1
            site.most = max(site.most, site.open)
        site.closing.wait(seconds)
        with site.lock:
            site.open -= 1
        answer(handler)

    return late


def raw(start, then=b"", pause=0.0, ended=None):
    """These very bytes, and `then` over and over until the client leaves, which sets `ended`."""

    def answer(handler):
        handler.close_connection = True
        with suppress(OSError):
            handler.wfile.write(start)
            while then and not handler.server.site.closing.wait(pause):
                handler.wfile.write(then)
        if ended:
            ended.set()

    return answer


def drip(start, ended=None):
    return raw(start, b"x", 0.02, ended)


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(KeptAlive):
    def do_GET(self):
        parts = urlsplit(self.path)
        self.asked = Request(unquote(parts.path), dict(parse_qsl(parts.query)), self.headers, time.monotonic())
        self.server.site.log.append(self.asked)
        self.server.site.answer(self)

    def log_message(self, *_):
        pass
