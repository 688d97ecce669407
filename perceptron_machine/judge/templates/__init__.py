"""The templates of the benches around a user's design, and of the task for one block."""

from pathlib import Path

from perceptron_sim.templates import Templates

fill = Templates(Path(__file__).parent).fill
