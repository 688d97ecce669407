"""The templates of the scripts that build a bitstream."""

from pathlib import Path

from perceptron_sim.templates import Templates

render = Templates(Path(__file__).parent).render
