"""Counts the clocks that the processor needs for a sample: with the perceptron, and in plain C."""

import system

import perceptron_machine as pm
from perceptron_sim import tools

RAM_BYTES = 32 * 1024
PROCESSORS = {"rv32im": "with a multiplier", "rv32i": "with none"}


def measure(inputs: int) -> dict[str, dict[str, int]]:
    """Run speed.c with and without multiply instructions, and return the counts that it prints."""
    reports = {}
    with tools.scratch() as folder:
        pm.export(
            None, folder, inputs=inputs, input_format="Q8.0", weight_format="Q16.0", bus="wishbone"
        )
        system.copy_sources(folder)
        system.build_simulation(folder, RAM_BYTES)
        for instructions in PROCESSORS:
            system.load_firmware(folder, system.compile_firmware(folder, ["speed.c"], instructions))
            lines = map(str.split, system.simulate(folder).splitlines())
            reports[instructions] = {what: int(value) for what, value in lines}
    return reports


def main() -> None:
    """Print the clocks that a sample takes, for each number of inputs and each processor."""
    for inputs in (2, 16, 64):
        for instructions, report in measure(inputs).items():
            if not report["same"]:
                raise SystemExit("The peripheral and the C learned different weights.")
            peripheral, software, corrected = (
                report[what] / report["samples"]
                for what in ("peripheral", "software", "corrections")
            )
            print(
                f"{inputs:2} inputs, {PROCESSORS[instructions]:17}  {corrected:.0%} corrected  "
                f"peripheral {peripheral:5,.0f}  C {software:6,.0f}  "
                f"ratio {software / peripheral:.2f}"
            )


if __name__ == "__main__":
    main()
