"""The text of a notebook's two editions, before either is run.

An author writes the worked edition, in `solutions/`. The student edition is the same notebook
with whatever stands between solution markers taken out.
"""

import ast
import copy
import re
from collections.abc import Iterator

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from lifeteach_tools.checker.registry import SHOWN, known_as
from lifeteach_tools.classroom.homework.homework import DRAFTS
from lifeteach_tools.classroom.homework.set_up import add_set_up, proof_of, without_annotations
from lifeteach_tools.classroom.stored import UNWRITTEN, WRITTEN, fingerprint
from lifeteach_tools.course.exercises import solution
from lifeteach_tools.course.listing import listing

SOLUTION = re.compile(
    r"^(?P<indent> *)### BEGIN SOLUTION\n(?P<answer>.*?) *### END SOLUTION *$", re.M | re.S
)
MODEL_ANSWER = re.compile(r"<!-- BEGIN SOLUTION -->(?P<answer>.*?)<!-- END SOLUTION -->", re.S)
BLANK_ANSWER = r"\g<indent>raise NotImplementedError  # replace this line"
CHECK_CELL = re.compile(r"lt\.check\((\w+)\)")
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
# All other metadata is dropped: it records only how the author's editor happened to be set.
NOTEBOOK_METADATA = ("authors", "rise", "title")
CELL_METADATA = ("tags", "nbgrader", "slideshow", "deletable", "editable", "raw_mimetype")
DEFAULT_VALUES: tuple[object, ...] = (None, [], {}, True)


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def functions_in(source: str) -> dict[str, str]:
    """Return each function in a cell by name, without docstring, comments, types or layout."""
    try:
        tree = ast.parse(TransformerManager().transform_cell(source))  # which makes Python of %time
    except SyntaxError as error:
        raise ValueError(f"This cell is not Python ({error.msg}):\n{source}") from None
    functions = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            if ast.get_docstring(node) and len(node.body) > 1:
                del node.body[0]
            functions[node.name] = without_annotations(node)
    return functions


def exercise_in(cell: NotebookNode) -> str | None:
    """Return the exercise that a cell answers, if it has solution markers."""
    if cell.cell_type != "code" or "### BEGIN SOLUTION" not in cell.source:
        return None
    names = [name for name in functions_in(cell.source) if known_as(name)]
    if not names:
        advice = "For homework, give its module with --exercises"
        raise ValueError(f"This cell answers no known exercise. {advice}:\n{cell.source}")
    return names[-1]


def exercises_in(notebook: NotebookNode) -> list[str]:
    return [name for name in map(exercise_in, notebook.cells) if name]


def checked_in(cell: NotebookNode) -> str | None:
    """Return the function that a cell checks, if that is all that it does."""
    found = CHECK_CELL.fullmatch(cell.source.strip())
    return found[1] if found and cell.cell_type == "code" else None


def worked_edition(notebook: NotebookNode) -> NotebookNode:
    """Give the notebook plain metadata, fold its predictions, and mark its cells for nbgrader."""
    worked = copy.deepcopy(notebook)
    kept = {key: value for key, value in worked.metadata.items() if key in NOTEBOOK_METADATA}
    worked.metadata = {**kept, "kernelspec": KERNEL, "language_info": {"name": "python"}}
    follows_prediction = False
    for cell in worked.cells:
        cell.metadata = {
            key: value
            for key, value in cell.metadata.items()
            if key in CELL_METADATA and value not in DEFAULT_VALUES
        }
        if cell.cell_type == "code" and (follows_prediction or tagged(cell, "folded")):
            cell.metadata["jupyter"] = {"outputs_hidden": True}  # until the cell is run
        follows_prediction = cell.cell_type == "markdown" and "**Predict.**" in cell.source
        if cell.cell_type == "markdown" and (written := WRITTEN.match(cell.source)):
            cell.metadata["lifeteach"] = {"written": written[1]}  # outlives an edit of that line
        if role := nbgrader_role(cell):
            cell.metadata["nbgrader"] = {**role, "schema_version": 3, "task": False}
    add_set_up(worked, [name for name in dict.fromkeys(exercises_in(worked)) if name in DRAFTS])
    result: NotebookNode = nbformat.from_dict(worked)
    return result


