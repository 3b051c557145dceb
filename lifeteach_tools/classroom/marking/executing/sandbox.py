"""The command that starts a worker: with a clean environment, and in bubblewrap if we can."""

import compileall
import os
import shutil
import site
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from lifeteach_tools.running.source import INSTALLED_IN

PACKAGES = [INSTALLED_IN / "lifeteach", INSTALLED_IN / "lifeteach_tools"]
WORKER = f"{__package__}.worker"
SYSTEM = "/usr /bin /lib /lib32 /lib64 /etc/ld.so.cache /etc/alternatives /etc/fonts".split()
SLOW_TO_COMPILE = ["z3", "IPython", "numpy.random"]
UBUNTU_REMEDY = (
    "On Ubuntu 24.04 and later, AppArmor is the usual cause. The reported remedy is "
    "`sudo apt install apparmor-profiles`, and then `sudo apparmor_parser -r "
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict`"
)


class Sandbox(NamedTuple):
    wrapper: list[str]  # bubblewrap and its arguments, or nothing
    description: str = ""

    def command(self, folder: str, code: str) -> list[str]:
        """Return the command that runs some Python code, able to write only in this folder."""
        start = f"import sys; sys.path.insert(0, {str(INSTALLED_IN)!r}); {code}"
        python = [sys.executable, "-P", "-c", start]  # -P: a student's numpy.py is not NumPy
        if not self.wrapper:
            return python
        home = ["--bind", folder, folder, "--chdir", folder, "--remount-ro", "/"]
        return self.wrapper + home + python

    def complaint(self, code: str) -> str:
        """Run some code of our own as a worker would be run. Say what went wrong, if anything."""
        with tempfile.TemporaryDirectory(prefix="lifeteach-") as folder:
            command = self.command(folder, code)
            try:
                run = subprocess.run(
                    command, env=environment(folder), capture_output=True, timeout=600
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                return type(error).__name__
        lines = run.stderr.decode(errors="replace").splitlines() or [f"exit {run.returncode}"]
        return lines[-1] if run.returncode else ""


def environment(folder: str) -> dict[str, str]:
    """Return a worker's environment, which has none of the instructor's secrets."""
    kept = {key: os.environ[key] for key in ("SYSTEMROOT", "LD_LIBRARY_PATH") if key in os.environ}
    homes = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "LIFETEACH_HANDIN"]
    return {
        **kept,
        **dict.fromkeys(homes, folder),
        **dict.fromkeys(["PYTHONUTF8", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1"),
        "PATH": os.defpath,
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",
        "PYTHONUSERBASE": site.getuserbase(),  # or `pip install --user` would move with HOME
    }


def choose(isolate: str, shown: list[Path], hidden: list[Path]) -> Sandbox:
    """Use bubblewrap if it works. `isolate` is "auto", "yes" or "no".

    Besides Python and lifeteach, a worker then sees the `shown` paths, and never the `hidden` ones.
    """
    program = shutil.which("bwrap")
    if isolate == "no":
        why = "--isolate no was given"
    elif sys.platform != "linux":
        why = "bubblewrap needs Linux"
    elif not program:
        why = "bubblewrap is not installed (its package is called bubblewrap)"
    else:
        compile_modules()
        sandbox = Sandbox(
            bubblewrap(program, shown, [path.resolve() for path in hidden]),
            "Students' code was isolated with bubblewrap: it had no network, and could not see "
            "your files, the other hand-ins or the marks.",
        )
        complaint = sandbox.complaint(f"import {WORKER}")
        if not complaint:
            return sandbox
        why = f"bubblewrap does not work here ({complaint}). {UBUNTU_REMEDY}"
    if isolate == "yes":
        raise ValueError(f"--isolate yes was given, but {why}. Nothing was marked.")
    return Sandbox(
        [],
        f"Students' code was not isolated, because {why}. This is not a sandbox: the code has your "
        "permissions, so it can read your files and use the network.",
    )


def compile_modules() -> None:
    """Python cannot keep compiled modules from inside bubblewrap, so every worker would compile."""
    for package in PACKAGES:
        compileall.compile_dir(package, quiet=2)
    if not all(Path(getattr(find_spec(name), "cached", "")).is_file() for name in SLOW_TO_COMPILE):
        Sandbox([]).complaint(f"import {', '.join(SLOW_TO_COMPILE)}, {WORKER}")


def bubblewrap(program: str, shown: list[Path], hidden: list[Path]) -> list[str]:
    """Return the command that runs a program with no network, and only `visible_paths` in view."""
    words = [program, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    paths = visible_paths(shown)
    for path in paths:
        words += ["--ro-bind", str(path), str(path)]
        for secret in hidden:  # it may be somewhere like /usr/local/share
            if secret.exists() and secret.is_relative_to(path.resolve()):
                cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", os.devnull]
                words += [*cover, str(path / secret.relative_to(path.resolve()))]
    # A virtual environment's Python may be several links away, by way of a folder out of view.
    link = Path(sys.executable)
    while link.is_symlink():
        if not any(map(link.is_relative_to, paths)):
            return [*words, "--symlink", str(link.resolve()), str(link)]
        link = Path(os.path.normpath(link.parent / link.readlink()))
    return words


def visible_paths(shown: list[Path]) -> list[Path]:
    """List the system, Python, lifeteach and `shown`, but not the folders that they are in."""
    homes = {Path(sys.prefix), Path(sys.base_prefix)}
    paths = [home / part for home in homes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    paths += [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    paths += [*map(Path, SYSTEM), *PACKAGES, *shown]
    present = {form for path in paths if path.exists() for form in (path, path.resolve())}
    return sorted(path for path in present if present.isdisjoint(path.parents))
