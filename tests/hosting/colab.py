"""In an environment that had Colab's versions before lifeteach was installed. It is not Colab."""

from importlib.metadata import version
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from support import ROOT

from lifeteach_tools.classroom.editions import checked_in, code_cells
from lifeteach_tools.classroom.stored import WIDGET_VIEW, StoredVerdicts


def test_installing_replaced_nothing():
    _, *pins = Path(__file__).with_name("colab-pins.txt").read_text().splitlines()
    names = [pin.split("==")[0] for pin in pins]
    assert [f"{name}=={version(name)}" for name in names] == pins


def test_the_worked_practical_passes_and_its_widgets_are_pictures(tmp_path):
    notebook = nbformat.read(ROOT / "notebooks/solutions/practical.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("assert lt.prove().status == 'proved'"))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    widgets = 0
    for cell in code_cells(notebook):
        assert not any(output.output_type == "error" for output in cell.outputs), cell.source
        if checked_in(cell):
            assert list(StoredVerdicts(cell).statuses.values()) == ["passed"], cell.source
        if any(call in cell.source for call in ("lt.live(", "lt.stepper(", "explore.")):
            assert "image/png" in cell.outputs[-1].data
            assert WIDGET_VIEW not in cell.outputs[-1].data
            widgets += 1
    assert widgets
