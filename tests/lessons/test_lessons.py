"""The stored notebooks, `lifeteach build`, and nbval's power to catch a change."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from support import ROOT, STUDENT, WORKED, lifeteach, slow

from lifeteach_tools.checker.registry import find
from lifeteach_tools.classroom.build import build
from lifeteach_tools.classroom.editions import exercise_in
from lifeteach_tools.course.exercises import EXERCISES, MISTAKES

ASKS = r"^\*\*(Predict|Choose)\."
*LESSONS, PRACTICAL = STUDENT


def prose(path):
    return "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "markdown")


def test_the_editions_and_the_package_agree():
    assert [path.name for path in STUDENT] == [path.name for path in WORKED]
    assert len(LESSONS) == 10
    build(ROOT / "notebooks", [], check=True)


def test_each_exercise_is_in_its_lesson_once():
    found = [
        (name, int(path.name[:2]))
        for path in WORKED[: len(LESSONS)]
        for cell in nbformat.read(path, 4).cells
        if (name := exercise_in(cell))
    ]
    assert found == [(task.called, task.lesson) for task in EXERCISES.values()]
    assert all([lesson for _, lesson in found].count(n) >= 3 for n in range(1, 10))


def test_every_mistake_points_to_a_real_section():
    headings = {h for path in STUDENT for h in re.findall(r"^## (.*)", prose(path), re.M)}
    assert {mistake.section for mistake in MISTAKES} <= headings


@pytest.mark.parametrize("path", STUDENT + WORKED, ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_stored_executed_and_clean(path):
    text = path.read_text(encoding="utf-8")
    book = nbformat.read(path, 4)
    nbformat.validate(book)
    code = [cell for cell in book.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not re.search(r"jupyter\.widget|site-packages|ipykernel_|\"stderr\"| at 0x", text)
    assert len(text) < 1_000_000
    assert "## In Java" in prose(path) or path.name == PRACTICAL.name
    for cell in code:
        if re.search(r"explore\.\w+\(|lt\.(live|stepper)\(", cell.source):
            assert "image/png" in cell.outputs[-1].data
    assert all(
        (path.parent / link).exists() for link in re.findall(r"\]\((\S+\.ipynb)\)", prose(path))
    )
    if path in STUDENT:
        assert "nbgrader" not in text and "SOLUTION" not in text


@pytest.mark.parametrize("path", [*LESSONS[:9], PRACTICAL], ids=lambda path: path.stem)
def test_a_prediction_is_a_choice_with_its_output_folded(path):
    cells = nbformat.read(path, 4).cells
    asked = [k for k, cell in enumerate(cells) if re.search(ASKS, cell.source, re.M)]
    assert asked and "Clear Outputs" not in prose(path)
    for k in asked:
        replies = re.findall(r"</summary>\s+(.*?)\s+</details>", cells[k].source, re.S)
        assert len(set(replies)) == len(replies) >= 2, cells[k].source
        assert sum(reply.startswith("> **Yes") for reply in replies) == 1, cells[k].source
        assert "**Choose.**" in cells[k].source or cells[k + 1].metadata.jupyter.outputs_hidden


@pytest.mark.parametrize("path", [*LESSONS[1:9], PRACTICAL], ids=lambda path: path.stem)
def test_a_lesson_is_a_lecture_without_its_exercises(path):
    cells = nbformat.read(path, 4).cells
    kinds = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells]
    assert kinds[0] == "slide" and kinds.count("slide") + kinds.count("subslide") >= 10
    for cell, kind in zip(cells, kinds, strict=True):
        if re.match(r"lt\.check\(\w+\)$", cell.source) or "NotImplementedError  #" in cell.source:
            assert kind in ("skip", "notes"), cell.source


def test_each_exercise_has_the_label_of_its_heading():
    for path in WORKED:
        label = None
        for cell in nbformat.read(path, 4).cells:
            label = next(iter(re.findall(r"^### Exercise (\w+)", cell.source, re.M)), label)
            if name := exercise_in(cell):
                assert find(name).label == label


@pytest.fixture
def course(tmp_path):
    (tmp_path / "solutions").mkdir()
    shutil.copy(STUDENT[1], tmp_path)
    shutil.copy(WORKED[1], tmp_path / "solutions")
    return tmp_path


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_nbval_fails_on_a_wrong_board_and_on_a_changed_number(course):
    path = course / STUDENT[1].name
    edit(path, "board[0][3] = True", "board[1][3] = True")
    edit(path, "8,064,056", "8,064,057")
    shutil.copy(ROOT / "conftest.py", course)
    command = [sys.executable, "-m", "pytest", "--nbval", "-q", path.name]
    result = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert result.returncode == 1 and "2 failed" in result.stdout


@slow
def test_an_edit_is_built_once_and_then_nothing_changes(course):
    edit(course / "solutions" / WORKED[1].name, "lt.new_board(3, 5)", "lt.new_board(3, 6)")
    assert "editions differ" in lifeteach("build", course, "--check").stderr
    assert "built" in lifeteach("build", course).stdout
    files = {path: path.read_bytes() for path in course.rglob("*.ipynb")}
    assert all(b"shape: (3, 6)" in data for data in files.values())
    assert "unchanged" in lifeteach("build", course).stdout
    assert files == {path: path.read_bytes() for path in files}


def test_a_solution_that_leaves_the_package_is_refused(course):
    edit(course / "solutions" / WORKED[1].name, "return board.copy()", "return np.array(board)")
    with pytest.raises(ValueError, match="`snapshot` differs"):
        build(course, [], check=True)


def test_build_never_replaces_work_done_in_the_student_edition(course):
    edit(path := course / STUDENT[1].name, "raise NotImplementedError  #", "return 'mine'  #")
    with pytest.raises(ValueError, match="has been edited"):
        build(course, [])
    assert "'mine'" in path.read_text(encoding="utf-8")
