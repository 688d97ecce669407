"""Whom the lab's server answers, and with what. Every request goes to the test's own server."""

import json
import socket
import sys
import threading
from http.client import HTTPConnection
from urllib.request import Request, urlopen

import pytest

from browsing import running_lab
from perceptron_machine.web.lab.server import MOST_BYTES, Server
from perceptron_machine.web.lab.service import Lab


@pytest.fixture(scope="module")
def server():
    with Server(Lab(), 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def request(server, method, path, body=None, **headers):
    connection = HTTPConnection(*server.server_address)
    connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
    with connection.getresponse() as response:
        return response.status, response.headers, response.read()


def test_it_listens_on_the_loopback_address_and_serves_its_page(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"
    status, headers, page = request(server, "GET", "/", Host=f"localhost:{server.server_port}")
    assert status == 200 and b"Perceptron lab" in page
    assert b"default-src 'self'" in page
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert request(server, "POST", "/setup", "{}", Origin=server.address[:-1])[0] == 200


def test_a_files_dots_go_only_to_the_address_that_was_printed(table):
    path = table("1,3,ill\n2,1,well\n")
    with running_lab([sys.executable, "-m", "perceptron_machine"], path) as address:
        origin, _, key = address.partition("/?key=")

        def opening(**visit):
            body, headers = json.dumps(visit).encode(), {"Origin": origin.rstrip("/")}
            with urlopen(Request(f"{origin.rstrip('/')}/setup", body, headers)) as reply:
                return json.load(reply)["opening"]

        assert (opening(), opening(key="guess")) == (None, None)
        assert opening(key=key)["data"]["classes"] == ["ill", "well"]


def test_another_site_gets_no_answer(server):
    other = f"other.invalid:{server.server_port}"
    for method, path, headers in [
        ("GET", "/", {"Host": other}),
        ("GET", "/", {"Origin": f"http://{other}"}),
        ("POST", "/setup", {}),
        ("POST", "/setup", {"Origin": "null"}),
        ("POST", "/setup", {"Origin": "http://127.0.0.1:1"}),
        ("POST", "/setup", {"Host": other, "Origin": f"http://{other}"}),
    ]:
        assert request(server, method, path, **headers)[0] == 403, headers


@pytest.mark.parametrize("path", ["/lab/../server.py", "/shared/__init__.py", "/lab/", "/setup"])
def test_only_the_pages_own_files_are_served(server, path):
    assert request(server, "GET", path)[0] == 404


@pytest.mark.parametrize(("length", "status"), [(str(MOST_BYTES + 1), 413), ("-1", 411)])
def test_a_request_of_the_wrong_size_is_refused_unread(server, length, status):
    headers = {"Origin": server.address[:-1], "Content_Length": length}
    assert request(server, "POST", "/run", **headers)[0] == status


def test_what_is_not_json_gets_a_message(server):
    answer = request(server, "POST", "/run", b"\xff[", Origin=server.address[:-1])[2]
    assert b"The lab cannot use this" in answer


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("nothing.csv", "nothing.csv"),
        ("four-dots --rate 0", "--rate"),
        ("--rate 2", "--rate is for dots"),
        ("four-dots", "--port 0"),
    ],
)
def test_the_command_refuses_before_it_listens(perceptron, server, arguments, words):
    done = perceptron("lab", *arguments.split(), "--no-browser", "--port", server.server_port)
    assert done.status == 2 and words in done.err


@pytest.mark.skipif(sys.platform != "linux", reason="Windows is imitated on Linux")
def test_on_windows_a_second_lab_cannot_take_the_port(server, monkeypatch):
    """Windows' SO_REUSEADDR lets two servers share a port, as SO_REUSEPORT does on Linux."""
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(socket, "SO_REUSEADDR", socket.SO_REUSEPORT)
    with Server(server.lab, 0) as first, pytest.raises(OSError, match="in use"):
        Server(server.lab, first.server_port).server_close()


def test_a_stopped_labs_port_can_be_taken_at_once(server):
    with Server(server.lab, 0) as first, socket.create_connection(first.server_address) as page:
        first.get_request()[0].close()  # the side that closes first keeps the port waiting
        assert page.recv(1) == b""
    Server(server.lab, first.server_port).server_close()


def test_it_starts_without_looking_up_the_computers_name(server, monkeypatch):
    monkeypatch.setattr(socket, "getfqdn", lambda *_: pytest.fail("This stalls some Macs."))
    Server(server.lab, 0).server_close()
