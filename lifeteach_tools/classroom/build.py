"""`lifeteach build`: from worked notebooks to the student edition, both executed."""

import copy
import json
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from lifeteach.files import write_atomically
from lifeteach_tools.classroom import editions, stored
from lifeteach_tools.classroom.editions import checked_in, code_cells
from lifeteach_tools.classroom.handout import Lesson
from lifeteach_tools.classroom.homework import homework
from lifeteach_tools.classroom.homework.worked import worked_notebooks
from lifeteach_tools.classroom.stored import fingerprint

SECONDS_A_CELL = 120


@dataclass
class NotebookFile:
    """A notebook's file as it was when we read it. Its author may save it again while we run."""

    path: Path
    data: bytes | None  # None if there was no such file

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path, path.read_bytes() if path.exists() else None)

    def notebook(self) -> NotebookNode:
        try:
            with warnings.catch_warnings(action="ignore"):
                found = nbformat.reader.reads((self.data or b"").decode("utf-8-sig"))
                # Upgrading gives each cell an id.
                notebook: NotebookNode = nbformat.v4.upgrade(nbformat.convert(found, 4))
                nbformat.validate(notebook, relax_add_props=True)
        except Exception as error:  # nbformat raises whatever a damaged file leads it into
            why = (str(error) or type(error).__name__).splitlines()[0][:150]
            raise ValueError(f"{self.path} cannot be read as a notebook ({why}).") from None
        return notebook

    def require_unchanged(self) -> None:
        if self != self.read(self.path):
            raise ValueError(
                f"{self.path} was changed while it was being built, so it has been left as it is. "
                "Run `lifeteach build` again."
            )

    def replace(self, notebook: NotebookNode) -> bool:
        """Write the notebook, and say whether that made any difference."""
        data = f"{nbformat.writes(notebook)}\n".encode()
        if data == self.data:
            return False
        self.require_unchanged()
        write_atomically(self.path, data)
        return True


def build(
    folder: Path,
    lessons: Sequence[Lesson],
    check: bool = False,
    force: bool = False,
    exercises: Path | None = None,
) -> None:
    """Build each notebook in `folder`/solutions. With `check`, only test that none has drifted."""
    names = homework.load(exercises) if exercises else []
    sources = sorted((folder / "solutions").glob("*.ipynb"))
    if exercises:
        sources = worked_notebooks(folder / "solutions", exercises, names)
    if lessons:
        prefixes = tuple(str(lesson).zfill(2) for lesson in lessons)
        sources = [path for path in sources if path.name.startswith(prefixes)]
    if not sources:
        such = "such " if lessons else ""
        raise ValueError(f"There are no {such}worked notebooks in {folder / 'solutions'}.")
    answered = []
    for path in sources:
        source = NotebookFile.read(path)
        target = NotebookFile.read(folder / path.name)
        if check:
            check_one(source, target)
        else:
            build_one(source, target, force, exercises)
        answered += editions.exercises_in(source.notebook())
    if not lessons and (unset := [name for name in names if name not in answered]):
        print(f"No notebook sets {', '.join(unset)}, which `lifeteach grade` will still mark.")


def both_editions(source: NotebookFile) -> tuple[NotebookNode, NotebookNode]:
    """Return the worked and the student edition, not yet run, unless the source has drifted."""
    original = source.notebook()
    try:
        worked = editions.worked_edition(original)
        student = editions.student_edition(worked)
        problems = list(editions.drift(worked))
    except ValueError as error:
        raise ValueError(f"{source.path.name}: {error}") from None
    if problems:
        raise ValueError("\n".join(f"{source.path.name}: {problem}." for problem in problems))
    return worked, student


def earlier_edition(target: NotebookFile) -> NotebookNode | None:
    try:
        return None if target.data is None else target.notebook()
    except ValueError as error:
        raise ValueError(f"{error} Move it, or give --force to replace it.") from None


def check_one(source: NotebookFile, target: NotebookFile) -> None:
    worked, student = both_editions(source)
    earlier = earlier_edition(target)
    student_is_current = earlier and fingerprint(earlier) == fingerprint(student)
    if not student_is_current or as_written(worked) != as_written(source.notebook()):
        raise ValueError(f"{source.path.name}: the two editions differ. Run `lifeteach build`.")


def as_written(notebook: NotebookNode) -> list[object]:
    """Return a notebook without what running it leaves."""
    return [notebook.metadata, *((cell.source, cell.metadata) for cell in notebook.cells)]


