"""The templates of an export's README, C, FuseSoC core file and skeletons."""

from pathlib import Path

from perceptron_sim.templates import Templates

render = Templates(Path(__file__).parent).render