def nbgrader_role(cell: NotebookNode) -> dict[str, object] | None:
    """Return nbgrader's metadata for an answer in code, a check, or a written answer."""
    if name := exercise_in(cell):
        return {"grade_id": name, "solution": True, "grade": False, "locked": False}
    if name := checked_in(cell):
        exercise = known_as(name)
        points = exercise.points if exercise else 1
        if exercise and exercise.lesson is not None:  # an instructor may weight it in nbgrader
            points = cell.metadata.get("nbgrader", {}).get("points", points)
        test = {"solution": False, "grade": True, "locked": True}
        return {"grade_id": f"check_{name}", "points": points, **test}
    if cell.cell_type == "markdown" and (written := WRITTEN.match(cell.source)):
        label, marks = written.groups()
        answer = {"solution": True, "grade": True, "locked": False}
        return {"grade_id": f"written_{label}", "points": int(marks), **answer}
    return None


def student_edition(worked: NotebookNode) -> NotebookNode:
    student = copy.deepcopy(worked)
    for cell in student.cells:
        cell.metadata.pop("nbgrader", None)
        if cell.cell_type == "code":
            cell.source = SOLUTION.sub(BLANK_ANSWER, cell.source)
        else:
            cell.source = MODEL_ANSWER.sub(UNWRITTEN, cell.source)
        if re.search("(BEGIN|END) SOLUTION", cell.source):  # so the answer would be handed out
            raise ValueError(f"This cell's solution markers do not pair up:\n{cell.source}")
    student.metadata["lifeteach"] = {"edition": fingerprint(student)}
    return student


def originals(answered: list[str]) -> dict[str, str]:
    """Return, by name, the functions that a notebook with these exercises must copy exactly."""
    functions: dict[str, str] = {}
    homework = [DRAFTS[name] for name in answered if name in DRAFTS]
    for draft in homework:
        if draft.loop:
            functions |= functions_in(proof_of(draft))
    if not homework:  # homework is free to use the names of the lessons' functions
        for function in SHOWN:
            functions |= functions_in(listing(function))
    for name in answered:
        if name not in DRAFTS:
            functions[name] = functions_in(solution(name))[name]
    return functions


def drift(worked: NotebookNode) -> Iterator[str]:
    """Yield each way in which a worked notebook disagrees with the exercises' own code."""
    answered = exercises_in(worked)
    is_homework = any(name in DRAFTS for name in answered)
    expected = originals(answered)
    for cell in code_cells(worked):
        for name, text in functions_in(cell.source).items():
            is_an_answer = name in DRAFTS if is_homework else known_as(name)
            if name in expected and text != expected[name]:
                yield f"`{name}` differs from the function that the checker uses"
            elif is_an_answer and name != exercise_in(cell):
                yield f"`{name}` gives away an exercise, outside solution markers"
    if is_homework:
        yield from malformed_written_answers(worked)
    if answered != [name for name in map(checked_in, worked.cells) if name]:
        yield "each exercise needs one cell with `lt.check(its_name)` after it"


def malformed_written_answers(worked: NotebookNode) -> Iterator[str]:
    """With no markers a model answer is handed out, and with no heading nothing is collected."""
    for cell in worked.cells:
        if bool(WRITTEN.match(cell.source)) != bool(MODEL_ANSWER.search(cell.source)):
            yield (
                f"the written answer that starts {cell.source.splitlines()[0][:50]!r} needs a "
                "first line like `**Your answer to 4a** (3 marks)`, and its model answer between "
                "`<!-- BEGIN SOLUTION -->` and `<!-- END SOLUTION -->`"
            )
