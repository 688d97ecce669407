"""Building a block without the time that MyHDL spends on reading source code."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType, SimpleNamespace

from myhdl import _block, _instance


def _stack() -> list[tuple[FrameType, None, None, str]]:
    """What MyHDL reads of `inspect.stack()`: the nearest few frames and their functions' names."""
    frames: list[tuple[FrameType, None, None, str]] = []
    frame = sys._getframe().f_back
    while frame and len(frames) < 8:
        frames.append((frame, None, None, frame.f_code.co_name))
        frame = frame.f_back
    return frames


@contextmanager
def fast_elaboration() -> Iterator[None]:
    """Spare MyHDL a look at the source of every caller of every process."""
    _block.inspect = _instance.inspect = SimpleNamespace(**vars(inspect) | {"stack": _stack})
    try:
        yield
    finally:
        _block.inspect = _instance.inspect = inspect
