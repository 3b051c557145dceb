"""Which part of the project may import which. The architecture page gives the reasons."""

import ast
import pydoc
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest
from support import ROOT

import lifeteach as lt

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("lifeteach", "lifeteach_tools")
    for path in (ROOT / package).rglob("*.py")
}
GENERAL_TOOLS = ["running", "pictures", "prover", "checker", "stepper"]
TOOLS = [*GENERAL_TOOLS, "course", "classroom"]
READ_BY_STUDENTS = {f"lifeteach.{name}" for name in ("board", "life", "bits", "invariant")}


def within(*packages):
    return {m for m in FILES for package in packages if f"{m}.".startswith(f"{package}.")}


RELEASED_PATHS = {"lifeteach"} | within(
    *(f"lifeteach.{name}" for name in "__main__ cli classroom display exercises sealed".split())
)
SUBJECT = within("lifeteach") - RELEASED_PATHS


def syntax(module):
    return ast.parse(FILES[module].read_text(encoding="utf-8"))


def nodes_that_run(node):
    """Walk a syntax tree, leaving out what only a type checker sees."""
    if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        yield node
        for part in ast.iter_child_nodes(node):
            yield from nodes_that_run(part)


def imports(*modules, walk=ast.walk):
    """Return the project's modules that these import, even inside a function."""
    found = set()
    for node in (node for module in modules for node in walk(syntax(module))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "this test cannot follow a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else node.module for name in inner}
    return found & FILES.keys()


def tools(*names):
    return within(*(f"lifeteach_tools.{name}" for name in names))


def test_every_tool_has_a_place_in_the_order():
    assert tools(*TOOLS) | {"lifeteach_tools"} == within("lifeteach_tools")


@pytest.mark.parametrize("tool", TOOLS)
def test_a_tool_imports_only_those_before_it(tool):
    later = TOOLS[TOOLS.index(tool) + 1 :]
    assert not imports(*tools(tool)) & tools(*later)


@pytest.mark.parametrize("tool", GENERAL_TOOLS)
def test_the_general_tools_know_nothing_of_life(tool):
    assert not imports(*tools(tool)) & within("lifeteach")


def test_the_provers_model_imports_no_runner():
    reached = tools("prover.model")
    while new := imports(*reached) - reached:
        reached |= new
    assert not reached & tools("prover.refuting", "running.heads", "running.trace")


def test_the_tools_import_the_subject_by_name():
    """The marker gives a notebook `lt` itself, and listings are written with its names."""
    assert imports(*tools(*TOOLS)) & RELEASED_PATHS <= {"lifeteach"}


def test_the_subject_imports_no_tool():
    assert imports(*SUBJECT) <= SUBJECT


def test_what_students_read_stands_alone():
    assert imports(*READ_BY_STUDENTS) <= READ_BY_STUDENTS


def test_the_released_paths_hold_no_logic():
    for module in RELEASED_PATHS - {"lifeteach"}:
        assert not any(isinstance(node, ast.FunctionDef) for node in ast.walk(syntax(module)))


def test_there_is_no_import_cycle():
    graph = {module: imports(module, walk=nodes_that_run) for module in FILES}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("lifeteach.life") < order.index("lifeteach_tools.course.exercises.lesson04")


def test_the_subject_is_small():
    lines = [FILES[m].read_text(encoding="utf-8").count("\n") for m in within("lifeteach")]
    assert sum(lines) < 2000


ONLY_NUMPY = """
import sys

class OnlyNumPy:
    def find_spec(name, path, target=None):
        if name.partition(".")[0] not in {"numpy", "lifeteach", *sys.stdlib_module_names}:
            raise ModuleNotFoundError(name)

import numpy
sys.meta_path.insert(0, OnlyNumPy)
import lifeteach as lt
from lifeteach import faulty, measure

board = lt.place(lt.new_board(5, 5), "blinker")
later = lt.run(board, 1)
lt.step_in_place(board)
lt.save(lt.unpack(lt.pack(board), 5), "blinker.rle")
assert (lt.load("blinker.rle") == later).all() and later[:, 2].sum() == 3
print(lt.__file__)
"""


def test_the_subject_works_with_only_numpy_and_no_tools(tmp_path):
    shutil.copytree(ROOT / "lifeteach", tmp_path / "lifeteach")
    used = subprocess.check_output([sys.executable, "-c", ONLY_NUMPY], cwd=tmp_path, text=True)
    assert tmp_path.name in used


def test_editors_and_help_see_every_name():
    imported = (node for node in ast.walk(syntax("lifeteach")) if isinstance(node, ast.ImportFrom))
    assert set(lt.__all__) <= {alias.name for node in imported for alias in node.names}
    page = pydoc.render_doc(lt, renderer=pydoc.plaintext)
    assert all(f"\n    {name}(" in page for name in lt.__all__ if name != "INVARIANT")


@pytest.mark.parametrize(
    "code, unloaded",
    [
        ("lt.new_board(3, 3)", "z3 matplotlib anywidget numba lifeteach_tools"),
        ("assert '<img' in lt.check(lambda b, i, j: 0, 'count_neighbours')._repr_html_()", "z3"),
    ],
)
def test_libraries_are_loaded_only_when_needed(code, unloaded):
    script = f"import sys, lifeteach as lt; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(unloaded.split()) & set(loaded)
