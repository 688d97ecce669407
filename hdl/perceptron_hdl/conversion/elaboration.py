"""A quicker way to build MyHDL blocks, which skips most of MyHDL's reading of source code."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, FrameType, FunctionType, SimpleNamespace

from myhdl import _block, _instance, _util


def _stack() -> list[tuple[FrameType, None, None, str]]:
    """Return the part of `inspect.stack()` that MyHDL uses: a few frames and their functions'
    names.
    """
    frames: list[tuple[FrameType, None, None, str]] = []
    frame = sys._getframe().f_back
    while frame and len(frames) < 8:
        frames.append((frame, None, None, frame.f_code.co_name))
        frame = frame.f_back
    return frames


@cache
def _source_lines(code: CodeType, _file: str) -> tuple[list[str], int]:
    """Return a function's source lines and first line number, and cache them."""
    # Code objects from two files can be equal, so `_file` is there to tell them apart in the cache.
    return inspect.getsourcelines(code)


def _getsourcelines(process: FunctionType) -> tuple[list[str], int]:
    """Do what `inspect.getsourcelines` does, from a cache."""
    return _source_lines(process.__code__, process.__code__.co_filename)


_SHORT_CUTS = {
    "stack": _stack,
    "getsourcelines": _getsourcelines,
    "getsource": lambda process: "".join(_getsourcelines(process)[0]),
}


@contextmanager
def fast_elaboration() -> Iterator[None]:
    """Make MyHDL build blocks quickly inside this `with` block.

    MyHDL normally reads the source code of every caller on the stack, and reads a process's source
    again at every use. This skips the first, and caches the second.
    """
    quick = SimpleNamespace(**vars(inspect) | _SHORT_CUTS)
    _block.inspect = _instance.inspect = _util.inspect = quick
    try:
        yield
    finally:
        _block.inspect = _instance.inspect = _util.inspect = inspect
