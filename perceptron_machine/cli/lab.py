"""`perceptron lab`, which serves a web page on which the circuit learns dots that you drag."""

from __future__ import annotations

import secrets
import threading
import webbrowser
from contextlib import suppress
from typing import Any

import click

from perceptron_model.errors import InputError, refuse
from perceptron_model.examples import Pictures

from ..api.training import load
from ..data.examples import PREFIX, find_example
from ..options import DataOptions, Settings, declared, given
from ..web.lab.dots import Dots
from ..web.lab.fields import LABELS, as_texts, example_texts
from ..web.lab.jobs import Question, plan_question
from ..web.lab.server import Server
from ..web.lab.service import Lab
from .flags import command, flags

PORT = 8958


@command(flags(DataOptions), flags(Settings, but=declared(Settings).keys() - LABELS.keys()))
@click.argument("data", required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=PORT,
    metavar="NUMBER",
    help=f"Where to listen, on this computer only; 0 is any free port.  [default: {PORT}]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def lab(data: str | None, port: int, no_browser: bool, **options: Any) -> None:
    """Drag dots in a browser, and watch the circuit learn them. Without DATA it starts a tour."""
    opening = _opening(data, given(options))
    key = secrets.token_urlsafe(12) if data and not find_example(data) else ""
    with _listening(Lab(opening, key), port) as server:
        address = f"{server.address}?key={key}" if key else server.address
        click.echo(f"The lab is at {address}\nPress Ctrl-C to stop it.")
        if not no_browser:  # a browser in the terminal would not return until it is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve_forever()


def _opening(data: str | None, options: dict[str, Any]) -> dict[str, Any] | None:
    """Return what the page shows first: dots and their options, or a set of pictures.

    With no `data` it returns None, and the page starts its guided tour.
    """
    example = find_example(data)
    if data is None or isinstance(example, Pictures):
        refuse(options, "is for dots. Give a file or an example of them as DATA.")
        return None if data is None else {"pictures": data.removeprefix(PREFIX)}
    dots = Dots.of(load(data, **given(options, DataOptions)))
    texts = (example_texts(example) if example else {}) | as_texts(options)
    plan_question(Question(dots, texts, quick=True))  # refuse a bad option where it was typed
    return {"data": dots, "options": texts}


def _listening(service: Lab, port: int) -> Server:
    """Start the server, or say why it cannot have this port."""
    try:
        return Server(service, port)
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}. If another lab is running, use that "
            "one, or give `port=0` for any free port."
        ) from None
