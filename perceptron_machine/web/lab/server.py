"""The lab's web server. It listens only on this computer, and answers only its own page.

Any site that is open in the user's browser can send requests to this computer. So the server checks
the Origin header, which says what page sent a request. It checks the Host header too, in case a
site has pointed its own name at 127.0.0.1.
"""

from __future__ import annotations

import hashlib
import re
import sys
from base64 import b64encode
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

import msgspec

from .. import shared
from ..html import render_page
from ..verdicts import AGREEMENT, LEARNING, PageVerdict
from .mark1 import PICTURES
from .service import Lab

LOOPBACK = "127.0.0.1"
MOST_BYTES = 400_000
PAGE = Path(__file__).parent / "page"
TYPES = {".css": "text/css", ".js": "text/javascript"}
IMPORT_MAP = '{"imports": {"shared/": "/shared/", "lab/": "/lab/"}}'
DIGEST = b64encode(hashlib.sha256(IMPORT_MAP.encode()).digest()).decode()
POLICY = (
    f"default-src 'self'; script-src 'self' 'sha256-{DIGEST}'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
"""The page may load only our files, and run no inline script but its import map."""


def _files() -> dict[str, tuple[str, bytes]]:
    """Return the type and contents of every file that is served, by its address.

    A request only ever picks one of these, so it cannot name a path.
    """
    found = {
        f"/{name}/{path.name}": (TYPES[path.suffix], path.read_bytes())
        for name, folder in {"lab": PAGE, "shared": shared.FOLDER}.items()
        for path in folder.iterdir()
        if path.suffix in TYPES
    }
    verdicts = {"learning": PageVerdict(LEARNING), "agreement": PageVerdict(AGREEMENT)}
    page = render_page(PAGE / "index.html", import_map=IMPORT_MAP, pictures=PICTURES, **verdicts)
    return found | {"/": ("text/html", page.encode())}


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
        self.lab, self.files = lab, _files()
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
        file = self.server.files.get(self.path.partition("?")[0])
        if not self._is_from_our_page():
            self._refuse(HTTPStatus.FORBIDDEN)
        elif file is None:
            self._refuse(HTTPStatus.NOT_FOUND)
        else:
            self._send(*file)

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
            body, page = self.rfile.read(int(length)), self.headers.get("Lab-Page", "")
            reply = self.server.lab.ask(topic, body, page)
            self._send("application/json", msgspec.json.encode(reply))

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
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
