"""Lesson 09: its model answers run, its claims hold, and its marks add up."""

import re
import subprocess
from itertools import product

import nbformat
import numpy as np
import pytest
from support import ROOT, STUDENT, WORKED, define, every_board, oracle, program, soup

import lifeteach as lt
from lifeteach_tools.classroom.stored import WRITTEN
from lifeteach_tools.course.exercises import EXERCISES

BOARDS = [*every_board(1, 3), *every_board(3, 1), *every_board(2, 3), soup(5, 7), soup(7, 5)]


def text(path):
    return "\n".join(cell.source for cell in nbformat.read(path, 4).cells)


EXAM = text(STUDENT[9])


def blocks(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", EXAM, re.S))


def marks(scheme):
    return sum(map(int, re.findall(r"^- (\d+):", scheme, re.M)))


def test_the_model_answers_in_python():
    fate, advance, cell = (define(blocks("python"), f) for f in ["fate", "advance", "packed_cell"])
    for board in BOARDS:
        correct = oracle(board)
        result = board.copy()
        advance(result)
        assert (result == correct).all()
        assert all(fate(board, *at) == correct[at] for at in np.ndindex(board.shape))
    board = soup(2, 96)
    assert all(cell(lt.pack(board), *at) == board[at] for at in np.ndindex(board.shape))


def test_the_model_answers_in_java(tmp_path):
    def literal(kind, array):
        rows = str(array.tolist()).lower().replace("[", "{").replace("]", "}")
        return f"new {kind}[][] {rows}"

    main = "boolean[][] b;"
    correct = []
    for board in BOARDS[::5] + BOARDS[-2:]:
        each = "for (int i = 0; i < b.length; i++) for (int j = 0; j < b[0].length; j++)"
        main += f"b = {literal('boolean', board)}; {each} System.out.println(fate(b, i, j));"
        main += f"advance(b); {each} System.out.println(b[i][j]);"
        correct += [*oracle(board).flat] * 2
    row = soup(1, 96, density=0.7)
    words = literal("int", lt.pack(row).view(np.int32))
    main += f"for (int j = 0; j < 96; j++) System.out.println(packedCell({words}, 0, j));"
    source = f"class Exam {{ {blocks('java')} public static void main(String[] a) {{ {main} }} }}"
    (tmp_path / "Exam.java").write_text(source)
    subprocess.run([program("javac"), "Exam.java"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([program("java"), "-cp", tmp_path, "Exam"], text=True)
    assert printed.split() == [str(cell).lower() for cell in [*correct, *row[0]]]


def test_the_honeycomb_is_six_sided():
    """Shift each row half a cell left, and the neighbours are the cells that touch."""
    step = define(lt.solution("hex_step"), "hex_step")
    for board in BOARDS:
        centre = {(i, j): complex(j - i / 2, i * 3**0.5 / 2) for i, j in np.ndindex(board.shape)}
        result = board.copy()
        step(result)
        for at, here in centre.items():
            count = sum(board[other] for other, z in centre.items() if 0.9 < abs(z - here) < 1.1)
            assert result[at] == (count in (3, 4) if board[at] else count == 2)


def test_the_flawed_proof_is_of_a_correct_function():
    fill_gaps = define(blocks("python"), "fill_gaps")
    for old in (cells for n in range(9) for cells in product((False, True), repeat=n)):
        fill_gaps(cells := list(old))
        ends = (False, *old, False)
        assert cells == [old[k] or (ends[k] and ends[k + 2]) for k in range(len(old))]


def test_the_marks_add_up():
    first, second = EXAM.split("## Paper 2")
    asked = [
        [int(n) for n in re.findall(r"\*\*\[(\d+) marks\]", paper)] for paper in (first, second)
    ]
    assert [str(sum(paper)) for paper in asked] == re.findall(r"minutes\. (\d+) marks", EXAM)
    assert [marks(part) for part in first.split("<details>")[1:]] == asked[0]
    given = {task.label: task.points for task in EXERCISES.values() if task.lesson == 9}
    given |= {label: int(points) for label, points in WRITTEN.findall(second)}
    assert [given[label] for label in sorted(given)] == asked[1]


WRITTEN_CELLS = [
    cell.source
    for path in WORKED
    for cell in nbformat.read(path, 4).cells
    if cell.cell_type == "markdown" and WRITTEN.match(cell.source)
]


@pytest.mark.parametrize("source", WRITTEN_CELLS, ids=lambda source: WRITTEN.match(source)[1])
def test_a_scheme_is_in_the_guide_and_its_answer_in_no_student_lesson(source):
    answer, scheme = source.split("BEGIN SOLUTION -->")[1].split("<!--")[0].split("**Mark scheme**")
    assert marks(scheme) == int(WRITTEN.match(source)[2])
    assert scheme.strip() in (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    lessons = "\n".join(map(text, STUDENT))
    assert not [line for line in answer.splitlines() if line and line in lessons]
