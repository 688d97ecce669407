"""Reading samples, results and weights from the signals that a port map names.

A *look* holds the value of each of those signals at one moment.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import CircuitError
from perceptron_model.formats import Format

from ..steps import numbered
from ..verdict import FLAG, unknown_bits
from ..words import Word, bits_of, raw
from .port_map import PortMap

Look = Sequence[Word]
_INVERTED = str.maketrans("01", "10")


class PortReader:
    """Reads the signals under some `keys` of a port map. `signals` lists them, as a look has them.

    A value with unknown bits is returned as the text of its bits. `place` names the moment that is
    being read, for messages.
    """

    def __init__(self, port_map: PortMap, design: Design, keys: Iterable[str]) -> None:
        self.map, self._design, self.place = port_map, design, ""
        named = {key: port_map.signals(key) for key in keys if key in port_map}
        self.signals = list(dict.fromkeys(name for found in named.values() for name, _ in found))
        index = {name: k for k, name in enumerate(self.signals)}
        self._keys = {key: [(index[n], flip) for n, flip in found] for key, found in named.items()}

    def values(self, key: str, look: Look) -> list[Word]:
        """Return the value of each signal under `key`."""
        return [_inverted(look[k]) if flip else look[k] for k, flip in self._keys[key]]

    def is_high(self, key: str, look: Look, default: bool = False, strict: bool = False) -> bool:
        """Return whether all signals under `key` are high, or `default` if the map has none.

        Unknown bits count as low or, if `strict`, raise `CircuitError`.
        """
        if key not in self._keys:
            return default
        for k, flip in self._keys[key]:
            level = raw(_inverted(look[k]) if flip else look[k], FLAG)
            if isinstance(level, str) and strict:
                raise CircuitError(unknown_bits(self.signals[k], level, self.place))
            if isinstance(level, str) or not level:
                return False
        return True

    def words(self, key: str, look: Look, form: Format, count: int = 1) -> list[Any]:
        """Return the `count` numbers under `key`, which has a signal for each, or one bus."""
        values = self.values(key, look)
        if len(values) < count:
            bus = bits_of(values[0], count * form.bits)
            each, rest = divmod(len(bus), count)
            if rest or len(values) > 1:
                raise self.map.error(f"{key} needs {count} signals, or a bus of as many words.")
            values = [bus[first : first + each] for first in range(0, len(bus), each)]
            values = values if self.map.get("packing") == "high-first" else values[::-1]
        return [raw(value, form) for value in values]

    def class_in(self, key: str, look: Look) -> Any:
        """Return the number of the class that the target or the prediction stands for."""
        (value,) = self.values(key, look)
        word = raw(value, FLAG)
        if isinstance(word, str) or self._design.responses > 1:
            return word
        known = self.map.get(f"{key}_values", (0, 1, -1))
        for number, wanted in enumerate(known):
            if (word - wanted) % 2 ** len(bits_of(value, 64)) == 0:
                return number % 2
        raise CircuitError(
            f"{self.map.names(key)[0]} is {word} {self.place}, which is neither {known[0]} nor "
            f"{known[1]}. Give the values of the two classes as {key}_values in {self.map.source}."
        )

    def results(self, keys: Iterable[str], look: Look) -> list[dict[str, Any]]:
        """Return the results under these keys, for each perceptron. The last has the prediction."""
        design = self._design
        shown: list[dict[str, Any]] = [{} for _ in range(design.responses)]
        for key in keys:
            if key == "prediction":
                shown[-1][key] = self.class_in(key, look)
                continue
            form = design.score_format if key == "score" else FLAG
            for values, word in zip(shown, self.words(key, look, form, len(shown)), strict=True):
                values[key] = word if key == "score" or isinstance(word, str) else bool(word)
        return shown

    def weights(self, key: str, look: Look) -> list[dict[str, Any]]:
        """Return the weights under `key`, by their fields, for each perceptron."""
        units, count = self._design.responses, self.weight_count(key)
        fields = numbered("w", self._design.features + 1 - count, count)
        words = iter(self.words(key, look, self._design.weight_format, units * count))
        return [{field: next(words) for field in fields} for _ in range(units)]

    def weight_count(self, key: str) -> int:
        """Return how many weights of a perceptron `key` holds. With no bias, w0 may be left out."""
        design = self._design
        count, names = design.features + 1, len(self._keys.get(key) or self.map.signals(key))
        if design.no_bias and names != count * design.responses:
            count -= 1
        if names not in (1, count * design.responses):
            raise self.map.error(f"{key} has {names} names, and needs {count}, the bias first.")
        return count


def _inverted(value: Word) -> Word:
    return value.translate(_INVERTED) if isinstance(value, str) else int(not raw(value, FLAG))
