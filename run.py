"""Run a command in the course's own environment, setting that up first if need be.

    python3 run.py [--extra NAME] [--group NAME] COMMAND ...

    python3 run.py lifeteach lab        open the course
    python3 run.py pytest -n auto       run the tests

Everything is installed in .venv, beside this file. Delete that folder to start again.
"""

# This runs on whatever Python the machine came with, so it keeps to the standard library of 3.8.
from __future__ import annotations

import argparse
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
RECORD = VENV / "installed.json"
OLDEST_PYTHON = (3, 11)
IS_INSTALLED = "import importlib.util as u; assert u.find_spec('lifeteach')"
NEED_NO_TEST_TOOLS = ("lifeteach", "jupyter")


def call(*words: str | Path, folder: Path = ROOT) -> None:
    subprocess.run([str(word) for word in words], cwd=folder, check=True)


def works(*words: str | Path) -> bool:
    """Say whether a command can be run, and succeeds."""
    try:
        return subprocess.run([str(word) for word in words], capture_output=True).returncode == 0
    except OSError:
        return False


def pip_from_apt(scratch: Path) -> Path:
    """Fetch the system's own pip. With private lists, apt needs no root and changes nothing."""
    (scratch / "lists/partial").mkdir(parents=True)
    (scratch / "apt.conf").write_text(
        f'Dir::State::Lists "{scratch}/lists"; Dir::Cache "{scratch}"; APT::Sandbox::User "root";\n'
        "#clear APT::Update::Pre-Invoke;\n"
        "#clear APT::Update::Post-Invoke;\n"
        "#clear APT::Update::Post-Invoke-Success;\n"
    )
    apt = ["apt-get", "-qq", "--config-file", str(scratch / "apt.conf")]
    subprocess.run([*apt, "update"])  # one dead source fails this, and need not stop us
    call(*apt, "download", "python3-pip-whl", folder=scratch)
    call("dpkg-deb", "--extract", next(scratch.glob("*.deb")), scratch / "deb")
    return next(scratch.glob("deb/**/pip-*.whl")) / "pip"


def find_pip(scratch: Path) -> list[str | Path]:
    """Return a command that runs pip. Debian and Ubuntu come with neither pip nor a whole venv."""
    if works(sys.executable, "-m", "pip", "--version"):
        return [sys.executable, "-m", "pip"]
    if works(sys.executable, "-m", "venv", scratch / "venv"):
        return [scratch / "venv" / SCRIPTS / "python", "-m", "pip"]
    if shutil.which("apt-get"):
        return [sys.executable, pip_from_apt(scratch)]
    sys.exit(f"run.py: {sys.executable} has no pip. Install pip, and run this command again.")


def find_uv() -> Path:
    """Return our own copy of uv, which is quick, and fetches a newer Python if this one is old."""
    uv = VENV / "uv/bin/uv"
    if not works(uv, "--version"):
        with tempfile.TemporaryDirectory() as scratch:
            # An "externally managed" pip still installs into a folder of our own.
            options = ["--quiet", "--disable-pip-version-check", "--no-user", "--only-binary=:all:"]
            pip = find_pip(Path(scratch))
            call(*pip, "install", *options, "--upgrade", "--target", VENV / "uv", "uv>=0.7")
    return uv


def set_up(options: list[str]) -> None:
    """Install whatever is missing. When nothing is, this needs no network and takes no time."""
    python = VENV / SCRIPTS / "python"
    # The record says what was installed: from which folder and pyproject.toml, with which options.
    source = {str(ROOT), hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()}
    wanted = source | set(options)
    had = set(json.loads(RECORD.read_bytes())) if RECORD.exists() else set()
    if wanted <= had and works(python, "-I", "-c", IS_INSTALLED):
        return

    print(f"Installing the course's libraries in {VENV} ...", file=sys.stderr, flush=True)
    uv = find_uv()
    if not works(python, "-c", ""):
        newer = ">={}.{}".format(*OLDEST_PYTHON)
        base = sys.executable if sys.version_info >= OLDEST_PYTHON else newer
        call(uv, "venv", "--quiet", "--allow-existing", "--python", base, VENV)
    if str(ROOT) not in had:  # each command names its Python in full, so a moved folder breaks it
        options = [*options, "--reinstall"]
    # Wheels only: the newest releases built for this very machine, so that nothing is compiled.
    install = ["pip", "install", "--quiet", "--python", str(VENV), "--only-binary=:all:"]
    call(uv, *install, "--editable", ".", "--requirements", "pyproject.toml", *options)
    if source <= had:  # then the extras of earlier runs are still up to date
        wanted |= had
    RECORD.write_text(json.dumps(sorted(wanted)))


def hand_over(name: str, arguments: list[str]) -> None:
    """Become the command, as if the environment had been activated."""
    os.environ["VIRTUAL_ENV"] = str(VENV)
    os.environ["PATH"] = os.pathsep.join([str(VENV / SCRIPTS), os.environ.get("PATH", os.defpath)])
    # Container images often set this. uv compiles nothing, so every start would then take seconds.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    program = shutil.which(name)
    if program is None:
        sys.exit(f"run.py: there is no program called {name}. Try: python3 run.py lifeteach --help")
    if os.name != "nt":
        os.execv(program, [program, *arguments])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the command: wait while it stops
    sys.exit(subprocess.call([program, *arguments]))


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        usage=argparse.SUPPRESS,
        description=__doc__,
        formatter_class=argparse.RawTextHelpFormatter,
        allow_abbrev=False,
    )
    extras = "fast, slides or live"
    top.add_argument("--extra", action="append", default=[], metavar="NAME", help=extras)
    top.add_argument("--group", action="append", default=[], metavar="NAME", help="ci: nbgrader")
    top.add_argument("command", nargs=argparse.REMAINDER, help="default: lifeteach lab")
    return top


def main() -> None:
    options = parser().parse_args()
    name, *arguments = options.command or ["lifeteach", "lab"]
    groups = options.group if name in NEED_NO_TEST_TOOLS else [*options.group, "dev"]
    wanted = [f"--extra={extra}" for extra in options.extra]
    wanted += [f"--group={group}" for group in groups]
    try:
        set_up(wanted)
        hand_over(name, arguments)
    except subprocess.CalledProcessError:
        sys.exit("run.py: installing failed, for the reason above. Mend that, and try again.")
    except OSError as error:
        sys.exit(f"run.py: {error}")
    except KeyboardInterrupt:
        sys.exit("\nrun.py: interrupted. Run the command again to carry on.")


if __name__ == "__main__":
    main()
