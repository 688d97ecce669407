"""Chooses and checks names that are legal in both Verilog and VHDL."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from itertools import chain, count

from myhdl.conversion._VHDLNameValidation import _vhdl_keywords

from perceptron_model.errors import InputError

# Those of IEEE 1800, as many tools read a .v file as SystemVerilog, and three that Icarus adds.
_VERILOG = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class
clocking cmos config const constraint context continue cover covergroup coverpoint cross deassign
default defparam design disable dist do edge else end endcase endchecker endclass endclocking
endconfig endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram
endproperty endsequence endspecify endtable endtask enum event eventually expect export extends
extern final first_match for force foreach forever fork forkjoin function generate genvar global
highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir include
initial inout input inside instance int integer interconnect interface intersect join join_any
join_none large let liblist library local localparam logic longint macromodule matches medium
modport module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or
output package packed parameter pmos posedge primitive priority program property protected pull0
pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence
rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0
rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal
showcancelled signed small soft solve specify specparam static string strong strong0 strong1 struct
super supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union
unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait wait_order
wand weak weak0 weak1 while wildcard wire with within wor xnor xor
bool wone wreal
"""
# What VHDL-2008 and VHDL-2019 reserve, beyond MyHDL's list.
_NEWER_VHDL = """
assume assume_guarantee context cover default fairness force inherit parameter private property
protected release restrict restrict_guarantee sequence strong view vmode vpkg vprop vunit
"""
# What the VHDL takes from its libraries. A declaration of the same name would hide it.
_VHDL_LIBRARIES = """
boolean character false falling_edge ieee natural numeric_std pck_myhdl_011 positive resize
rising_edge shift_left shift_right std std_logic std_logic_1164 std_logic_vector stdl tern_op
to_integer to_signed to_unsigned true work
"""
VERILOG_KEYWORDS = frozenset(_VERILOG.split())
VHDL_KEYWORDS = frozenset([*_vhdl_keywords, *_NEWER_VHDL.split()])
VHDL_LIBRARY_NAMES = frozenset([*_VHDL_LIBRARIES.split(), "signed", "unsigned", "integer", "bool"])
RESERVED = VERILOG_KEYWORDS | VHDL_KEYWORDS | VHDL_LIBRARY_NAMES

LONGEST_NAME = 64
"""A top module's name is at most this long. Inner modules add to it, and Verilator cuts at 127."""


def check_module_name(name: str, ports: Collection[str]) -> None:
    """Refuse a name that a module with these ports cannot have, in Verilog or in VHDL."""
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
        raise InputError(
            f"`name` is {name!r}, which is not an identifier in both Verilog and VHDL. Start with "
            "a letter, and go on with letters, digits and single underscores between them, as in "
            "my_perceptron."
        )
    if len(name) > LONGEST_NAME:
        raise InputError(f"`name` has {len(name)} characters. Give it at most {LONGEST_NAME}.")
    for taken, what in (
        (name in VERILOG_KEYWORDS, "a keyword of Verilog or SystemVerilog"),
        (name.lower() in VHDL_KEYWORDS, "a keyword of VHDL"),
        (name.lower() in VHDL_LIBRARY_NAMES, "a name that the VHDL takes from its libraries"),
        (name.lower() in ports, "the name of one of the module's ports"),
    ):
        if taken:
            raise InputError(f"`name` is {name!r}, which is {what}. Use another, as in my_{name}.")


class NameScope:
    """The names that are taken in one module. Case is ignored, as it is in VHDL."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*RESERVED, *(name.lower() for name in taken)}

    def free(self, wanted: str, kind: str) -> str:
        """Return `wanted` if that name is unused, and else `wanted` with `kind` added as
        a suffix.
        """
        others = (f"{wanted}_{kind}{number}" for number in count(2))
        choices = chain([wanted, f"{wanted}_{kind}"], others)
        return next(name for name in choices if name.lower() not in self._taken)

    def take(self, wanted: str, kind: str) -> str:
        """Reserve and return the name `wanted`, with `kind` as a suffix if it is already taken."""
        name = self.free(wanted, kind)
        self._taken.add(name.lower())
        return name
