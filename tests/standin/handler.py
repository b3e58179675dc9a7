"""What the stand-ins' request handlers share."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler


class KeptAlive(BaseHTTPRequestHandler):
    """Lists its connection in `server.connections`, so that closing the server can cut it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):
            super().handle()
        self.server.connections.discard(self.connection)
