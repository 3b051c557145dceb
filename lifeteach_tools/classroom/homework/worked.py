"""Which worked notebooks belong to a module, where several homeworks share one folder."""

from pathlib import Path

from lifeteach_tools.checker.registry import EXERCISES
from lifeteach_tools.classroom.marking.collecting.notebooks import read_file


def worked_notebooks(solutions: Path, module: Path, names: list[str]) -> list[Path]:
    """List the notebooks of the loaded module that has these exercises. Say which are left out."""
    paths = sorted(solutions.glob("*.ipynb"))
    own = []
    for path in paths:
        checked = read_file(path).checked
        # week1.py goes with week1.ipynb, and week2.py with week2.ipynb, whatever is in them.
        is_paired = solutions / f"{module.stem}.ipynb" in paths and (
            module.with_stem(path.stem).exists()
        )
        if is_paired:
            is_own = path.stem == module.stem
        else:
            has_ours = not checked or not names or not checked.isdisjoint(names)
            is_own = has_ours and checked <= EXERCISES.keys()
        if is_own:
            own.append(path)
        else:
            exercises = ", ".join(sorted(checked)) or "nothing"
            print(f"Left out {path.name}, which is not {module.name}'s: it checks {exercises}.")
    return own
