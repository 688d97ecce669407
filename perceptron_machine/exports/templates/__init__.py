"""The templates of an export's README, C code, package file and empty modules to fill in."""

from pathlib import Path

from perceptron_sim.templates import Templates


def c_string(text: str) -> str:
    """Return the text as a C string literal in UTF-8.

    `?` is escaped too, as C may read `??` as the start of a special sequence, a trigraph.
    """
    plain = set(range(32, 127)) - set(b'"\\?')
    bytes_ = text.encode(errors="replace")
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in bytes_) + '"'


def c_integer(value: int) -> str:
    """Return a 64-bit number as C code.

    The lowest, -2**63, cannot be written plainly: C reads it as minus 2**63, which does not fit.
    """
    return "INT64_MIN" if value == -(2**63) else str(value)


render = Templates(Path(__file__).parent, c_string, c_integer).render
