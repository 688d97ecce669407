"""The predictor's ports: the learning circuit's, less all that is about learning."""

from __future__ import annotations

from dataclasses import replace

from perceptron_model.design import Design

from .. import ports
from ..ports import Port, port_list


class SamplePort:
    """Samples in, each as `design.beats` beats."""

    def __init__(self, design: Design) -> None:
        whole = ports.SamplePort(design)
        self.valid, self.ready, self.data = whole.valid, whole.ready, whole.data


class ResultPort:
    """Results out, one per sample and in order.

    Ports:
        score: The score ({design.score_format}); of several, the first class's is in the low bits.
    """

    def __init__(self, design: Design) -> None:
        whole = ports.ResultPort(design)
        self.valid, self.ready = whole.valid, whole.ready
        self.score, self.prediction = whole.score, whole.prediction


def predictor_ports(design: Design) -> list[Port]:
    """The ports of the exported module."""
    names = {"clk", "reset"}
    names |= {f"sample_{name}" for name in vars(SamplePort(design))}
    names |= {f"result_{name}" for name in vars(ResultPort(design))}
    return [
        replace(port, about="The score") if port.name == "result_score" else port
        for port in port_list(design)
        if port.name in names
    ]
