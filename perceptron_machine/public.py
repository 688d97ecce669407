"""The list of public names, which the package hands out."""

from perceptron_model.confusion import Confusion
from perceptron_model.design import Design
from perceptron_model.errors import (
    CircuitError,
    DataWarning,
    GoalError,
    InputError,
    PerceptronError,
    ToolError,
)
from perceptron_model.formats import Format
from perceptron_model.plugboard import Plugboard
from perceptron_model.run import Run
from perceptron_model.samples import Samples
from perceptron_model.trace import Trace
from perceptron_sim.compare import Comparison

from .analysis import Analysis, analyze
from .comparing import compare
from .data import load
from .data.model import SavedModel
from .data.plugboard_file import load_plugboard, save_plugboard
from .data.predictions import Predictions
from .diagnosis import diagnose
from .exporting import export
from .fpga.building import Build, build
from .fpga.catalog import Board, find_board, list_boards
from .fpga.estimate import Estimate, estimate
from .fpga.flashing import flash
from .historical import mark1
from .planning import plan
from .predicting import predict
from .proving import Proofs, prove
from .report.figures import plot
from .report.mark1 import write_mark1_report
from .report.page import write_report
from .running import run
from .saving import load_model, save_model
from .sizing import Sizing, size
from .streaming import Stream, stream
from .traces.diffing import diff
from .traces.reading import read_trace
from .traces.result import TraceDiff

__all__ = [
    "Analysis",
    "Board",
    "Build",
    "CircuitError",
    "Comparison",
    "Confusion",
    "DataWarning",
    "Design",
    "Estimate",
    "Format",
    "GoalError",
    "InputError",
    "PerceptronError",
    "Plugboard",
    "Predictions",
    "Proofs",
    "Run",
    "Samples",
    "SavedModel",
    "Sizing",
    "Stream",
    "ToolError",
    "Trace",
    "TraceDiff",
    "analyze",
    "build",
    "compare",
    "diagnose",
    "diff",
    "estimate",
    "export",
    "find_board",
    "flash",
    "list_boards",
    "load",
    "load_model",
    "load_plugboard",
    "mark1",
    "plan",
    "plot",
    "predict",
    "prove",
    "read_trace",
    "run",
    "save_model",
    "save_plugboard",
    "size",
    "stream",
    "write_mark1_report",
    "write_report",
]
