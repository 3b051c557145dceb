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
from lifeteach_tools.classroom.stored import StoredVerdicts, edition, fingerprint
from lifeteach_tools.course.listing import Markdown

PRACTICAL = Path("practical.ipynb")


@dataclass
class NotebookProgress:
    path: Path
    is_started: bool  # its cells are no longer just as we handed them out
    exercises: list[str] = field(default_factory=list)  # as the lesson calls them, in its order
    passed: set[str] = field(default_factory=set)
    has_old_verdicts: bool = False  # saved before verdicts carried their status as data

    @property
    def to_do(self) -> list[str]:
        return [name for name in self.exercises if name not in self.passed]

    @property
    def next_exercise(self) -> str:
        return f"exercise {self.to_do[0]}, in `{self.path}`"


def progress() -> Markdown:
    """Show which exercises the saved notebooks in this folder have passed, and what comes next."""
    notebooks = []
    notes = []
    for path in sorted(Path().glob("*.ipynb"), key=lambda path: (path != PRACTICAL, path)):
        try:
            notebook = read_progress(path)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            notes.append(f"`{path}` cannot be read as a notebook, so it is not counted.")
            continue
        if notebook.exercises:
            notebooks.append(notebook)
    if not notebooks:
        return Markdown("\n\n".join(["No saved notebook in this folder has exercises.", *notes]))

    started = [notebook for notebook in notebooks if notebook.is_started]
    if old := [f"`{notebook.path}`" for notebook in started if notebook.has_old_verdicts]:
        notes.append(
            "Some checks were run by an earlier version of lifeteach, which did not record whether "
            f"they passed. To have them counted, run and save {', '.join(old)} again."
        )
    notes.append(
        "This counts the checks as they were last saved, so save your notebook first. "
        "Written answers are not counted."
    )
    if not started:
        return Markdown("\n\n".join([where_to_begin(notebooks), *notes]))
    return Markdown("\n\n".join([table(started), what_next(notebooks), *notes]))


def read_progress(path: Path) -> NotebookProgress:
    saved = json.loads(path.read_bytes())
    notebook = NotebookProgress(path, is_started=fingerprint(saved) != edition(path))
    for cell in saved["cells"]:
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
                notebook.is_started = True  # even if the answer is in some other file
                notebook.passed.add(name)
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


def where_to_begin(notebooks: list[NotebookProgress]) -> str:
    """Offer both ways in, if the folder has both: the practical, and the first lesson."""
    first, *others = notebooks
    words = f"You have saved no work here yet.\n\n**Next:** {first.next_exercise}."
    if first.path == PRACTICAL and others:
        words += " That is the two-hour class."
        words += f" If you are taking the whole course, go to {others[0].next_exercise}."
    return words


def what_next(notebooks: list[NotebookProgress]) -> str:
    """Name the first exercise still to pass, from the notebook that was worked on last."""
    started = [notebook for notebook in notebooks if notebook.is_started]
    latest = max(started, key=lambda notebook: notebook.path.stat().st_mtime)
    position = notebooks.index(latest)
    for notebook in notebooks[position:] + notebooks[:position]:
        # The practical only repeats exercises of the lessons, so nobody is sent on to it.
        if notebook.to_do and (notebook.is_started or notebook.path != PRACTICAL):
            return f"**Next:** {notebook.next_exercise}."
    return "**You have passed every checked exercise in these notebooks.** Well done!"
