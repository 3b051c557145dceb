"""A homework from `build` to its marks, beside the course and beside another homework."""

import json

import nbformat
import pytest
from support import lifeteach, slow
from support.classes import code_cell, grade, lay_out, rows_of, text_cell, with_cells
from support.classes import without_workers as without_workers

from lifeteach_tools.classroom.build import build
from lifeteach_tools.classroom.homework import homework
from lifeteach_tools.classroom.homework.worked import worked_notebooks
from lifeteach_tools.classroom.stored import UNWRITTEN

pytestmark = pytest.mark.usefixtures("own_exercises")
STUB = "raise NotImplementedError  # replace this line"


def module(name, factor):
    return f'''import lifeteach as lt

@lt.exercise(cases=[(1,), (2,)], hidden=[(5,)], points=2.5)
def {name}(n):
    return {factor} * n

@lt.mistake("{name}")
def adds(n):
    """You add."""
    return {factor} + n
'''


def question(label, marks):
    model = f"<!-- BEGIN SOLUTION -->\nScheme of {marks}.\n<!-- END SOLUTION -->"
    return text_cell(f"**Your answer to {label}** ({marks} marks)\n\n{model}")


def worked(name, factor, marks):
    solution = f"    ### BEGIN SOLUTION\n    return {factor} * n\n    ### END SOLUTION"
    cells = [text_cell("Why?"), question("6a", marks), text_cell("And how?"), question("6b", 1)]
    cells += [text_cell("Now some code."), code_cell(f"def {name}(n):\n{solution}")]
    return with_cells([*cells, code_cell(f"lt.check({name})"), text_cell("The end.")])


def handout(name, marks, body=STUB):
    """Return the cells of `worked` as a student has them."""
    cells = json.loads(worked(name, 2, marks))["cells"]
    for cell in cells:
        cell["source"] = (
            cell["source"].partition("<!--")[0].replace("marks)", f"marks)\n{UNWRITTEN}")
        )
    cells[5] = code_cell(f"def {name}(n):\n    {body}")
    return cells


@slow
def test_a_homework_s_name_wins_and_another_homework_is_left_alone(tmp_path):
    """The course has a `step`, and so has the other homework, whose 6a is worth more."""
    files = {"one.py": module("step", 2), "solutions/one.ipynb": worked("step", 2, marks=3)}
    files |= {"two.py": module("step", 3), "solutions/two.ipynb": worked("step", 3, marks=9)}
    home = lay_out(tmp_path / "homework", files)
    build(home, [], exercises=home / "one.py")  # which runs the handout's own checks
    assert sorted(path.name for path in home.glob("*.ipynb")) == ["one.ipynb"]

    def answered(body, saved=None):
        book = nbformat.read(home / "one.ipynb", 4)
        for cell in book.cells:
            cell.source = cell.source.replace(STUB, body)
            if cell.source == "lt.check(step)":
                text = {"text/plain": f"step: {saved}"}
                cell.outputs = [nbformat.v4.new_output("display_data", text)]
        return nbformat.writes(book)

    hand_ins = {
        "ann.ipynb": answered("return n + n", "passed"),
        "bo.ipynb": answered("return n + 2", "failed"),
        "cy.ipynb": answered("return 2 * n if n < 3 else 0", "passed"),
    }
    result = grade(tmp_path, hand_ins, "--exercises", home / "one.py")
    assert [row["step"] for row in result.rows.values()] == ["2.5", "0", "0"]
    assert result.rows["ann"]["note"] == result.rows["bo"]["note"] == ""
    assert "hidden case" in result.rows["cy"]["note"] and "saved" not in result.rows["cy"]["note"]
    pages = {
        name: result.page(f"students/{name}.html").find(id="step").text for name in result.rows
    }
    assert ["hidden case" in page for page in pages.values()] == [False, False, True]
    assert "You add." in pages["bo"]
    assert "Scheme of 3" in result.page("written/6a.html").text
    assert {row["out of"] for row in rows_of(result.out / "written-marks.csv")} == {"3", "1"}

    # Without its module, the handout's `step` must not be marked as the course's.
    (tmp_path / "in/cy.ipynb").unlink()
    said = lifeteach("grade", tmp_path / "in", "--out", tmp_path / "forgot", check=True).stdout
    assert "does not set them: 6a, 6b, step" in said
    assert {row["total"] for row in rows_of(tmp_path / "forgot/marks.csv")} == {"0"}


