"""What goes on a lab sheet or an exam paper. test_export.py looks at the lessons' own."""

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from lifeteach_tools.classroom.export.sheets import sheet
from lifeteach_tools.classroom.prose import as_html
from lifeteach_tools.classroom.stored import UNWRITTEN

STUB = "def {}:\n    raise NotImplementedError  # replace this line"


def on_sheet(*cells):
    return "\n".join(cell.source for cell in sheet(list(cells), list(cells)))


def tag(cell, *tags):
    cell.metadata["tags"] = list(tags)
    return cell


def test_a_sheet_takes_what_is_named_or_tagged_and_nothing_else():
    text = on_sheet(
        new_code_cell("import os\nimport math\ndef broken(): return 'earlier'"),
        new_code_cell("%time 1"),
        new_code_cell(
            "def helper(): math.pi\ndef worked(): ...\ndef broken(): helper()\nbroken(7)"
        ),
        tag(new_code_cell("def secret(): ..."), "no-sheet"),
        tag(new_markdown_cell("A term.\n\n**Predict.** Is it?"), "sheet"),
        new_markdown_cell("Some prose."),
        new_markdown_cell("### Exercise 1A\n\nMend `broken` as `secret`.<details>So.</details>"),
        new_code_cell(STUB.format("mended()")),
        new_code_cell("def helper(): return 'later'"),
    )
    for wanted in ("import math", "def helper(): math", "def broken(): h", "A term", "def mended"):
        assert wanted in text
    for unwanted in ("import os", "earlier", "worked", "(7)", "def secret", "later", "raise"):
        assert unwanted not in text
    for unwanted in ("Is it", "prose", "So."):
        assert unwanted not in text


@pytest.mark.parametrize("tags, is_printed", [((), False), (("sheet",), True)])
def test_a_folded_output_is_printed_only_if_a_tag_asks_for_it(tags, is_printed):
    folded = tag(new_code_cell("print(3)", outputs=[new_output("stream", text="3")]), *tags)
    folded.metadata["jupyter"] = {"outputs_hidden": True}
    cells = [new_markdown_cell("### Exercise 1A"), folded, new_code_cell(STUB.format("f()"))]
    assert bool(sheet(cells, cells)[1].outputs) == is_printed


def test_a_paper_has_room_for_each_answer_by_its_marks():
    asked = [
        new_markdown_cell("## Paper 1\n\n(a) Say. **[1 mark]**\n\n(b) Prove. **[6 marks]**"),
        new_markdown_cell("### Exercise 9A\n\nWrite. **[2 marks]**"),
        new_code_cell(STUB.format("f()")),
        new_markdown_cell("### Exercise 9B\n\nArgue. **[9 marks]**"),
        new_markdown_cell(f"**Your answer to 9B** (9 marks)\n\n{UNWRITTEN}"),
    ]
    text = on_sheet(*(tag(cell, "paper") for cell in asked), new_markdown_cell("Model answer"))
    page = BeautifulSoup(as_html(text, trusted=True), "html.parser")
    one, six, two, nine = (len(room.select("div")) for room in page.select(".room"))
    assert one < two < six < nine and len(page.select(".marks")) == 4
    assert "Model" not in text and "Double-click" not in text


def test_the_room_fits_the_model_answer_even_if_the_worked_edition_has_other_cells():
    heading = new_markdown_cell("### Exercise 1A")
    stub = new_code_cell(STUB.format("f()"))
    body = "    x = 1\n" * 11
    model = new_code_cell(f"def f():\n    ### BEGIN SOLUTION\n{body}    ### END SOLUTION")
    model.id = stub.id
    *_, room = sheet([heading, stub], [new_markdown_cell("Added"), model, new_code_cell()])
    assert room.source.count("<div></div>") == 11 + 3
