"""Every command in the docs must work as written, after the README's set-up and nothing else."""

import re
import shlex
import sysconfig
import tomllib
from importlib.util import module_from_spec, spec_from_file_location
from shutil import which

import pytest
from support import ROOT

from lifeteach_tools.classroom import cli

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("examples/**/*.md")),
]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PREFIX = "python3 run.py "
NOT_ON_THE_PATH = {"lifeteach", "jupyter", "nbgrader", "pytest", "ruff", "mypy", "python", "uv"}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
OWN_INSTALLATION = re.compile(r"pip install|conda activate")
PLACEHOLDER = re.compile(r"\b[A-Z]+\b|\[|\.\.\.")

spec = spec_from_file_location("run", ROOT / "run.py")
run = module_from_spec(spec)
spec.loader.exec_module(run)


def commands(text):
    """Yield each command that a reader would type, with the block or paragraph that holds it."""
    for language, block in FENCE.findall(text):
        if language in ("sh", "bash", "shell", "powershell"):
            yield from ((line.strip(), block) for line in block.splitlines() if line.strip())
    for paragraph in FENCE.sub("", text).splitlines():
        for span in re.findall(r"`([^`]+)`", paragraph):
            # Two words only name a command, and so do two words and an option.
            has_values = any(not word.startswith("-") for word in span.split()[2:])
            if span.startswith(PREFIX) or (has_values and not PLACEHOLDER.search(span)):
                yield span, paragraph


def fault(command, context):
    """Say why a command would not work, or return None."""
    if not command.startswith(PREFIX):
        if command.split()[0] in NOT_ON_THE_PATH and not OWN_INSTALLATION.search(context):
            return f"is not on the PATH: start it with {PREFIX}"
        return None
    if "&&" in command or command.endswith("\\"):
        return "is refused by PowerShell 5"
    if "..." in command or "[" in command:
        return None
    options = run.parser().parse_args(shlex.split(command, comments=True)[2:])
    name, *words = options.command or ["lifeteach", "lab"]
    if set(options.extra) - set(PROJECT["project"]["optional-dependencies"]):
        return "asks for an unknown extra"
    if set(options.group) - set(PROJECT["dependency-groups"]):
        return "asks for an unknown group"
    if name == "nbgrader":
        return None if "ci" in options.group else "needs --group ci"
    if name == "lifeteach":
        return None if PLACEHOLDER.search(command) or parses(words) else "has wrong arguments"
    # conda's environment leaves out the linters.
    is_there = name in ("ruff", "mypy") or which(name, path=sysconfig.get_path("scripts"))
    return None if is_there or PLACEHOLDER.match(name) else "is not installed"


def parses(words):
    try:
        cli.parser().parse_args(cli.split_lab_options(words)[0] if words[:1] == ["lab"] else words)
    except SystemExit as stop:
        return not stop.code
    return True


def faults(text):
    return [f"`{c}` {why}" for c, context in commands(text) if (why := fault(c, context))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_works_as_written(page):
    found = faults(page.read_text(encoding="utf-8"))
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nlifeteach lab\n```",
        "Run `jupyter nbconvert --to html x.ipynb`.",
        "Run `python -m uv run pytest`.",
        "```sh\npython3 run.py lifeteach grade handins --output marks\n```",
        "```sh\npython3 run.py lifeteach copy && python3 run.py lifeteach lab\n```",
        "Run `python3 run.py nbgrader autograde week1`.",
        "Run `python3 run.py --extra quick lifeteach lab`.",
        "Run `python3 run.py grade handins`.",
    ],
)
def test_a_command_that_would_fail_is_found(text):
    assert len(faults(text)) == 1


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_ci_runs_the_readmes_test_command():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    command = next(line for line, _ in commands(readme) if "pytest" in line)
    assert command in (ROOT / ".ci/parts/tests").read_text(encoding="utf-8").splitlines()


def test_conda_installs_what_pip_does():
    on_conda = {
        "jupyter-server": "jupyter_server",
        "matplotlib": "matplotlib-base",
        "nbconvert": "nbconvert-core",
    }
    listed = re.findall(r"- (\S+)", (ROOT / "environment.yml").read_text(encoding="utf-8"))
    for needed in PROJECT["project"]["dependencies"]:
        if ";" not in needed:
            name, bound = needed.split(">=")
            assert f"{on_conda.get(name, name)}>={bound}" in listed
