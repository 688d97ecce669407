"""The templates of an export's README, C, FuseSoC core file and skeletons."""

from pathlib import Path

from perceptron_sim.templates import Templates


def c_string(text: str) -> str:
    """Return the text as a C string in UTF-8. `?` is escaped too, as two can start a trigraph."""
    plain = set(range(32, 127)) - set(b'"\\?')
    bytes_ = text.encode(errors="replace")
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in bytes_) + '"'


def c_integer(value: int) -> str:
    """Return a 64-bit number as C code. The lowest has no literal, as C reads its minus apart."""
    return "INT64_MIN" if value == -(2**63) else str(value)


render = Templates(Path(__file__).parent, c_string, c_integer).render
