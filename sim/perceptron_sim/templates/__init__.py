"""The templates of the benches, testbenches and proofs, and the class that fills templates in.

Only numbers, checked names and escaped texts go into a template, so no user's text becomes code.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import jinja2

from perceptron_hdl.ports import Port, port_list
from perceptron_model.design import Design
from perceptron_model.formats import BIPOLAR

from ..ports.beats import timeout_clocks
from ..ports.steps import WAITING_STALLS, Action, word_bits


def verilog_range(port: Port) -> str:
    """Return what stands before a port's name in a Verilog declaration, such as `[7:0] `."""
    if port.is_bit:
        return ""
    return f"signed [{port.bits - 1}:0] " if port.signed else f"[{port.bits - 1}:0] "


def vhdl_type(port: Port) -> str:
    """Return the type that a port has in VHDL."""
    kind = "signed" if port.signed else "unsigned"
    return "std_logic" if port.is_bit else f"{kind}({port.bits - 1} downto 0)"


def connections(names: Iterable[str], lang: str = "verilog") -> str:
    """Return the lines of an instance that join each port to the signal of the same name."""
    return ",\n".join(f".{n}({n})" if lang == "verilog" else f"{n} => {n}" for n in names)


class Templates:
    """A folder of Jinja templates, ready to fill in. They may include the templates of `sim/`."""

    def __init__(self, folder: Path, *filters: Callable[..., str]) -> None:
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader([folder, Path(__file__).parent]),
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        for function in verilog_range, vhdl_type, connections, *filters:
            self._environment.filters[function.__name__] = function
        self._environment.tests["bipolar"] = lambda form: form == BIPOLAR
        self._environment.globals.update(Action=Action, waiting_stalls=WAITING_STALLS)

    def render(self, template: str, design: Design, **values: Any) -> str:
        """Fill in a template with a design, facts about it such as its ports, and `values`.

        A name in `values` overrides the fact of that name.
        """
        all_ports = port_list(design)
        facts = {
            "design": design,
            "circuit": "perceptron",
            "learns": True,
            "strict": False,
            "all_ports": all_ports,
            "ports": {port.name: port for port in all_ports},
            "timeout_clocks": timeout_clocks(design),
            "word_bits": word_bits(design),
        }
        return self.fill(template, **facts | values)

    def fill(self, template: str, **values: Any) -> str:
        """Fill in a template with these values alone."""
        return self._environment.get_template(template + ".j2").render(values)


render = Templates(Path(__file__).parent).render
