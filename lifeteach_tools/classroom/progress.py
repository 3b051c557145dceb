"""`lt.progress()`: which exercises the saved notebooks in this folder have passed.

Nothing is run. The HTML of a verdict carries `data-exercise` and `data-status`, and is saved with
the notebook. This also runs in the browser, which has no nbformat, so notebooks are read as JSON.
"""

import ast
import json
from dataclasses import dataclass, field
from pathlib import Path

import lifeteach_tools.course.exercises  # noqa: F401 - registers the exercises, for their labels
from lifeteach_tools.checker.registry import known_as
from lifeteach_tools.classroom.stored import StoredVerdicts
from lifeteach_tools.course.listing import Markdown


@dataclass
class NotebookProgress:
    path: Path
    exercises: list[str] = field(default_factory=list)  # as the lesson calls them, in its order
    passed: set[str] = field(default_factory=set)
    is_started: bool = False
    has_old_verdicts: bool = False  # saved before verdicts carried their status as data

    @property
    def to_do(self) -> list[str]:
        return [name for name in self.exercises if name not in self.passed]


def progress() -> Markdown:
    """Show which exercises the saved notebooks in this folder have passed, and what comes next."""
    notebooks = []
    notes = []
    for path in sorted(Path().glob("*.ipynb")):
        try:
            notebook = read_progress(path)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            notes.append(f"`{path}` cannot be read as a notebook, so it is not counted.")
            continue
        if notebook.exercises:
            notebooks.append(notebook)
    if old := [f"`{notebook.path}`" for notebook in notebooks if notebook.has_old_verdicts]:
        notes.append(
            "Some checks were run by an earlier version of lifeteach, which did not record whether "
            f"they passed. To have them counted, run and save {', '.join(old)} again."
        )
    if not notebooks:
        return Markdown("\n\n".join(["No saved notebook in this folder has exercises.", *notes]))
    notes.append(
        "This counts the checks as they were last saved, so save your notebook first. "
        "Written answers are not counted."
    )
    return Markdown("\n\n".join([table(notebooks), what_next(notebooks), *notes]))


def read_progress(path: Path) -> NotebookProgress:
    notebook = NotebookProgress(path)
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] != "code":
            continue
        verdicts = StoredVerdicts(cell)
        for function in checked_functions("".join(cell["source"])):
            exercise = known_as(function)  # None for homework, until its first cell has been run
            status = verdicts.statuses.get(exercise.name if exercise else function)
            name = exercise.label if exercise and exercise.label else function
            if name not in notebook.exercises:
                notebook.exercises.append(name)
            if status == "passed":
                notebook.passed.add(name)
            notebook.is_started |= status in ("passed", "failed")
            notebook.has_old_verdicts |= verdicts.has_html and not verdicts.statuses
    return notebook


def checked_functions(source: str) -> list[str]:
    """List the NAME of each `lt.check(NAME)`.

    A call that also names the exercise, as in `lt.check(late_step, "step")`, is left out: that is
    how a lesson demonstrates code that the student did not write.
    """
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return []
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(attr="check"), [ast.Name(name)], []):
                names.append(name)
    return names


def table(notebooks: list[NotebookProgress]) -> str:
    rows = ["| Notebook | Passed | Still to pass |", "|:--|:--|:--|"]
    for notebook in notebooks:
        passed = ", ".join(name for name in notebook.exercises if name in notebook.passed)
        rows.append(f"| `{notebook.path}` | {passed} | {', '.join(notebook.to_do)} |")
    return "\n".join(rows)


def what_next(notebooks: list[NotebookProgress]) -> str:
    """Name the first exercise still to pass, from the notebook that was worked on last."""
    started = [notebook for notebook in notebooks if notebook.is_started]
    latest = max(started, key=lambda notebook: notebook.path.stat().st_mtime, default=notebooks[0])
    position = notebooks.index(latest)
    for notebook in notebooks[position:] + notebooks[:position]:
        if notebook.to_do:
            return f"**Next:** exercise {notebook.to_do[0]}, in `{notebook.path}`."
    return "**You have passed every checked exercise in this folder.** Well done!"
