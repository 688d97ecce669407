"""The templates of the testbenches for a user's design, and of the task of writing one block."""

from pathlib import Path

from perceptron_sim.templates import Templates

fill = Templates(Path(__file__).parent).fill