def test_notebooks_that_are_not_named_after_a_module_go_by_their_checks(tmp_path):
    files = {"hw.py": module("double", 2), "solutions/a.ipynb": worked("double", 2, 1)}
    files["solutions/unknown.ipynb"] = worked("triple", 3, 1)
    files["solutions/named_like_the_course.ipynb"] = worked("search", 3, 1)
    files["solutions/words.ipynb"] = with_cells([text_cell("Why?"), question("7", 2)])
    path = lay_out(tmp_path, files) / "hw.py"
    own = worked_notebooks(tmp_path / "solutions", path, homework.load(path))
    assert [path.name for path in own] == ["a.ipynb", "words.ipynb"]


def test_a_label_that_two_notebooks_use_is_refused(tmp_path):
    files = {"hw.py": module("double", 2), "solutions/a.ipynb": worked("double", 2, 1)}
    files["solutions/b.ipynb"] = with_cells([text_cell("Why?"), question("6a", 2)])
    path = lay_out(tmp_path, files) / "hw.py"
    said = grade(tmp_path, {"ann.pdf": ""}, "--exercises", path, code=1).said
    assert "a.ipynb" in said and "b.ipynb" in said and "6a" in said


def test_what_is_added_to_a_handout_goes_with_its_question(tmp_path, in_process):
    cells = handout("double", 3, "return n + n")
    cells[7:7] = [text_cell("Stray.")]
    cells[3:4] = [text_cell("In place of your cell.")]
    cells[2]["source"] += "\nTyped under the question."
    cells[2:2] = [text_cell("A second cell."), code_cell("# And code.")]
    files = {"hw.py": module("double", 2), "solutions/a.ipynb": worked("double", 2, 3)}
    path = lay_out(tmp_path, files) / "hw.py"
    hand_ins = {"ann.ipynb": with_cells(cells), "bo.ipynb": with_cells(handout("double", 3))}
    result = grade(tmp_path, hand_ins, "--exercises", path)
    pages = [result.page(f"written/{label}.html") for label in ("6a", "6b")]
    assert [[pre.text for pre in page.select("details pre")] for page in pages] == [
        ["A second cell.\n\n# And code."],
        ["Typed under the question.\n\nIn place of your cell."],
    ]
    assert "Stray." in result.rows["ann"]["note"] and result.rows["bo"]["note"] == ""


def test_a_forgotten_module_is_pointed_out_and_leaves_no_sheet(tmp_path, in_process):
    cells = handout("double", 3, "return n + n")
    cells[1]["source"] += "Because."
    result = grade(tmp_path, {"ann.ipynb": with_cells(cells)})
    assert "6a, 6b, double" in result.said and "--exercises" in result.said
    assert not (result.out / "written-marks.csv").exists()


def test_the_wrong_week_s_notebook_is_not_blamed_on_a_forgotten_module(tmp_path, in_process):
    path = lay_out(tmp_path, {"week2.py": module("triple", 3)}) / "week2.py"
    hand_ins = {"ann.ipynb": with_cells(handout("double", 3, "return n + n"))}
    result = grade(tmp_path, hand_ins, "--exercises", path)
    assert "6a, 6b, double" in result.said and "--exercises" not in result.said
    assert "Marked: the homework week2.py." in result.said
    first, *others = result.page("report.html").select("p")
    assert "week2.py" in first.text and any("6a, 6b, double" in p.text for p in others)


def test_a_module_may_import_its_neighbours_but_not_open_other_files(tmp_path):
    source = module("double", 2).replace("[(5,)]", "__import__('more').HIDDEN")
    lay_out(tmp_path, {"hw.py": source, "more.py": "HIDDEN = [(5,)]"})
    lay_out(tmp_path / "in", {"ann.ipynb": with_cells(handout("double", 3, "return n + n"))})
    words = ["grade", "in", "--out", "out", "--exercises", "hw.py"]
    lifeteach(*words, cwd=tmp_path, check=True)
    assert rows_of(tmp_path / "out/marks.csv")[0]["double"] == "2.5"
    lay_out(tmp_path, {"more.py": "HIDDEN = [(len(open('hw.py').read()),)]"})
    assert "cannot load with only" in lifeteach(*words, cwd=tmp_path).stderr
