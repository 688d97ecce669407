from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circuits import random_design
from perceptron_hdl import protocol
from perceptron_hdl.protocol import Greeting, Identity, differences
from perceptron_machine import plan
from perceptron_model.formats import Format


def test_the_checksum_is_the_published_genibus_one():
    assert protocol.frame(b"123456789") == b"\x7e123456789\xd6\x4e\x7e"


@given(st.binary(min_size=2, max_size=40) | st.just(b"\x7e\x7d\x5e\x5d"))
def test_a_frame_hides_its_flags_and_comes_back_whole(body):
    inside = protocol.frame(body)[1:-1]
    assert protocol.FLAG not in inside
    assert protocol.unframe(inside) == body


def test_every_dropped_doubled_or_flipped_byte_is_noticed():
    for number in range(256):  # among these, the checksum ends in every value
        inside = protocol.frame(bytes([number, 6, 0, 0x7E, 0]))[1:-1]
        for at, byte in enumerate(inside):
            for put in (b"", bytes([byte, byte]), bytes([byte ^ 1 << at % 8])):
                assert protocol.unframe(inside[:at] + put + inside[at + 1 :]) is None


def test_inputs_lie_side_by_side_from_the_low_bits_up():
    design = plan("four-dots").design
    assert protocol.sample_records(design, np.array([[1, 3], [-4, -1]]), np.array([1, 0])) == [
        bytes([1, 0b011_001]),
        bytes([0, 0b111_100]),
    ]
    wide = replace(design, input_format=Format(32, 0, signed=False))
    (record,) = protocol.sample_records(wide, np.array([[2**32 - 1, 2]]), np.array([1]))
    assert record.hex() == "01ffffffff02000000"


def test_every_board_greets_in_version_4():
    written = "504d040408020000000101030008000000000000000000" + "00" * (9 + 13) + "01"
    assert bytes(Greeting.of(plan("four-dots").design)).hex() == written
    assert Greeting.read(bytes.fromhex(written)).trains


def test_a_greeting_of_version_3_is_read():
    stored = "504d030408020000000101030008000000000000000000" + "00" + "0000000000000000" + "01"
    assert Greeting.read(bytes.fromhex(stored)) == Greeting.of(plan("four-dots").design)


def test_a_greeting_tells_scalings_and_bipolar_inputs_apart():
    scaled = plan("four-dots", scale="binary", reading_format="UQ4.2").design
    offsets = replace(scaled.scaling, offsets=(2.25, 2.0))
    designs = [scaled, scaled.unscaled, replace(scaled, scaling=offsets)]
    designs += [replace(scaled, reading_format="Q4.2")]
    designs += [replace(scaled.unscaled, input_format=form) for form in ("bipolar", "Q1.0")]
    identities = [Greeting.read(bytes(Greeting.of(design))).identity for design in designs]
    assert identities == list(map(Identity.of, designs))
    assert all(differences(a, b) for a, b in permutations(identities, 2))


def test_a_greeting_of_version_1_is_read():
    stored = bytes.fromhex("504d010408020000000101030008000000000000000000" + "01")
    greeting = Greeting(4, 256, Identity.of(plan("four-dots").design), trains=False)
    assert Greeting.read(stored) == greeting


@pytest.mark.parametrize(
    ("options", "tie", "added"),
    [
        ({"tie": "negative"}, "02", "00" + "0000000000000000"),
        ({"no_bias": True}, "00", "01" + "0000000000000000"),
        ({"margin": 5}, "00", "00" + "0000000000001440"),
    ],
)
def test_a_greeting_of_version_2_is_read_with_its_rule(options, tie, added):
    stored = bytes.fromhex(f"504d02040802000000010103000800{tie}00000000000000{added}01")
    design = replace(plan("four-dots").design, **options)
    assert Greeting.read(stored) == Greeting(4, 256, Identity.of(design), trains=False)
    assert bytes(Greeting.of(design)) == b"PM\x04" + stored[3:-1] + bytes(13) + stored[-1:]
    for length in range(3, len(stored)):
        with pytest.raises(ValueError, match="version 2 of the protocol wrongly"):
            Greeting.read(stored[:length])


def test_a_description_names_keywords_and_only_the_options_that_are_on():
    design = plan("four-dots").design
    classic = Identity.of(design).described()
    assert classic["tie"] == "`tie='mistake'`"
    more = {"margin": "`margin=0.1`", "no_bias": "`no_bias=True`"}
    assert Identity.of(replace(design, margin=0.1, no_bias=True)).described() == classic | more


@pytest.mark.parametrize("seed", range(6))
def test_a_greeting_gives_back_the_design_and_its_addresses(seed):
    design = random_design(seed, "folded", layers=True)
    greeting = Greeting(*protocol.slots_for(design), Identity.of(design))
    assert Greeting.read(bytes(greeting)) == greeting
    assert greeting.identity.design().addresses() == design.addresses()


def test_the_identity_ignores_only_what_leaves_the_trace_alone():
    design = plan("xor", units=6).design
    same = replace(design, core="serial", taps=1).starting_from(np.ones(design.shape, int))
    assert Identity.of(same) == Identity.of(design)
    assert Identity.of(plan("xor", units=6, seed=1).design) != Identity.of(design)


@pytest.mark.parametrize(
    ("data", "said"), [(b"PM\x03" + bytes(30), "version 3"), (b"OK", "another")]
)
def test_other_versions_are_named(data, said):
    with pytest.raises(ValueError, match=said):
        Greeting.read(data)
