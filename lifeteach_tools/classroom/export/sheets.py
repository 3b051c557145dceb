"""Choosing what goes on a lesson's lab sheet, or on its exam paper, from the student edition.

A sheet has the exercises, the functions that they name, and any cell tagged `sheet`, but none
tagged `no-sheet`. If any cells are tagged `paper`, those alone are printed.
"""

import ast
import math
import re
from itertools import zip_longest

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from lifeteach_tools.classroom.editions import MODEL_ANSWER, SOLUTION, tagged
from lifeteach_tools.classroom.stored import WRITTEN

EXERCISE_HEADING = re.compile(r"^### Exercise ", re.M)
INNERMOST_FOLD = re.compile(r"<details(?:(?!<details).)*?</details>(<br>)?", re.S)
PREDICTION = re.compile(r"\*\*(Predict|Choose)\.\*\*.*", re.S)
BLANK = re.compile(r"^ *raise NotImplementedError.*\n?", re.M)
MARKS = re.compile(r"\*\*\[(\d+) marks?\]\*\*")
NAME_LINE = '<p class="candidate">Name</p>'
LETTERS_A_LINE = 60  # in handwriting, across an A4 page


def is_answer(cell: NotebookNode) -> bool:
    """Say whether a cell is the place for a student's answer, in code or in words."""
    if cell.cell_type == "code":
        return bool(BLANK.search(cell.source))
    return bool(WRITTEN.match(cell.source))


def is_exam(cells: list[NotebookNode]) -> bool:
    return any(tagged(cell, "paper") for cell in cells)


def sheet(cells: list[NotebookNode], worked: list[NotebookNode]) -> list[NotebookNode]:
    """Return the cells to print, or none if the lesson has no exercises.

    `worked` is the worked edition's cells. Only the lengths of its answers are used. It may have
    been edited since the last build, so cells are matched by their ids.
    """
    lines = {cell.id: lines_to_answer(cell) for cell in cells + worked}
    if is_exam(cells):
        return paper([cell for cell in cells if tagged(cell, "paper")], lines)
    cells = [cell for cell in cells if not tagged(cell, "no-sheet")]
    asked = exercise_cells(cells)
    if not asked:
        return []
    result: list[NotebookNode] = []
    needed: set[str] = set()  # names that the sheet uses further down, and has not defined
    for cell in reversed(cells):  # backwards, so that a name finds its latest definition
        if cell.id in asked or tagged(cell, "sheet"):
            shown = printed(cell, lines[cell.id])
        else:
            source = definitions(cell, needed)
            shown = [new_code_cell(source)] if source else []
        for part in shown:
            needed |= names_in(part)
            needed -= {node.name for node in statements(part) if isinstance(node, ast.FunctionDef)}
        result = shown + result
    return result


def lines_to_answer(worked: NotebookNode) -> int:
    """Count the lines that a model answer would fill by hand, and add some for a longer one."""
    markers = SOLUTION if worked.cell_type == "code" else MODEL_ANSWER
    answer = "\n".join(found["answer"] for found in markers.finditer(worked.source))
    filled = sum(math.ceil(len(line) / LETTERS_A_LINE) for line in answer.splitlines())
    return filled + 3


def lines_for_marks(marks: int) -> int:
    return 3 + 2 * marks


def ruled(lines: int) -> str:
    return f'\n\n<div class="room">{"<div></div>" * lines}</div>\n\n'


def exercise_cells(cells: list[NotebookNode]) -> set[str]:
    """Return the ids of the cells from each exercise's heading to the place for its answer."""
    found: set[str] = set()
    since_heading: list[str] = []
    for cell in cells:
        if cell.cell_type == "markdown" and EXERCISE_HEADING.search(cell.source):
            found.add(cell.id)
            since_heading = [cell.id]
        elif since_heading:
            since_heading.append(cell.id)
            if is_answer(cell):
                found.update(since_heading)
                since_heading = []
    return found


def names_in(cell: NotebookNode) -> set[str]:
    """Return the words of a code cell, or those that a text cell has in backticks."""
    code = cell.source if cell.cell_type == "code" else " ".join(cell.source.split("`")[1::2])
    return set(re.findall(r"(?<![\w.])\w+", code))


def statements(cell: NotebookNode) -> list[ast.stmt]:
    try:
        return ast.parse(cell.source).body if cell.cell_type == "code" else []
    except SyntaxError:  # IPython's own syntax, such as %time
        return []


def definitions(cell: NotebookNode, needed: set[str]) -> str:
    """Return only the functions and imports of a cell that are needed, and those that they need."""
    lines = cell.source.splitlines()
    text = ""
    for node in reversed(statements(cell)):
        source = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        if isinstance(node, ast.FunctionDef) and node.name in needed:
            text = f"\n\n{source}\n{text}"
            needed = needed | {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        elif isinstance(node, ast.Import | ast.ImportFrom):
            if needed & {alias.asname or alias.name for alias in node.names}:
                text = f"{source}\n{text}"
    return text.strip()


def printed(cell: NotebookNode, lines: int) -> list[NotebookNode]:
    """Return a cell as it is on paper: nothing folded, and `lines` ruled in place of an answer."""
    if cell.cell_type != "code":
        if written := WRITTEN.match(cell.source):
            return [new_markdown_cell(ruled(max(lines, lines_for_marks(int(written[2])))))]
        text = PREDICTION.sub("", cell.source)
        while INNERMOST_FOLD.search(text):
            text = INNERMOST_FOLD.sub("", text)
        return [new_markdown_cell(text)]
    if is_answer(cell):
        return [new_code_cell(BLANK.sub("", cell.source).rstrip()), new_markdown_cell(ruled(lines))]
    # A folded output may give something away, so it is printed only if the tag asks for it.
    is_folded = cell.metadata.get("jupyter", {}).get("outputs_hidden")
    outputs = [] if is_folded and not tagged(cell, "sheet") else cell.outputs
    is_figure = tagged(cell, "paper") or cell.source.startswith(("draw.", "explore."))
    return [new_code_cell("" if outputs and is_figure else cell.source, outputs=outputs)]


def paper(cells: list[NotebookNode], lines: dict[str, int]) -> list[NotebookNode]:
    """Lay out an exam, with a line for a name on each paper and room for each answer."""
    result = []
    marks = 1  # for the question that was asked last
    for cell, following in zip_longest(cells, cells[1:]):
        if cell.cell_type == "code":  # code takes more lines for each mark than prose does
            result += printed(cell, max(lines[cell.id], lines_for_marks(marks + 2)))
            continue
        (shown,) = printed(cell, lines[cell.id])
        text = re.sub(r"\A## .*", rf"\g<0>\n\n{NAME_LINE}\n", shown.source)
        marks = sum(map(int, MARKS.findall(text))) or marks
        if not (following and is_answer(following)):  # each part is answered where it is asked
            text = MARKS.sub(lambda part: part[0] + ruled(lines_for_marks(int(part[1]))), text)
        result.append(new_markdown_cell(MARKS.sub(r'<b class="marks">\g<0></b>', text)))
    return result
