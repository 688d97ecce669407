"""The list of public names, which the package hands out."""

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
from perceptron_model.mark1.plugboard import Plugboard
from perceptron_model.rule import Rule
from perceptron_model.samples import Samples
from perceptron_model.theory.bounds import Margin
from perceptron_model.theory.separation import Certificate
from perceptron_model.trace import Corrections, Trace
from perceptron_model.training.job import Job
from perceptron_model.training.run import Run
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.scoring import Confusion
from perceptron_sim.cosim.compare import Comparison
from perceptron_sim.cosim.explain import Blame, Difference, Explanation
from perceptron_sim.formal.solver import Proof

from .api.analyze import analyze
from .api.build import build
from .api.compare import compare
from .api.estimate import estimate
from .api.exercise import exercise
from .api.export import export
from .api.grade import grade
from .api.load import load
from .api.mark1 import mark1
from .api.plan import plan
from .api.prove import Proofs, prove
from .api.run import run
from .api.size import size
from .boards.building import Build, Estimate
from .boards.catalog import Board, find_board, list_boards
from .boards.flashing import flash
from .classroom.exercises.tasks import Assignment, Exercise
from .classroom.gradebook.grades import Grade, Gradebook
from .judge.designs.verdict import Fault, Verdict
from .judge.traces.diffing import diff
from .judge.traces.reading import read_trace
from .judge.traces.result import NotCompared, TraceDiff, TraceDifference
from .learning.analysis.diagnosis import Diagnosis, diagnose
from .learning.analysis.separability import Analysis, UnitAnalysis
from .learning.analysis.sizing import Guarantee, Sizing
from .learning.analysis.trials import Trial
from .learning.figures import plot
from .learning.predicting.new_rows import predict
from .learning.predicting.predictions import Predictions
from .learning.predicting.stream import Stream, stream
from .learning.saved.models import load_model, save_model
from .learning.saved.plugboards import load_plugboard, save_plugboard
from .web.report.mark1 import write_mark1_report
from .web.report.page import write_report

__all__ = [
    "Analysis",
    "Assignment",
    "Blame",
    "Board",
    "Build",
    "Certificate",
    "CircuitError",
    "Comparison",
    "Confusion",
    "Corrections",
    "DataWarning",
    "Design",
    "Diagnosis",
    "Difference",
    "Estimate",
    "Exercise",
    "Explanation",
    "Fault",
    "Format",
    "GoalError",
    "Grade",
    "Gradebook",
    "Guarantee",
    "InputError",
    "Job",
    "Margin",
    "NotCompared",
    "PerceptronError",
    "Plugboard",
    "Predictions",
    "Proof",
    "Proofs",
    "Rule",
    "Run",
    "Samples",
    "SavedModel",
    "Sizing",
    "Stream",
    "ToolError",
    "Trace",
    "TraceDiff",
    "TraceDifference",
    "Trial",
    "UnitAnalysis",
    "Verdict",
    "analyze",
    "build",
    "compare",
    "diagnose",
    "diff",
    "estimate",
    "exercise",
    "export",
    "find_board",
    "flash",
    "grade",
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
