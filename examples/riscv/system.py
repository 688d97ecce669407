"""Builds the computer of system.v: its firmware, its simulation and its bitstream.

Every step works in one folder, beside the files that `perceptron export --bus wishbone` wrote.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pythondata_cpu_picorv32

from perceptron_machine import GoalError
from perceptron_sim import tools
from perceptron_sim.tools.verilator import ANY_FOLDER

HERE = Path(__file__).parent
HDL = ["system.v", "picorv32.v", "perceptron.v", "perceptron_wishbone.v"]
C_FLAGS = ["-std=c99", "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror"]
BARE_METAL = ["-mabi=ilp32", "-ffreestanding", "-nostdlib", "-T", "link.ld"]
SIMULATED_CLOCKS_PER_BIT = 4  # a real serial line would take most of the simulation's time
ULX3S_RAM_BYTES = 112 * 1024


def copy_sources(folder: Path) -> None:
    """Copy the processor, the computer around it and the firmware's sources into the folder."""
    processor = Path(pythondata_cpu_picorv32.data_location, "picorv32.v")
    own = [HERE / name for name in ("system.v", "terminal.cpp", "ulx3s.lpf")]
    for path in (processor, *own, *(HERE / "firmware").iterdir()):
        shutil.copyfile(path, folder / path.name)


def compile_firmware(folder: Path, sources: list[str], instructions: str = "rv32im") -> bytes:
    """Compile the firmware with the driver, and return the bytes that the RAM starts with."""
    arguments = [f"-march={instructions}", *C_FLAGS, *BARE_METAL, "-o", "firmware.elf"]
    arguments += ["start.S", "system.c", "perceptron.c", *sources, "-lgcc"]
    tools.run("riscv64-unknown-elf-gcc", arguments, folder)
    tools.run("riscv64-unknown-elf-objcopy", ["-O", "binary", "firmware.elf", "image"], folder)
    return (folder / "image").read_bytes()


def load_firmware(folder: Path, image: bytes) -> None:
    """Write firmware.hex as the RAM reads it: a word in hexadecimal on each line."""
    words = (image[first : first + 4][::-1].hex() for first in range(0, len(image), 4))
    (folder / "firmware.hex").write_text("\n".join(words) + "\n")


def parameters(folder: Path, ram_bytes: int) -> dict[str, int]:
    """Return the parameters of system.v that depend on the firmware and the export."""
    size = re.findall(r"PERCEPTRON_SIZE (0x[0-9A-F]+)", (folder / "perceptron.h").read_text())[0]
    address_bits = (int(size, 16) // 4 - 1).bit_length()
    return {"RAM_WORDS": ram_bytes // 4, "PERCEPTRON_ADDRESS_BITS": address_bits}


def build_simulation(folder: Path, ram_bytes: int) -> None:
    """Compile the computer with Verilator, into the program `terminal` in the folder."""
    settings = parameters(folder, ram_bytes) | {"CLOCKS_PER_BIT": SIMULATED_CLOCKS_PER_BIT}
    arguments = ["--cc", "--exe", "--build", "-j", str(os.cpu_count()), "--top-module", "system"]
    arguments += ["--no-timing", "-Wno-fatal", "-Wno-lint", "-o", "terminal"]
    arguments += ["-CFLAGS", f"-DCLOCKS_PER_BIT={SIMULATED_CLOCKS_PER_BIT}"]
    arguments += ["-MAKEFLAGS", f"OPT_FAST=-O1 OPT_GLOBAL=-O0 {ANY_FOLDER}"]
    arguments += [f"-G{name}={value}" for name, value in settings.items()]
    tools.require("make")
    tools.require("c++")
    with tools.scratch() as work:
        for name in (*HDL, "terminal.cpp"):
            shutil.copy(folder / name, work)
        tools.run("verilator", [*arguments, *HDL, "terminal.cpp"], work)
        shutil.copy(work / "obj_dir" / "terminal", folder)


def simulate(folder: Path) -> str:
    """Run the simulated computer until it halts, and return what the firmware printed."""
    return tools.run(folder.absolute() / "terminal", [], folder).stdout


def build_bitstream(folder: Path, ram_bytes: int) -> float:
    """Write system.bit for a ULX3S 25F, and return the highest clock that it allows, in MHz."""
    if ram_bytes > ULX3S_RAM_BYTES:
        raise GoalError(
            f"The firmware and its samples take {ram_bytes:,} bytes, and the ULX3S 25F has room "
            f"for {ULX3S_RAM_BYTES:,}. Use fewer rows."
        )
    settings = (f"-set {name} {value}" for name, value in parameters(folder, ram_bytes).items())
    script = f"read_verilog -defer {' '.join(HDL)}; chparam {' '.join(settings)} system; "
    tools.run("yosys", ["-q", "-p", script + "synth_ecp5 -top system -json netlist.json"], folder)
    chip = ["--25k", "--package", "CABGA381", "--lpf", "ulx3s.lpf", "--seed", "1"]
    files = ["--json", "netlist.json", "--textcfg", "routed.config", "--report", "report.json"]
    tools.run("nextpnr-ecp5", [*chip, *files], folder)  # it fails if the design misses its clock
    tools.run("ecppack", ["--compress", "routed.config", "system.bit"], folder)
    clocks = json.loads((folder / "report.json").read_text())["fmax"]
    return float(min(clock["achieved"] for clock in clocks.values()))