def build_one(source: NotebookFile, target: NotebookFile, force: bool, module: Path | None) -> None:
    worked, student = both_editions(source)
    earlier = None if force else earlier_edition(target)
    if earlier and fingerprint(earlier) not in (stored.edition(target.path), fingerprint(student)):
        raise ValueError(f"{target.path} has been edited. Move it, or give --force to replace it.")

    run(source.path, worked, "passed", module)
    run(target.path, student, "not attempted")
    if not force:
        keep_outputs_if_alike(worked, source.notebook())
    if earlier:
        keep_outputs_if_alike(student, earlier)

    source.require_unchanged()  # both before either is written, so that the editions stay a pair
    target.require_unchanged()
    changed = [source.replace(worked), target.replace(student)]
    print(f"{source.path.name}: {'built' if any(changed) else 'unchanged'}", flush=True)


def run(path: Path, notebook: NotebookNode, status: str, module: Path | None = None) -> None:
    """Run an edition, in which every check must give this status.

    With a homework's `module`, the answers must pass its hidden cases too.
    """
    cells = notebook.cells
    if module:  # one more cell, for this run only
        notebook.cells = [*cells, nbformat.v4.new_code_cell(with_hidden_cases(notebook, module))]
    try:
        execute(notebook)
    except CellExecutionError as error:
        failed = next(filter(has_raised, code_cells(notebook)))
        if failed not in cells:
            why = f"A worked answer fails a hidden case.\n{error.evalue}"
        else:
            why = f"This cell raised {error.ename}: {error.evalue}\n{failed.source}"
        if status == "not attempted":
            why += "\nThe handout has no answers, so its other cells must run without them."
        raise ValueError(f"{path}: {why}") from None
    except DeadKernelError:
        raise ValueError(f"{path}: Python died while running it.") from None
    except (CellTimeoutError, RuntimeError, KeyError) as error:  # or the kernel would not start
        raise ValueError(f"{path}: {error}.") from None
    notebook.cells = cells

    for cell in code_cells(notebook):
        if checked_in(cell) and status not in stored.StoredVerdicts(cell).statuses.values():
            said = "".join(output.get("data", {}).get("text/plain", "") for output in cell.outputs)
            raise ValueError(f"{path}: This check should say {status!r}, but says:\n{said}")
        if any(output.get("name") == "stderr" for output in cell.outputs):
            raise ValueError(f"{path}: This cell gives a warning:\n{cell.source}")
        if cell.metadata.get("jupyter", {}).get("outputs_hidden"):
            # JupyterLab shows the first line of a folded cell's first output, so make that blank.
            cell.outputs.insert(0, nbformat.v4.new_output("display_data"))


def has_raised(cell: NotebookNode) -> bool:
    return any(output.output_type == "error" for output in cell.outputs)


def with_hidden_cases(notebook: NotebookNode, module: Path) -> str:
    """Return code that loads the homework's module, and checks each answer again."""
    lines = [
        "from lifeteach_tools.classroom.homework import homework",
        f"homework.load({str(module.resolve())!r}, proofs=False)",
    ]
    lines += [f"lt.check({name}).require()" for name in map(checked_in, notebook.cells) if name]
    return "\n".join(lines)


def execute(notebook: NotebookNode) -> None:
    """Run a notebook in an empty folder, and store nothing that is particular to this machine."""
    metadata = copy.deepcopy(notebook.metadata)
    for cell in code_cells(notebook):
        cell.outputs = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client = NotebookClient(
            notebook,
            resources={"metadata": {"path": folder}},
            timeout=SECONDS_A_CELL,
            record_timing=False,
            coalesce_streams=True,
            extra_arguments=["--log-level=ERROR"],
        )
        client.execute()
    notebook.metadata = metadata
    stored.without_widgets(notebook)


def gist(cell: NotebookNode) -> str:
    """Return a code cell and its outputs, without what differs between runs and machines."""
    parts = [cell.source, cell.execution_count]
    for output in cell.outputs:
        data = dict(output.get("data", {}))
        if "image/png" in data:
            data["image/png"] = ""
        text = json.dumps([output.output_type, output.get("text"), data], sort_keys=True)
        parts.append(stored.steady(text))
    return json.dumps(parts)


def keep_outputs_if_alike(notebook: NotebookNode, earlier: NotebookNode) -> None:
    """Keep the earlier outputs if this run says the same: all or none, so that timings agree."""
    new_cells = code_cells(notebook)
    old_cells = code_cells(earlier)
    if list(map(gist, new_cells)) == list(map(gist, old_cells)):
        for new, old in zip(new_cells, old_cells, strict=True):
            new.outputs = old.outputs
