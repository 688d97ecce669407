"""A memory in the form that synthesis turns into block RAM."""

from __future__ import annotations

from myhdl import always

from .marks import no_rw_check, zeros_at_power_on
from .modules import module
from .signals import Block, Wire, like


@module
def ram(
    clk: Wire,
    write: Wire,
    write_address: Wire,
    write_data: Wire,
    read: Wire,
    read_address: Wire,
    read_data: Wire,
    depth: int,
    zeroed: bool = False,
) -> Block:
    """{depth} words. A read that meets a write to the same word may give anything.

    Ports:
        write: Stores `write_data` at this edge.
        write_address, read_address: Which word.
        write_data: The word to store.
        read: Fetches a word at this edge.
        read_data: The word that was last fetched.
    Latency: one clock. Reset: none.
    """
    words = [like(write_data) for _ in range(depth)]

    @always(clk.posedge)
    def store_and_fetch() -> None:
        if write:
            words[write_address].next = write_data
        if read:
            read_data.next = words[read_address]

    return store_and_fetch, no_rw_check(words), zeros_at_power_on(words) if zeroed else []


@module
def single_port_ram(
    clk: Wire, write: Wire, address: Wire, write_data: Wire, read_data: Wire, depth: int
) -> Block:
    """{depth} words behind one address, as in the large RAMs of an iCE40 UltraPlus.

    Ports:
        write: Stores `write_data` at this edge. Otherwise a word is fetched.
        address: Which word.
        write_data: The word to store.
        read_data: The word that was last fetched.
    Latency: one clock. Reset: none, and a bitstream cannot fill it.
    """
    words = [like(write_data) for _ in range(depth)]

    @always(clk.posedge)
    def store_or_fetch() -> None:
        if write:
            words[address].next = write_data
        else:
            read_data.next = words[address]

    return store_or_fetch
