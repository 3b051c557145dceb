"""The text of a notebook's two editions, worked and student, before either is run."""

import ast
import copy
import re
from collections.abc import Iterator
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

from lifeteach_tools.checker.registry import SHOWN, known_as
from lifeteach_tools.classroom.homework.homework import DRAFTS
from lifeteach_tools.classroom.homework.set_up import add_set_up, proof_of, without_annotations
from lifeteach_tools.classroom.stored import UNWRITTEN, WRITTEN, fingerprint
from lifeteach_tools.course.exercises import solution
from lifeteach_tools.course.listing import listing

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n.*?### END SOLUTION *$", re.MULTILINE | re.DOTALL)
MODEL_ANSWER = re.compile(r"<!-- BEGIN SOLUTION -->.*?<!-- END SOLUTION -->", re.DOTALL)
CHECK = re.compile(r"lt\.check\((\w+)\)")
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
KEPT_OF_NOTEBOOK = ("authors", "rise", "title")
KEPT_OF_CELL = ("tags", "nbgrader", "slideshow", "deletable", "editable", "raw_mimetype")


def exercise_in(cell: Any) -> str | None:
    """Return the exercise that a cell answers, if it has solution markers."""
    if cell.cell_type != "code" or "### BEGIN SOLUTION" not in cell.source:
        return None
    names = [name for name in re.findall(r"^def (\w+)", cell.source, re.M) if known_as(name)]
    if not names:
        advice = "For homework, give its module with --exercises"
        raise ValueError(f"This cell answers no known exercise. {advice}:\n{cell.source}")
    return str(names[-1])


def checked_in(cell: Any) -> str | None:
    """Return the function that a cell checks, if that is all that it does."""
    found = CHECK.fullmatch(cell.source.strip()) if cell.cell_type == "code" else None
    return found[1] if found else None


def worked_edition(notebook: Any) -> Any:
    """Give the notebook plain metadata, fold its predictions, and mark its cells for nbgrader."""
    worked = copy.deepcopy(notebook)
    about = {key: worked.metadata[key] for key in KEPT_OF_NOTEBOOK if key in worked.metadata}
    worked.metadata = {**about, "kernelspec": KERNEL, "language_info": {"name": "python"}}
    asked = False
    for cell in worked.cells:
        kept = [key for key in KEPT_OF_CELL if cell.metadata.get(key) not in (None, [], {}, True)]
        cell.metadata = {key: cell.metadata[key] for key in kept}
        if cell.cell_type == "code" and (asked or "folded" in cell.metadata.get("tags", [])):
            cell.metadata["jupyter"] = {"outputs_hidden": True}  # until the cell is run
        asked = cell.cell_type == "markdown" and "**Predict.**" in cell.source
        if cell.cell_type == "markdown" and (written := WRITTEN.match(cell.source)):
            cell.metadata["lifeteach"] = {"written": written[1]}  # outlives an edit of that line
        if role := nbgrader_role(cell):
            cell.metadata["nbgrader"] = {**role, "schema_version": 3, "task": False}
    answered = filter(None, map(exercise_in, worked.cells))
    add_set_up(worked, [name for name in dict.fromkeys(answered) if name in DRAFTS])
    return nbformat.from_dict(worked)


def nbgrader_role(cell: Any) -> dict[str, Any] | None:
    answer = {"grade": False, "locked": False, "solution": True}
    if name := exercise_in(cell):
        return {**answer, "grade_id": name}
    if name := checked_in(cell):
        task = known_as(name)
        points = task.points if task else 1
        if task and task.lesson is not None:  # an instructor may weight a lesson in nbgrader
            points = cell.metadata.get("nbgrader", {}).get("points", points)
        test = {"grade": True, "locked": True, "solution": False}
        return {**test, "grade_id": f"check_{name}", "points": points}
    if cell.cell_type == "markdown" and (written := WRITTEN.match(cell.source)):
        return {
            **answer,
            "grade_id": f"written_{written[1]}",
            "grade": True,
            "points": int(written[2]),
        }
    return None


def student_edition(worked: Any) -> Any:
    student = copy.deepcopy(worked)
    for cell in student.cells:
        cell.metadata.pop("nbgrader", None)
        if cell.cell_type == "code":
            cell.source = SOLUTION.sub(
                r"\1raise NotImplementedError  # replace this line", cell.source
            )
        else:
            cell.source = MODEL_ANSWER.sub(UNWRITTEN, cell.source)
        if re.search("(BEGIN|END) SOLUTION", cell.source):  # so the answer would be handed out
            raise ValueError(f"This cell's solution markers do not pair up:\n{cell.source}")
    student.metadata["lifeteach"] = {"edition": fingerprint(student)}
    return student


def meaning(text: str) -> dict[str, str]:
    """Return each function in a cell, without its docstring, comments, annotations or layout."""
    try:
        tree = ast.parse(TransformerManager().transform_cell(text))  # which makes Python of %time
    except SyntaxError as error:
        raise ValueError(f"This cell is not Python ({error.msg}):\n{text}") from None
    found = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) and node.body[1:] else node.body
            found[node.name] = without_annotations(node)
    return found


def originals(answered: list[str]) -> dict[str, str]:
    """Return the functions of which a notebook's copies must not drift, by name."""
    ours: dict[str, str] = {}
    for draft in (DRAFTS[name] for name in answered if name in DRAFTS):
        ours |= meaning(proof_of(draft)) if draft.loop else {}
    if not DRAFTS.keys() & answered:  # homework is free to use the names of the lessons' functions
        for function in SHOWN:
            ours |= meaning(listing(function))
    for name in set(answered) - DRAFTS.keys():
        ours[name] = meaning(solution(name))[name]
    return ours


def drift(worked: Any) -> Iterator[str]:
    """Yield each way in which a worked notebook disagrees with the exercises' own code."""
    code = [cell for cell in worked.cells if cell.cell_type == "code"]
    answered = list(filter(None, map(exercise_in, code)))
    ours, is_homework = originals(answered), bool(DRAFTS.keys() & answered)
    for cell in (cell for cell in code if re.search("^def ", cell.source, re.M)):
        for name, text in meaning(cell.source).items():
            secret = name in DRAFTS if is_homework else known_as(name)
            if name in ours and text != ours[name]:
                yield f"`{name}` differs from the function that the checker uses"
            elif secret and name != exercise_in(cell):
                yield f"`{name}` gives away an exercise, outside solution markers"
    for cell in worked.cells if is_homework else []:
        # With no markers the model answer is handed out, and with no heading nothing is collected.
        if bool(WRITTEN.match(cell.source)) != bool(MODEL_ANSWER.search(cell.source)):
            yield (
                f"the written answer that starts {cell.source.splitlines()[0][:50]!r} needs a "
                "first line like `**Your answer to 4a** (3 marks)`, and its model answer between "
                "`<!-- BEGIN SOLUTION -->` and `<!-- END SOLUTION -->`"
            )
    if answered != list(filter(None, map(checked_in, code))):
        yield "each exercise needs one cell with `lt.check(its_name)` after it"
