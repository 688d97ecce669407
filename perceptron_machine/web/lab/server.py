"""The lab's web server. It listens only on this computer, and answers only its own page.

Any site that is open in the user's browser can send requests to this computer. So the server checks
the Origin header, which says what page sent a request. It checks the Host header too, in case a
site has pointed its own name at 127.0.0.1.
"""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from .files import TYPES, page_files
from .service import Lab

LOOPBACK = "127.0.0.1"
MOST_BYTES = 400_000


class Server(ThreadingTCPServer):
    """Serves a lab on a port of the loopback address. Port 0 takes any that is free.

    It is no `HTTPServer`, since that looks up the computer's name, which stalls some Macs.
    """

    daemon_threads = True
    request_queue_size = 64  # a browser asks for all the scripts at once

    def __init__(self, lab: Lab, port: int) -> None:
        # Elsewhere this frees the port of a lab that has stopped. Windows would share a live one's.
        self.allow_reuse_address = sys.platform != "win32"
        super().__init__((LOOPBACK, port), Handler)
        self.server_port = self.server_address[1]
        self.lab, self.files = lab, page_files()
        suffix = "" if self.server_port == 80 else f":{self.server_port}"
        self.hosts = LOOPBACK + suffix, "localhost" + suffix
        self.address = f"http://{self.hosts[0]}/"


class Handler(BaseHTTPRequestHandler):
    """Answers one HTTP request: a GET for a file of the page, or a POST with a question."""

    server: Server
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # the page was closed
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, so that the terminal stays quiet."""

    def do_GET(self) -> None:
        # A request only ever picks one of the page's files, so it cannot name a path.
        name = self.path.partition("?")[0].removeprefix("/") or "index.html"
        if not self._is_from_our_page():
            self._refuse(HTTPStatus.FORBIDDEN)
        elif name not in self.server.files:
            self._refuse(HTTPStatus.NOT_FOUND)
        else:
            self._send(TYPES[Path(name).suffix], self.server.files[name])

    def do_POST(self) -> None:
        topic, length = self.path.removeprefix("/"), self.headers.get("Content-Length", "")
        if not self._is_from_our_page():
            self._refuse(HTTPStatus.FORBIDDEN)
        elif topic not in self.server.lab.topics:
            self._refuse(HTTPStatus.NOT_FOUND)
        elif not re.fullmatch("[0-9]{1,18}", length):
            self._refuse(HTTPStatus.LENGTH_REQUIRED)
        elif int(length) > MOST_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        else:
            self._send("application/json", self.server.lab.ask(topic, self.rfile.read(int(length))))

    def _is_from_our_page(self) -> bool:
        """Tell whether the request comes from the lab's own page, or opens that page."""
        host, origin = self.headers.get("Host"), self.headers.get("Origin")
        # Browsers send an Origin with every POST, and none when they open an address.
        opening = self.command == "GET" and origin is None
        return host in self.server.hosts and (opening or origin == f"http://{host}")

    def _refuse(self, status: HTTPStatus) -> None:
        """Send an error, with the address at which the lab does answer."""
        text = f"{status.phrase}. The lab is at {self.server.address}\n"
        self._send("text/plain", text.encode(), status)

    def _send(self, kind: str, body: bytes, status: HTTPStatus = HTTPStatus.OK) -> None:
        """Send a response, with the headers that keep other sites from using it."""
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
