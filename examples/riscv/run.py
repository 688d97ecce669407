"""Simulates a RISC-V computer whose firmware trains the perceptron. See docs/firmware.md."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import system

import perceptron_machine as pm
from perceptron_machine.cli.flags import command, flags
from perceptron_machine.exports.templates import c_string
from perceptron_machine.options import Options, RetinaOptions, declared, given
from perceptron_machine.spelling import as_flags
from perceptron_model.training.saved_model import layout_of
from perceptron_sim import tools

NOT_IN_THE_FIRMWARE = {"order", "keep", "test", "holdout", "model", "words", "buckets"}
NOT_IN_THE_FIRMWARE |= declared(RetinaOptions).keys()


def samples_header(job: pm.Job, unscaled: pm.Samples) -> str:
    """Return samples.h, with the rows as a sensor would give them: in real units, or as text."""
    rows = []
    for x in unscaled.x.tolist():
        readings = []
        for column in layout_of(unscaled).columns:
            inputs, x = x[: column.inputs], x[column.inputs :]
            if column.values:
                readings.append(f"{{0, {c_string(column.values[inputs.index(1)])}}}")
            else:
                readings.append(f"{{{inputs[0]!r}, NULL}}")
        rows.append(f"    {{{', '.join(readings)}}},\n")
    targets = ", ".join(map(str, unscaled.targets))
    return (
        f"#define SAMPLES {len(rows)}\n#define MAX_PASSES {job.schedule.max_passes}\n\n"
        f"static const perceptron_reading readings[SAMPLES][PERCEPTRON_COLUMNS] = {{\n"
        f"{''.join(rows)}}};\n\nstatic const uint8_t targets[SAMPLES] = {{{targets}}};\n"
    )


def expected(job: pm.Job) -> str:
    """Return what the firmware should print, according to the bit-exact model."""
    run, form = pm.run(job, engine="fixed"), job.design.weight_format
    rows = [f"weights ({', '.join(map(form.text, row))})\n" for row in run.raw_weights]
    return f"{run.corrections} corrections in {run.passes} passes\n" + "".join(rows)


def train(data: Any, options: dict[str, Any], bitstream: Path | None) -> bool:
    """Simulate the computer on this data. Return whether it learns what the model does."""
    job = pm.plan(data, **options)
    unscaled = job.samples
    if unscaled.scaling:  # the firmware does its own scaling
        unscaled = pm.plan(data, **options | {"scale": None, "reading_format": None}).samples
    with tools.scratch() as folder:
        pm.export(job, folder, bus="wishbone")
        system.copy_sources(folder)
        (folder / "samples.h").write_text(samples_header(job, unscaled))
        image = system.compile_firmware(folder, ["learn.c", "perceptron_readings.c"])
        system.load_firmware(folder, image)
        system.build_simulation(folder, len(image))
        printed = system.simulate(folder)
        click.echo(printed, nl=False)
        wanted = expected(job)
        if printed != wanted:
            click.echo(f"DIFFERENT: the bit-exact model has\n{wanted}", nl=False)
            return False
        click.echo("SAME as the bit-exact model.")
        if bitstream:
            mhz = system.build_bitstream(folder, len(image))
            shutil.copyfile(folder / "system.bit", bitstream)
            click.echo(f"Wrote {bitstream}. It could run at {mhz:.1f} MHz, and the board has 25.")
    return True


def iris() -> pm.Samples:
    """Return Fisher's 150 irises, of three kinds, as scikit-learn ships them."""
    from sklearn.datasets import load_iris

    data = load_iris()
    return replace(pm.load(data.data, data.target_names[data.target]), source="iris")


@command(flags(Options, but=NOT_IN_THE_FIRMWARE))
@click.argument("data", required=False)
@click.option(
    "--bitstream",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also build the system for a ULX3S 25F.",
)
def main(data: str | None, bitstream: Path | None, **options: Any) -> None:
    """Train on DATA or, without it, on the four dots and then on the irises."""
    options = given(options)
    if data is None and (options or bitstream):
        raise click.UsageError("Options need DATA.")
    try:
        if data is not None:
            same = train(data, options, bitstream)
        else:
            click.echo("== four-dots ==")
            same = train("four-dots", {}, None)
            click.echo("== iris ==")
            same &= train(iris(), {"scale": "standard", "max_passes": 10}, None)
        sys.exit(0 if same else 1)
    except pm.PerceptronError as error:
        click.echo(f"Error: {as_flags(str(error))}", err=True)
        sys.exit(error.exit_status)


if __name__ == "__main__":
    main()
