"""Makes the lab as static files for any web host: python docs/make_site.py DIR

The site is the lab's own page. Its Python runs in the visitor's browser, in Pyodide, which the
scripts in site/ start. Pyodide is downloaded with npm, and the compiled libraries with pip. The
libraries in plain Python, and this project, are copied from the present installation.
"""

from __future__ import annotations

import io
import json
import pickle
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from importlib import import_module, metadata
from pathlib import Path

import click

from perceptron_machine.folders import OutputFolder
from perceptron_machine.spelling import as_flags
from perceptron_machine.web.lab.files import page_files
from perceptron_machine.web.lab.mark1 import PICTURES, start_of
from perceptron_model.errors import PerceptronError, ToolError

PYODIDE, PYTHON, PLATFORM = "314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
"""The version of Pyodide, and the Python and the platform that its wheels are built for."""
RUNTIME = "pyodide.mjs pyodide.asm.mjs pyodide.asm.wasm python_stdlib.zip pyodide-lock.json".split()  # noqa: SIM905
COMPILED = "numpy==2.6.0", "msgspec==0.23.0"
PLAIN = "charset-normalizer filelock jinja2 markupsafe myhdl pyvcd rich typing-extensions".split()  # noqa: SIM905
PROJECT = "perceptron-machine"
OURS = "perceptron_machine", "perceptron_sim", "perceptron_hdl", "perceptron_model"
NOT_COPIED = re.compile(r"\.(so|pyd|pth)$|__pycache__|^\.\./|/RECORD$|/direct_url\.json$")
"""The `PLAIN` libraries work without their compiled parts. Caches, commands and the records of an
installation would publish the paths of this computer."""
SCRIPTS = Path(__file__).parent / "site"
NOTICE = f"""This folder holds Pyodide {PYODIDE} unchanged, under the Mozilla Public License 2.0.
Its source is that of the Pyodide project. It includes Python, under the PSF License. Each library's
licence is inside its wheel, or inside packages.zip.
"""


def site_files() -> dict[str, bytes]:
    """Return the contents of each of the site's files, by its path."""
    with tempfile.TemporaryDirectory() as folder:
        large = _pyodide(Path(folder)) | _wheels(Path(folder))
    large["packages.zip"] = _packages()
    python = large | {script.name: script.read_bytes() for script in SCRIPTS.glob("*.js")}
    python["sizes.json"] = json.dumps({name: len(file) for name, file in large.items()}).encode()
    python["NOTICE.txt"] = NOTICE.encode()
    return page_files("./python/transport.js") | {f"python/{k}": v for k, v in python.items()}


def _pyodide(folder: Path) -> dict[str, bytes]:
    """Download Pyodide into a folder, and return the files that it needs to run."""
    npm = shutil.which("npm")
    if not npm:
        raise ToolError("npm is not installed. It comes with Node.js, and fetches Pyodide.")
    _download("Pyodide", [npm, "pack", f"pyodide@{PYODIDE}"], folder)
    with tarfile.open(folder / f"pyodide-{PYODIDE}.tgz") as archive:
        return {name: archive.extractfile(f"package/{name}").read() for name in RUNTIME}  # type: ignore[union-attr]


def _wheels(folder: Path) -> dict[str, bytes]:
    """Download the compiled libraries into a folder, and return their wheels."""
    target = ["--only-binary=:all:", f"--platform={PLATFORM}", f"--python-version={PYTHON}"]
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", *target, *COMPILED]
    _download("the wheels", pip, folder)
    return {wheel.name: wheel.read_bytes() for wheel in folder.glob("*.whl")}


def _download(what: str, command: list[str], folder: Path) -> None:
    """Run a command that downloads into a folder, or say why it failed."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise ToolError(f"Cannot download {what}:\n{done.stderr.strip()}")


def _packages() -> bytes:
    """Return a zip file of this project and of the libraries in plain Python, as installed."""
    installed = (file for name in (*PLAIN, PROJECT) for file in metadata.files(name) or ())
    paths = {str(file): Path(file.locate()) for file in installed}
    for name in OURS:  # an editable installation does not list these
        package = Path(import_module(name).__path__[0])
        paths |= {path.relative_to(package.parent).as_posix(): path for path in package.rglob("*")}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, path in sorted(paths.items()):
            if path.is_file() and not NOT_COPIED.search(name):
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
        # Without Numba, a browser would take minutes to train the Mark I on its pictures.
        starts = pickle.dumps({name: start_of(name) for name in PICTURES})
        archive.writestr(zipfile.ZipInfo("starts.pickle"), starts, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--force", is_flag=True, help="Replace files in DIR that are in the way.")
def main(folder: str, force: bool) -> None:
    """Make the lab as static files in DIR, for any web host."""
    try:
        output, files = OutputFolder(folder, force=force), site_files()
        output.write(files)
    except PerceptronError as error:
        message = as_flags(str(error).replace("`out`", "DIR"), ["force"])
        raise click.ClickException(message) from None
    size = sum(map(len, files.values())) / 1e6
    click.echo(f"Wrote {len(files)} files, {size:.1f} MB. Copy {folder} to any web host.")


if __name__ == "__main__":
    main()
