"""The templates of the testbenches for a user's design."""

from pathlib import Path

from perceptron_sim.templates import Templates

fill = Templates(Path(__file__).parent).fill
