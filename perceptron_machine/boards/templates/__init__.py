"""The templates of each chip family's constraints, and of the scripts that build a bitstream."""

from pathlib import Path

from perceptron_sim.templates import Templates

fill = Templates(Path(__file__).parent).fill
