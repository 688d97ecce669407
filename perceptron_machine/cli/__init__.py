"""The `perceptron` command. Each module here parses options, calls the library and prints."""

from __future__ import annotations

import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from perceptron_model.errors import DataWarning, PerceptronError

from .. import __version__

# Command: (its module, one line of help). A module is imported only when its command runs.
COMMANDS = {
    "demo": ("compare", "Watch the circuit learn OR and four dots, and fail at XOR."),
    "lab": ("lab", "Drag dots in a browser, and watch the circuit learn them."),
    "examples": ("examples", "List the built-in examples, or print the points of one."),
    "run": ("run", "Train on one engine."),
    "compare": ("compare", "Co-simulate the circuit and the floating-point model."),
    "predict": ("predict", "Apply a saved model to new rows."),
    "stream": ("predict", "Predict each row of a pipe, then learn from it."),
    "mark1": ("run", "Teach images to the Mark I: retina, association and response units."),
    "analyze": ("analyze", "Say whether a line separates the data, and bound the mistakes."),
    "size": ("analyze", "Find the fewest bits that do the job."),
    "diff": ("compare", "Compare two traces, and name the mistake."),
    "exercise": ("classroom", "Set each student a small task to work by hand, with its key."),
    "grade": ("classroom", "Mark a class: HDL, Python, or traces worked by hand."),
    "export": ("export", "Write Verilog or VHDL, with a self-checking testbench."),
    "prove": ("prove", "Prove properties of the exported Verilog."),
    "boards": ("boards", "List the boards."),
    "estimate": ("boards", "Give the core's area and speed on a board."),
    "build": ("boards", "Make a bitstream for a board."),
    "flash": ("boards", "Program a board with a bitstream."),
    "status": ("link", "Ask a board for its design, and for what it has learned by itself."),
    "virtual-board": ("link", "Simulate a whole board behind a serial port."),
}
HELP_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class Commands(click.Group):
    """The subcommands of `perceptron`, such as `run` and `export`, as a Click group."""

    running: click.Command | None = None  # the one that the user asked for

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        self.running = command
        if command:
            with suppress(click.UsageError):  # the command's own parsing reports it
                parser = command.make_parser(click.Context(command, parent=ctx))
                _warn_of_repeats(parser.parse_args(list(arguments))[2])
        return name, command, arguments

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, about) for name, (_, about) in COMMANDS.items()])


def _warn_of_repeats(given: list[click.Parameter]) -> None:
    """Warn of each option that was given twice, though only one value can count."""
    for option in dict.fromkeys(given):
        if given.count(option) > 1 and not option.multiple:
            _show_warning(f"{option.opts[0]} is given more than once. Only the last one counts.")


@click.group(cls=Commands, context_settings=HELP_SETTINGS)
@click.version_option(__version__)
def perceptron() -> None:
    """A perceptron that learns in hardware. Start with: perceptron demo

    DATA is a file of samples, or a built-in example.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and turn every expected failure into one message and an exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may be outside its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _stopping_like_ctrl_c(), warnings.catch_warnings():
            warnings.simplefilter("default", DataWarning)
            warnings.showwarning = _show_warning
            status = perceptron.main(arguments, "perceptron", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = 2
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted.", err=True)
        status = 130
    except PerceptronError as error:
        click.echo(f"Error: {in_flags(error)}", err=True)
        status = error.exit_status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        click.echo(f"Error: {place}{error.strerror or error}.", err=True)
        status = 2
    except MemoryError:
        click.echo("Error: Out of memory. Use fewer rows or columns, or free some.", err=True)
        status = 2
    sys.exit(status or 0)


@contextmanager
def _stopping_like_ctrl_c() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C, so that models are saved and child processes ended."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {number: signal.getsignal(number) for number in numbers}

    def stop(*_: object) -> NoReturn:
        for number in numbers:  # a closing terminal hangs up twice
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number, handler in handlers.items():
        if handler != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def in_flags(message: object) -> str:
    """Rewrite the options in a message as flags, such as `max_passes` as --max-passes."""
    from ..spelling import as_flags  # late, so that --help need not load NumPy

    assert isinstance(perceptron, Commands)
    parameters = perceptron.running.params if perceptron.running else []
    return as_flags(str(message), ["every_sample", *(str(flag.name) for flag in parameters)])


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {in_flags(message)}", err=True)
