"""Choosing what goes on a lesson's lab sheet, or on its exam paper, from the student edition.

A sheet has the exercises, the functions that they name, and any cell tagged `sheet`, but none
tagged `no-sheet`. If any cells are tagged `paper`, those alone are printed.
"""

import ast
import re
from collections.abc import Iterator
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell

from lifeteach_tools.classroom.stored import WRITTEN

EXERCISE = re.compile(r"^### Exercise ", re.M)
INNERMOST_FOLD = re.compile(r"<details(?:(?!<details).)*?</details>(<br>)?", re.S)
PREDICTION = re.compile(r"\*\*(Predict|Choose)\.\*\*.*", re.S)
BLANK = re.compile(r"^ *raise NotImplementedError.*\n?", re.M)
MARKS = re.compile(r"\*\*\[(\d+) marks?\]\*\*")
NAME_LINE = '<p class="candidate">Name</p>'


def tagged(cell: Any, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def is_answer(cell: Any) -> bool:
    return bool((BLANK.search if cell.cell_type == "code" else WRITTEN.match)(cell.source))


def is_exam(cells: list[Any]) -> bool:
    return any(tagged(cell, "paper") for cell in cells)


def room(marks: int) -> str:
    """Rule enough lines for an answer."""
    return f'\n\n<div class="room">{"<div></div>" * (3 + 2 * marks)}</div>\n\n'


def sheet(cells: list[Any]) -> list[Any]:
    """Return the cells to print, or none if the lesson has no exercises."""
    if is_exam(cells):
        return list(paper([cell for cell in cells if tagged(cell, "paper")]))
    cells = [cell for cell in cells if not tagged(cell, "no-sheet")]
    if not (asked := exercises(cells)):
        return []
    chosen = asked | {k for k, cell in enumerate(cells) if tagged(cell, "sheet")}
    result, needed = list[Any](), set[str]()
    for k in reversed(range(len(cells))):  # backwards, so that a name finds its latest definition
        if k in chosen:
            shown = printed(cells[k])
        else:
            source = definitions(cells[k], needed)
            shown = [new_code_cell(source)] if source else []
        for cell in shown:
            needed |= names_in(cell)
            needed -= set(re.findall(r"^def (\w+)", cell.source, re.M))
        result = shown + result
    return result


def exercises(cells: list[Any]) -> set[int]:
    """Find the cells from each exercise's heading to the place for its answer."""
    found, start = set[int](), None
    for k, cell in enumerate(cells):
        if cell.cell_type == "markdown" and EXERCISE.search(cell.source):
            found.add(start := k)
        elif start is not None and is_answer(cell):
            found |= set(range(start, k + 1))
            start = None
    return found


def names_in(cell: Any) -> set[str]:
    code = cell.source if cell.cell_type == "code" else " ".join(cell.source.split("`")[1::2])
    return set(re.findall(r"(?<![\w.])\w+", code))


def definitions(cell: Any, needed: set[str]) -> str:
    """Return only the functions and imports of a cell that are needed, and those that they need."""
    try:
        statements = ast.parse(cell.source if cell.cell_type == "code" else "").body
    except SyntaxError:  # IPython's own syntax, such as %time
        return ""
    lines, text, needed = cell.source.splitlines(), "", set(needed)
    for node in reversed(statements):
        source = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        if isinstance(node, ast.FunctionDef) and node.name in needed:
            text = f"\n\n{source}\n{text}"
            needed |= set(re.findall(r"\w+", source))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            if needed & {alias.asname or alias.name for alias in node.names}:
                text = f"{source}\n{text}"
    return text.strip()


def printed(cell: Any, marks: int = 1) -> list[Any]:
    """Return a cell as it is on paper: nothing folded, and room in place of an answer."""
    if cell.cell_type != "code":
        if written := WRITTEN.match(cell.source):
            return [new_markdown_cell(room(int(written[2])))]
        text = PREDICTION.sub("", cell.source)
        while INNERMOST_FOLD.search(text):
            text = INNERMOST_FOLD.sub("", text)
        return [new_markdown_cell(text)]
    if is_answer(cell):
        return [new_code_cell(BLANK.sub("", cell.source).rstrip()), new_markdown_cell(room(marks))]
    outputs = [] if cell.metadata.get("jupyter", {}).get("outputs_hidden") else cell.outputs
    is_figure = outputs and (tagged(cell, "paper") or cell.source.startswith(("draw.", "explore.")))
    return [new_code_cell("" if is_figure else cell.source, outputs=outputs)]


def paper(cells: list[Any]) -> Iterator[Any]:
    marks = 1
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        shown = printed(cell, marks + 2)  # code takes more lines than prose does
        if cell.cell_type == "markdown" and not is_answer(cell):
            text = re.sub(r"\A## .*", rf"\g<0>\n\n{NAME_LINE}\n", shown[0].source)
            marks = sum(map(int, MARKS.findall(text))) or marks
            if not (
                following and is_answer(following)
            ):  # so each part is answered where it is asked
                text = MARKS.sub(lambda found: found[0] + room(int(found[1])), text)
            shown[0].source = MARKS.sub(r'<b class="marks">\g<0></b>', text)
        yield from shown
