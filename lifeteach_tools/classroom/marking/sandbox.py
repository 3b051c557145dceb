"""Starting a worker: in an empty folder, with a clean environment, and in bubblewrap if we can."""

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

PACKAGE = Path(__file__).resolve().parents[2]
SUBJECT = PACKAGE.with_name("lifeteach")
WORKER = f"{__package__}.worker"
SYSTEM = "/usr /bin /lib /lib32 /lib64 /etc/ld.so.cache /etc/alternatives /etc/fonts".split()


class Sandbox(NamedTuple):
    wrapper: list[str]  # bubblewrap and its arguments, or nothing
    description: str

    def command(self, folder: str, code: str) -> list[str]:
        start = f"import sys; sys.path.insert(0, {str(PACKAGE.parent)!r}); {code}"
        python = [sys.executable, "-P", "-c", start]  # -P: a student's numpy.py is not NumPy
        home = ["--bind", folder, folder, "--chdir", folder, "--remount-ro", "/"]
        return self.wrapper + home + python if self.wrapper else python

    def complaint(self, code: str) -> str:
        """Run some code of our own as a worker would be run. Say what went wrong, if anything."""
        with tempfile.TemporaryDirectory(prefix="lifeteach-") as folder:
            try:
                command, env = self.command(folder, code), environment(folder)
                run = subprocess.run(command, env=env, capture_output=True, timeout=120)
            except (OSError, subprocess.TimeoutExpired) as error:
                return type(error).__name__
        lines = run.stderr.decode(errors="replace").splitlines() or [f"exit {run.returncode}"]
        return lines[-1] if run.returncode else ""


def environment(folder: str) -> dict[str, str]:
    kept = {key: os.environ[key] for key in ("SYSTEMROOT", "LD_LIBRARY_PATH") if key in os.environ}
    homes = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "LIFETEACH_HANDIN"]
    return {
        **kept,
        **dict.fromkeys(homes, folder),
        **dict.fromkeys(["PYTHONUTF8", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1"),
        **{"PATH": os.defpath, "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"},
        "PYTHONUSERBASE": site.getuserbase(),  # or `pip install --user` would move with HOME
    }


def bubblewrap(program: str, shown: list[Path], hidden: list[Path]) -> list[str]:
    """Show the system, Python and lifeteach, read-only, but not the folders that they are in."""
    homes = {Path(sys.prefix), Path(sys.base_prefix)}
    paths = [home / part for home in homes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    paths += [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    paths += [*map(Path, SYSTEM), PACKAGE, SUBJECT, *shown]
    paths = sorted({form for path in paths if path.exists() for form in (path, path.resolve())})
    paths = [path for path in paths if not any(parent in paths for parent in path.parents)]
    words = [program, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in paths:
        words += ["--ro-bind", str(path), str(path)]
        for secret in hidden:  # it may be somewhere like /usr/local/share
            if secret.exists() and secret.is_relative_to(path.resolve()):
                cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", os.devnull]
                words += [*cover, str(path / secret.relative_to(path.resolve()))]
    link = Path(sys.executable)
    while link.is_symlink():  # a virtual environment's Python may be several links away
        target = Path(os.path.normpath(link.parent / link.readlink()))
        if not any(map(link.is_relative_to, paths)):
            words += ["--symlink", str(link.resolve()), str(link)]
            break
        link = target
    return words


def choose(isolate: str, shown: list[Path], hidden: list[Path]) -> Sandbox:
    """Use bubblewrap if it works. `isolate` is "auto", "yes" or "no"."""
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if isolate == "no":
        why = "--isolate no was given"
    elif not program:
        why = "bubblewrap is not installed" if sys.platform == "linux" else "bubblewrap needs Linux"
    else:
        # Python cannot keep compiled modules from in there, and would compile them every time.
        compileall.compile_dir(PACKAGE, quiet=2)
        compileall.compile_dir(SUBJECT, quiet=2)
        slow = ["z3", "IPython", "numpy.random"]
        if not all(Path(getattr(find_spec(name), "cached", "")).is_file() for name in slow):
            Sandbox([], "").complaint(f"import {', '.join(slow)}, {WORKER}")
        sandbox = Sandbox(
            bubblewrap(program, shown, [path.resolve() for path in hidden]),
            "Students' code was isolated with bubblewrap: it had no network, and could not see "
            "your files, the other hand-ins or the marks.",
        )
        if not (complaint := sandbox.complaint(f"import {WORKER}")):
            return sandbox
        why = f"bubblewrap does not work here ({complaint})"
    if isolate == "yes":
        raise ValueError(f"--isolate yes was given, but {why}. Nothing was marked.")
    return Sandbox(
        [],
        f"Students' code was not isolated, because {why}. This is not a sandbox: the code has your "
        "permissions, so it can read your files and use the network.",
    )
