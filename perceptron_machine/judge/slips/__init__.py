"""The catalogue of known mistakes, called *slips*, and the search for those that explain a fault.

A slip is the right `Method` with one part replaced. `of_rule` and `of_bits` hold them, and
`worked_solution` writes out how a right value comes about.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from . import of_bits, of_rule
from .method import Method
from .of_rule import NeverLearns, Slip

CATALOGUE: list[type[Slip]] = [
    kind
    for kind in (vars(of_rule) | vars(of_bits)).values()
    if isinstance(kind, type) and issubclass(kind, Slip) and "name" in vars(kind)
]

Lessons = Mapping[str, str]
"""The slips that explain a fault, by name, each with the text that tells a student what to do."""


def variants(right: Method) -> Iterator[Slip]:
    """Yield every version of every known mistake that could be made in the algorithm `right`."""
    for slip in CATALOGUE:
        if right.is_fixed_point or not slip.in_fixed_point_only:
            yield from slip.variants(right)


def fitting_slips(right: Method, fits: Callable[[Slip], bool], by_hand: bool = False) -> Lessons:
    """Return the known mistakes of which some version passes the test `fits`.

    For work `by_hand`, those that only wires can make are not tried.
    """
    lessons: dict[str, str] = {}
    for slip in variants(right):
        if slip.name not in lessons and not (by_hand and slip.in_hardware_only) and fits(slip):
            lessons[slip.name] = slip.lesson
    # Several slips can keep zero weights from ever moving. What was seen is that they never moved.
    if NeverLearns.name in lessons:
        return {NeverLearns.name: lessons[NeverLearns.name]}
    return lessons


def diagnosis(lessons: Lessons) -> str:
    """Tell a student which slip they made, or that several fit, or that none does."""
    if not lessons:
        return "No known slip gives exactly these values."
    if len(lessons) == 1:
        ((name, lesson),) = lessons.items()
        return f"The slip is '{name}'. {lesson}"
    lines = [f"  '{name}': {lesson}" for name, lesson in lessons.items()]
    return "\n".join(["These slips fit equally, and what was seen cannot tell them apart:", *lines])
