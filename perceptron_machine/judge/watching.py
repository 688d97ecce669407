"""`compare --capture`: find the design that a capture is of, and replay it on the model."""

from __future__ import annotations

from typing import Any

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.formats import Format
from perceptron_model.trace import Trace
from perceptron_model.training.job import Job

from ..data.formats.lines import open_lines
from ..learning.planning.circuits import plan_circuit
from ..options import Data, Options, given
from .captures.replaying import replay_capture, replay_table
from .captures.setup import completed_map, fitted_to_our_ports, options_of
from .ports.port_map import PortMap, Ports, read_port_map
from .slips.method import Row
from .sources import read_source
from .tables.table import Notation, Table
from .verdict import Verdict


def judge_capture(
    path: PathLike,
    ports: Ports | None,
    data: Data | Job | None,
    inputs: int | None,
    radix: int | None,
    options: Options,
) -> Verdict:
    """Judge the capture or the log at `path`, whose signals the map `ports` names.

    The design is that of `data`, of a saved model or of a number of `inputs`, and of `options`.
    What those leave open is taken from the capture.
    """
    stated, port_map = given(options), PortMap("`ports`")
    if ports is not None:
        port_map = read_port_map(ports)
        port_map.check_perceptron()
    form = Format.parse(stated["weight_format"]) if "weight_format" in stated else None
    are_stated = "init" in stated or "model" in stated
    with open_lines(path) as source:
        found = read_source(source, Notation(form, radix=radix), port_map)
        if isinstance(found, Trace):
            raise InputError(f"{source.name} is a trace of ours, which `perceptron diff` compares.")
        if isinstance(found, Table):
            design, start = _planned(data, inputs, stated, {"inputs": found.features})
            _check_shown(source.name, "x1" in found.fields, "label" in found.fields, start)
            table = found.with_notation(
                Notation(design.weight_format, design.input_format, radix=radix)
            )
            return replay_table(table, design, start, are_stated)
        knows_scaling = isinstance(data, Job) or stated.keys() & {"model", "scale"}
        if "readings" in found.settings and not knows_scaling:
            raise InputError(
                f"{source.name} is of a circuit that scales its readings. Give its DATA and "
                "`scale='binary'`, or its `model`."
            )
        port_map, usual = completed_map(found, port_map), {}
        if "inputs" in port_map and (found.settings or (data is None and "model" not in stated)):
            usual = options_of(found, port_map, stated | ({"inputs": inputs} if inputs else {}))
        design, start = _planned(data, inputs, stated, {"inputs": 1} | usual)
        _check_shown(source.name, "inputs" in port_map, "target" in port_map, start)
        if port_map.is_ours:
            design = fitted_to_our_ports(found, design)
        else:
            design.check_single("A design with `ports`")
        start *= design.responses // len(start)
        return replay_capture(found, port_map, design, start, are_stated)


def _planned(
    data: Data | Job | None, inputs: int | None, stated: Any, usual: dict[str, Any]
) -> tuple[Design, list[Row]]:
    """Return the design and its start weights. The `usual` options are those of the capture."""
    count = usual.pop("inputs")
    if data is None and "model" not in stated:
        inputs = inputs or count
    is_planned = isinstance(data, Job) or "model" in stated
    job = plan_circuit(data, inputs, stated if is_planned else usual | stated)
    return job.design, job.raw_start().tolist()


def _check_shown(name: str, has_inputs: bool, has_target: bool, start: list[Row]) -> None:
    """Refuse a capture without inputs, and one that only predicts if its weights are not given."""
    if not has_inputs:
        raise InputError(
            f"It is not known which signals of {name} are its inputs. Name them, and the target, "
            "in a map for `ports`. `perceptron diff` compares the weights alone."
        )
    if not has_target and not any(map(any, start)):
        raise InputError(
            f"{name} shows no target, so it only predicts. Give its weights as `model`."
        )
