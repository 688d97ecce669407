"""The Mark I's first layer, which does not learn: threshold units wired to a picture's pixels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError, keyword
from ..formats import Array, Format, hold_whole_numbers

LIGHT = Format(1, 0, signed=False)
"""The one-bit format of a photocell, dark or lit, and of an association unit, off or on."""
MAX_CONNECTIONS = 64
MAX_UNITS = 4_096
MAX_UNITS_AT_ONCE = 64


@dataclass(frozen=True)
class Plugboard:
    """The wiring of the Mark I's association units: fixed gates that each see a few pixels.

    A unit is a tuple of connections. If pixel c is lit, +c adds 1 to the unit's sum and -c
    subtracts 1. Pixels count from 1, row by row. A unit is on when its sum is at least `threshold`.
    """

    height: int
    width: int
    threshold: int
    units: tuple[tuple[int, ...], ...]

    def __post_init__(self) -> None:
        hold_whole_numbers(self, "height", "width", "threshold")
        if not self.units:
            raise InputError("The plugboard has no association unit. Give it at least one.")
        for number, unit in enumerate(self.units, 1):
            if not 1 <= len(unit) <= MAX_CONNECTIONS:
                raise InputError(
                    f"Association unit {number} has {len(unit)} connections. "
                    f"Give it 1 to {MAX_CONNECTIONS}."
                )
            for cell in unit:
                if not 1 <= abs(cell) <= self.cells:
                    raise InputError(
                        f"Association unit {number} is wired to cell {abs(cell)}, but the cells "
                        f"of a {self.height}x{self.width} retina count from 1 to {self.cells}."
                    )
        if abs(self.threshold) > self.connections:
            raise InputError(
                f"With at most {self.connections} connections a unit, the threshold must be from "
                f"{-self.connections} to {self.connections}, not {self.threshold}."
            )

    @property
    def cells(self) -> int:
        return self.height * self.width

    @cached_property
    def connections(self) -> int:
        """The most pixels that any one association unit (a fixed feature) is wired to."""
        return max(map(len, self.units))

    def check_fits(self, inputs: int, form: Format, taps: int) -> None:
        """Raise an error unless this wiring suits a design.

        The design has `inputs` pixels in the format `form`, and reads `taps` connections per clock.
        """
        if inputs != self.cells:
            raise InputError(
                f"The plugboard is for a {self.height}x{self.width} retina of {self.cells} cells, "
                f"but the samples have {inputs} inputs. Use a plugboard of their size."
            )
        if form != LIGHT:
            raise InputError(
                f"Photocells are dark or lit: leave out {keyword('input_format', form)}."
            )
        whole = [count * self.connections for count in self.group_sizes if count > 1]
        if not (1 <= taps <= self.connections or taps in whole):
            several = f", or those of several units: {', '.join(map(str, whole))}" if whole else ""
            raise InputError(
                f"`taps` must be from 1 to a unit's {self.connections} connections{several}."
            )

    @cached_property
    def group_sizes(self) -> list[int]:
        """The allowed values for how many association units (fixed features) a circuit computes at
        once. Each value divides the number of units evenly.
        """
        return [size for size in range(1, MAX_UNITS_AT_ONCE + 1) if len(self.units) % size == 0]

    @cached_property
    def usual_group(self) -> int:
        """How many association units (fixed features) a circuit computes at once, by default."""
        # If the wiring repeats one group of units across the picture, it is that group. Otherwise
        # it is at most 4: about one unit in seven is on, so more would seldom save a clock.
        shared = [size for size in self.group_sizes if size > 1 and self.shifts(size)]
        few = [size for size in self.group_sizes if size <= min(4, len(self.units) // 16)]
        return min(shared, default=max(few, default=1))

    def shifts(self, patterns: int) -> list[int] | None:
        """Check whether the wiring is one group of `patterns` units, copied along the picture.

        If so, return each copy's distance from the first, in pixels. If not, return None.
        """
        first, found = self.units[:patterns], [0]
        for start in range(patterns, len(self.units), patterns):
            shift = abs(self.units[start][0]) - abs(first[0][0])
            moved = tuple(tuple(c + shift if c > 0 else c - shift for c in unit) for unit in first)
            if shift <= found[-1] or self.units[start : start + patterns] != moved:
                return None
            found.append(shift)
        return found if len(found) > 1 else None

    @cached_property
    def matrix(self) -> Array:
        """A matrix of what each lit pixel (row) adds to each unit's sum (column)."""
        matrix = np.zeros((self.cells, len(self.units)), dtype=np.float32)
        for number, unit in enumerate(self.units):
            np.add.at(matrix[:, number], np.abs(unit) - 1, np.sign(unit))
        return matrix

    def respond(self, retinas: Array) -> Array:
        """Return every unit's output, 0 or 1, for each picture. `retinas` has a picture per row."""
        lit = LIGHT.quantize(retinas).astype(np.float32)  # small whole sums are exact in float32
        return np.asarray(lit @ self.matrix >= self.threshold).view(np.uint8)
