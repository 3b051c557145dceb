"""`lifeteach build`: from worked notebooks to the student edition, both executed."""

import copy
import json
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from lifeteach.files import write_atomically
from lifeteach_tools.classroom.editions import (
    checked_in,
    drift,
    exercise_in,
    student_edition,
    worked_edition,
)
from lifeteach_tools.classroom.handout import Lesson
from lifeteach_tools.classroom.homework import homework
from lifeteach_tools.classroom.stored import edition, fingerprint, steady, without_widgets

SECONDS_A_CELL = 120


@dataclass
class File:
    """A notebook's file as it was when we read it."""

    path: Path
    data: bytes | None

    @classmethod
    def read(cls, path: Path) -> "File":
        return cls(path, path.read_bytes() if path.exists() else None)

    def notebook(self) -> Any:
        if self.data is None:
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                found = nbformat.reader.reads(self.data.decode("utf-8-sig"))
                found = nbformat.v4.upgrade(nbformat.convert(found, 4))  # which gives cells ids
                nbformat.validate(found, relax_add_props=True)
            return found
        except Exception as error:  # nbformat raises whatever a damaged file leads it into
            why = (str(error) or type(error).__name__).splitlines()[0][:150]
            raise ValueError(f"{self.path} cannot be read as a notebook ({why}).") from None

    def require_unchanged(self) -> None:
        if self != File.read(self.path):
            raise ValueError(
                f"{self.path} was changed while it was being built, so it has been left as it is. "
                "Run `lifeteach build` again."
            )

    def replace(self, notebook: Any) -> bool:
        """Write the notebook, and say whether that made any difference."""
        data: bytes = (nbformat.writes(notebook) + "\n").encode()
        if data != self.data:
            self.require_unchanged()
            write_atomically(self.path, data)
        return data != self.data


def build(
    folder: Path,
    lessons: Sequence[Lesson],
    check: bool = False,
    force: bool = False,
    exercises: Path | None = None,
) -> None:
    """Build each notebook in `folder`/solutions. With `check`, only test that none has drifted."""
    sources = sorted((folder / "solutions").glob("*.ipynb"))
    if lessons:
        sources = [p for p in sources if p.name.startswith(tuple(f"{n:02}" for n in lessons))]
    if not sources:
        such = "such " if lessons else ""
        raise ValueError(f"There are no {such}worked notebooks in {folder / 'solutions'}.")
    names, answered = homework.load(exercises) if exercises else [], set[str | None]()
    for path in sources:
        worked = build_one(File.read(path), File.read(folder / path.name), check, force, exercises)
        answered |= set(map(exercise_in, worked.cells))
    if not lessons and (unset := [name for name in names if name not in answered]):
        print(f"No notebook sets {', '.join(unset)}, which `lifeteach grade` will still mark.")


def build_one(source: File, target: File, check: bool, force: bool, module: Path | None) -> Any:
    original, name = source.notebook(), source.path.name
    try:
        stored = None if force and not check else target.notebook()
    except ValueError as error:
        raise ValueError(f"{error} Move it, or give --force to replace it.") from None
    try:
        worked = worked_edition(original)
        student = student_edition(worked)
        problems = [f"{name}: {problem}" for problem in drift(worked)]
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if check:
        if not stored or fingerprint(stored) != fingerprint(student) or differ(worked, original):
            problems.append(f"{name}: the two editions differ. Run `lifeteach build`")
    elif stored and fingerprint(stored) not in (edition(target.path), fingerprint(student)):
        problems.append(f"{target.path} has been edited. Move it, or give --force to replace it")
    if problems:
        raise ValueError(".\n".join(problems) + ".")
    if check:
        return worked

    run(source.path, worked, "passed", module)
    run(target.path, student, "not attempted")
    if not force:
        keep_outputs_if_alike(worked, original)
        keep_outputs_if_alike(student, stored)
    source.require_unchanged()  # both before either, so that the editions stay a pair
    target.require_unchanged()
    changed = [source.replace(worked), target.replace(student)]
    print(f"{name}: {'built' if any(changed) else 'unchanged'}", flush=True)
    return worked


def differ(one: Any, other: Any) -> bool:
    """Compare two notebooks, apart from what running them leaves."""
    first, second = ([n.metadata, *((c.source, c.metadata) for c in n.cells)] for n in (one, other))
    return first != second


def code_in(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def run(path: Path, notebook: Any, status: str, module: Path | None = None) -> None:
    """Run an edition, in which every check must give this status."""
    cells = notebook.cells
    if module:  # one more cell, for this run only
        notebook.cells = [*cells, nbformat.v4.new_code_cell(with_hidden_cases(notebook, module))]
    try:
        execute(notebook)
    except CellExecutionError as error:
        cell = next(c for c in code_in(notebook) if any("ename" in out for out in c.outputs))
        where = f"This cell raised {error.ename}: {error.evalue}\n{cell.source}"
        if status == "not attempted":
            where += "\nThe handout has no answers, so its other cells must run without them."
        hidden = f"A worked answer fails a hidden case.\n{error.evalue}"
        raise ValueError(f"{path}: {where if cell in cells else hidden}") from None
    except (CellTimeoutError, DeadKernelError, RuntimeError, KeyError) as error:
        why = "Python died while running it" if isinstance(error, DeadKernelError) else error
        raise ValueError(f"{path}: {why}.") from None
    notebook.cells = cells
    for cell in code_in(notebook):
        said = "".join(out.get("data", {}).get("text/plain", "") for out in cell.outputs[-1:])
        if (name := checked_in(cell)) and f"{name}: {status}" not in said.partition("\n")[0]:
            raise ValueError(f"{path}: This check should say {status!r}, but says:\n{said}")
        if any(output.get("name") == "stderr" for output in cell.outputs):
            raise ValueError(f"{path}: This cell gives a warning:\n{cell.source}")
        if cell.metadata.get("jupyter", {}).get("outputs_hidden"):
            # JupyterLab shows the first line of a folded cell's first output, so make that blank.
            cell.outputs.insert(0, nbformat.v4.new_output("display_data"))


def with_hidden_cases(notebook: Any, module: Path) -> str:
    load = f"homework.load({str(Path(module).resolve())!r}, proofs=False)"
    checks = [f"lt.check({name}).require()" for name in map(checked_in, notebook.cells) if name]
    return "\n".join(["from lifeteach_tools.classroom.homework import homework", load, *checks])


def execute(notebook: Any) -> None:
    metadata = copy.deepcopy(notebook.metadata)
    for cell in code_in(notebook):
        cell.outputs = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options: dict[str, Any] = {
            "timeout": SECONDS_A_CELL,
            "record_timing": False,
            "coalesce_streams": True,
            "extra_arguments": ["--log-level=ERROR"],
        }
        NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
    notebook.metadata = metadata
    without_widgets(notebook)


def gist(cell: Any) -> str:
    """Return a cell's outputs without what differs between runs and machines."""
    outputs = [
        [
            output.output_type,
            output.get("text"),
            {k: "" if k == "image/png" else v for k, v in output.get("data", {}).items()},
        ]
        for output in cell.outputs
    ]
    return steady(json.dumps(outputs, sort_keys=True))


def keep_outputs_if_alike(notebook: Any, stored: Any) -> None:
    """Keep the stored outputs if this run says the same: all or none, so that timings agree."""
    new, old = code_in(notebook), code_in(stored) if stored else []
    if [(c.source, c.execution_count, gist(c)) for c in new] == [
        (c.source, c.execution_count, gist(c)) for c in old
    ]:
        for cell, earlier in zip(new, old, strict=True):
            cell.outputs = earlier.outputs
