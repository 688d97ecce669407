"""The weight register holds its value until a reset, a load for its address or a correction."""

import itertools
from contextlib import contextmanager

import pytest

from perceptron_hdl.weight_register import weight_register
from perceptron_hdl.wires import bit, signed, unsigned
from perceptron_sim.engines.myhdl_engine import simulating

INDEX = 2


@contextmanager
def register(bits=8):
    """Yield a function that sets the inputs for one clock, and returns the weight after it."""
    clk, value = bit(), signed(bits)
    inputs = {"reset": bit(), "load": bit(), "address": unsigned(2), "data": signed(bits)}
    inputs |= {"correct": bit(), "updated": signed(bits)}

    def build():
        return weight_register(clk, **inputs, value=value, index=INDEX)

    with simulating(build) as (_, settle):

        def clock(**levels):
            before = int(value)
            clk.next = False
            for name, wire in inputs.items():
                wire.next = levels.get(name, 0)
            settle()
            assert value == before, "the weight changed ahead of the clock's edge"
            clk.next = True
            settle()
            return int(value)

        yield clock


def test_it_holds_a_value_until_told_otherwise():
    with register() as clock:
        assert clock(load=1, address=INDEX, data=-5) == -5
        assert [clock(address=INDEX, data=9, updated=7) for _ in range(3)] == [-5, -5, -5]
        assert clock(correct=1, updated=7) == 7
        assert clock(reset=1) == 0


@pytest.mark.parametrize("address", range(4))
def test_a_reset_goes_ahead_of_a_load_and_a_load_ahead_of_a_correction(address):
    with register() as clock:
        for reset, load, correct in itertools.product((0, 1), repeat=3):
            clock(load=1, address=INDEX, data=11)
            if reset:
                wanted = 0
            elif load and address == INDEX:
                wanted = 22
            else:
                wanted = 33 if correct else 11
            controls = {"reset": reset, "load": load, "correct": correct}
            assert clock(**controls, address=address, data=22, updated=33) == wanted, controls


@pytest.mark.parametrize("bits", [2, 32, 33, 64])
def test_it_holds_both_ends_of_its_range(bits):
    lowest, highest = -(2 ** (bits - 1)), 2 ** (bits - 1) - 1
    with register(bits) as clock:
        for end in (lowest, highest):
            assert clock(load=1, address=INDEX, data=end) == end
        for end in (lowest, highest):
            assert clock(correct=1, updated=end) == end
