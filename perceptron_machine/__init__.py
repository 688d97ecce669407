"""A perceptron that learns in hardware: simulate it, compare it with floating point, export it.

These names are the public interface. Each is imported on first use, so the command starts fast.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .estimator import HardwarePerceptron as HardwarePerceptron
    from .public import *  # noqa: F403

__version__ = "0.1.0"

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Import a public name on its first use."""
        if name == "HardwarePerceptron":  # apart from the rest, as it needs scikit-learn
            return import_module(".estimator", __name__).HardwarePerceptron
        if name == "__all__":
            return [word for word in dir(import_module(".public", __name__)) if word[0] != "_"]
        # `from . import submodule` asks here first, and must not pull in everything else.
        if name.startswith("_") or find_spec(f"{__name__}.{name}"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".public", __name__), name)

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
