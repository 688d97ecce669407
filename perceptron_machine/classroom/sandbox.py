"""Running students' programs in a sandbox: they write in one folder, and have no network.

The operating system enforces it. The library nono sets the rules for files, through Landlock on
Linux and Seatbelt on macOS. On Linux, a filter (seccomp) also refuses some system calls that those
rules do not cover.
"""

from __future__ import annotations

import errno
import os
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from perceptron_model.errors import ToolError
from perceptron_sim import tools

CONFINED_PROGRAMS = "iverilog", "vvp", "ghdl", "verilator", "make", "c++"
SYSTEM_FILES = (
    "/usr/share",
    "/nix/store",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/fonts",
    "/System/Library",
    "/Library/Developer",
    "/Applications/Xcode.app",
    "/var/select",
)
SYSTEM_PREFIXES = "/", "/usr", "/usr/local"
# A prefix is never opened whole, as it may be a home folder, or a course's with a venv in it.
UNDER_A_PREFIX = (
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "share/verilator",
    "pyvenv.cfg",
    "*-conda-*",  # conda's C library
    "Cellar",  # Homebrew's packages
)
OUR_PACKAGES = "perceptron_model", "perceptron_hdl", "perceptron_sim", "perceptron_machine"
SEARCH_PATHS = "PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME"
TOOL_SETTINGS = "VERILATOR_ROOT", "GHDL_PREFIX", "GHDL_BACKEND", "DEVELOPER_DIR", "SDKROOT"

# The system calls that are refused on Linux.
SOCKETS = "socket", "socketpair", "io_uring_setup"
NEW_GROUPS = "setsid", "setpgid"  # the launcher ends a process group, so none may leave it
# We read and write in the folder unconfined. A link would lead us out, and a pipe would hang us.
LINKS = "symlink", "symlinkat", "link", "linkat", "mknod", "mknodat"
KEYRING = "keyctl", "add_key", "request_key"
OWNERS = "chown", "fchown", "lchown", "fchownat"
TIMES = "utime", "utimes", "futimesat", "utimensat"
LABELS = "setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"
LENGTHS = ("truncate",)  # Landlock governs it only from Linux 6.2
REFUSED_CALLS = SOCKETS + NEW_GROUPS + LINKS + KEYRING + OWNERS + TIMES + LABELS + LENGTHS
FCHMODAT2 = 452  # older versions of libseccomp do not know its name
MODES = "chmod", "fchmod", "fchmodat", FCHMODAT2

SEATBELT_RULES = "(deny file-write-create (vnode-type SYMLINK))", "(deny file-link)"
RUNNING = "running-groups"


class Sandbox:
    """A sandbox for students' programs, which may write only in one `folder`, made inside `root`.

    They may read that folder, the `shared` folders, and the files that Python and the `programs`
    need in order to run. `environment` holds their environment variables.
    """

    def __init__(self, root: Path, shared: Iterable[Path], programs: Iterable[str]) -> None:
        self.folder, packages = root / "work", root / "packages"
        # This folder has an empty file for each of their process groups, named by its number.
        self.running = root / RUNNING
        self.running.mkdir()
        self.folder.mkdir()
        packages.mkdir()

        # Python must list the folder that it imports from. That of an editable install may hold
        # anything, so our packages are imported through links in a folder of their own.
        for name in OUR_PACKAGES:
            if (spec := find_spec(name)) and spec.origin:
                (packages / name).symlink_to(Path(spec.origin).parent)
        installed = [Path(p) for p in sys.path if p.endswith(("site-packages", "dist-packages"))]
        python = [packages, *packages.iterdir(), *installed, Path(sysconfig.get_path("stdlib"))]

        readable = [*shared, *python, *_needed_by(programs)]
        self._readable = {path.resolve() for path in readable if path.exists()}
        # Of the user's variables, only those that find programs are passed on.
        kept = os.environ.keys() & {*SEARCH_PATHS, *TOOL_SETTINGS}
        self.environment = {name: os.environ[name] for name in kept} | {
            "HOME": str(self.folder),
            "TMPDIR": str(self.folder),
            "PYTHONPATH": os.pathsep.join(map(str, [packages, *installed])),
        }

    def entry(self, *, is_linker: bool) -> Callable[[], None]:
        """Return a function that a new process calls to enter the sandbox, which it cannot leave.

        Only with `is_linker` may the process change a file's permissions, as a linker must make its
        output executable.
        """
        import nono_py

        rules = nono_py.CapabilitySet()
        for path in self._readable:
            allow = rules.allow_path if path.is_dir() else rules.allow_file
            allow(str(path), nono_py.AccessMode.READ)
        rules.allow_path(str(self.folder), nono_py.AccessMode.READ_WRITE)
        rules.allow_file(os.devnull, nono_py.AccessMode.READ_WRITE)
        rules.block_network()
        if sys.platform != "linux":
            for rule in SEATBELT_RULES:
                rules.platform_rule(rule)
            return lambda: nono_py.apply(rules)

        import pyseccomp

        calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        for call in REFUSED_CALLS if is_linker else REFUSED_CALLS + MODES:
            calls.add_rule(pyseccomp.ERRNO(errno.EPERM), call)

        def enter() -> None:
            nono_py.apply(rules)
            calls.load()

        return enter


def _needed_by(programs: Iterable[str]) -> list[Path]:
    """List the system files and installation folders that these programs must read to run."""
    prefixes = set(map(Path, [*SYSTEM_PREFIXES, sys.prefix, sys.base_prefix]))
    needed = list(map(Path, SYSTEM_FILES))
    for program in map(Path, programs):
        needed.append(program)
        for place in (program.parent, program.resolve().parent):
            if place.name == "bin":
                prefixes.add(place.parent)
    for prefix in prefixes:
        for pattern in UNDER_A_PREFIX:
            needed += prefix.glob(pattern)
    return needed


def end_abandoned(folder: Path) -> None:
    """Kill the students' programs that still run in any sandbox inside `folder`.

    They are left over when the worker process that was marking them is killed.
    """
    if sys.platform != "win32":
        for group in folder.glob(f"*/{RUNNING}/*"):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(int(group.name), signal.SIGKILL)


@contextmanager
def confined(shared: Iterable[Path] = ()) -> Iterator[Path]:
    """Run the programs that are started inside this `with` block in a sandbox.

    Yield the only folder that they may write in, where temporary folders are then made too. They
    may also read the `shared` folders.
    """
    with tools.scratch() as root:
        sandbox = Sandbox(root, shared, filter(None, map(tools.find, CONFINED_PROGRAMS)))
        before = tools.current_sandbox.set(sandbox)
        try:
            yield sandbox.folder
        finally:
            tools.current_sandbox.reset(before)


def why_unconfined() -> str | None:
    """Try a program in a sandbox, and return why that fails on this system, or None if it works."""
    if sys.platform == "win32":
        return "there is no sandbox for Windows"
    try:
        import nono_py

        if not nono_py.is_supported():
            return "its kernel has no Landlock, which came with Linux 5.13"
        with confined() as folder:
            tools.run("python", ["-c", ""], folder)
    except (ImportError, RuntimeError, OSError, subprocess.SubprocessError, ToolError) as error:
        return f"the sandbox does not start ({error})"
    return None
