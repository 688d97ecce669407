"""What the driver asks of pyserial."""

import pytest
from serial.urlhandler.protocol_loop import Serial as Loop

from perceptron_machine import ToolError, run
from perceptron_sim.engines import serial_link


def test_the_port_is_never_reconfigured_once_bytes_are_sent(monkeypatch):
    events = []
    monkeypatch.setattr(serial_link, "SILENCES", (0.01, 0.02, 0.03))
    monkeypatch.setattr(Loop, "_reconfigure_port", lambda port: events.append("configure"))
    monkeypatch.setattr(Loop, "write", lambda port, data: events.append("write"))
    with pytest.raises(ToolError, match="it is silent"):
        run("or", engine="board", port="loop://")
    assert events == ["configure", "write", "write", "write"]
