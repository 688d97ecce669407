"""Building a block without the time that MyHDL spends on reading source code."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, FrameType, FunctionType, SimpleNamespace

from myhdl import _block, _instance, _util


def _stack() -> list[tuple[FrameType, None, None, str]]:
    """What MyHDL reads of `inspect.stack()`: the nearest few frames and their functions' names."""
    frames: list[tuple[FrameType, None, None, str]] = []
    frame = sys._getframe().f_back
    while frame and len(frames) < 8:
        frames.append((frame, None, None, frame.f_code.co_name))
        frame = frame.f_back
    return frames


@cache
def _source_lines(code: CodeType, _file: str) -> tuple[list[str], int]:
    """Code from two files can be equal, so the file is part of the key."""
    return inspect.getsourcelines(code)


def _getsourcelines(process: FunctionType) -> tuple[list[str], int]:
    return _source_lines(process.__code__, process.__code__.co_filename)


_SHORT_CUTS = {
    "stack": _stack,
    "getsourcelines": _getsourcelines,
    "getsource": lambda process: "".join(_getsourcelines(process)[0]),
}


@contextmanager
def fast_elaboration() -> Iterator[None]:
    """Spare MyHDL a look at the source of every caller, and a second look at any process's."""
    quick = SimpleNamespace(**vars(inspect) | _SHORT_CUTS)
    _block.inspect = _instance.inspect = _util.inspect = quick
    try:
        yield
    finally:
        _block.inspect = _instance.inspect = _util.inspect = inspect
