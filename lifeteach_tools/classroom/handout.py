"""`lifeteach copy` and `lifeteach lab`: giving a student their own lessons, and opening them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lifeteach_tools.classroom.stored import edition


def lessons(numbers: Sequence[int] = ()) -> list[Path]:
    """List the student edition, or these lessons of it."""
    package = Path(__file__).parent.parent  # they are beside it in a checkout, and in it in a wheel
    folder = package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"
    found = sorted(folder.glob("[0-9][0-9]_*.ipynb"))
    if not found:
        raise ValueError("This installation has no lessons. Install lifeteach again.")
    if unknown := sorted(set(numbers) - {int(path.name[:2]) for path in found}):
        raise ValueError(f"There is no lesson {unknown[0]}. They run from 0 to {len(found) - 1}.")
    return [path for path in found if not numbers or int(path.name[:2]) in numbers]


def copy(folder: Path, numbers: Sequence[int] = ()) -> None:
    """Add whichever lessons the folder lacks, and never touch one that is there."""
    wanted = lessons(numbers)
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    added, changed = 0, False
    for lesson in wanted:
        target, data = folder / lesson.name, lesson.read_bytes()
        if not os.path.lexists(target):
            with target.open("xb") as file:
                try:
                    file.write(data)
                    file.flush()
                except BaseException:
                    file.close()
                    target.unlink()  # or the next run would keep half a lesson
                    raise
            added += 1
        elif edition(target) != edition(lesson):
            state, changed = "is" if edition(target) else "may be", True
            print(f"{lesson.name}: a newer version {state} available. Yours is untouched.")
    if changed:
        print("To have both versions, rename yours and run this command again.")
    print(f"Your lessons are in {folder.resolve()} ({added} added, {len(wanted) - added} kept).")


def server_for(folder: Path, first: str, options: list[str]) -> Any:
    """Set up JupyterLab in the folder, at a lesson. It makes its own token, as it always does."""
    from jupyterlab.labapp import LabApp

    from lifeteach_tools.classroom.connection import equip

    settings = [  # each with the other names by which the user's own choice would replace it
        ("--ServerApp.ip=127.0.0.1", "--ip"),
        (f"--ServerApp.root_dir={folder.resolve()}", "--notebook-dir"),
        (f"--LabApp.default_url=/lab/tree/{first}", "--ServerApp.default_url"),
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        settings.append(("--ServerApp.allow_root=True", "--allow-root"))
    given = {option.split("=")[0] for option in options}
    ours = [names[0] for names in settings if given.isdisjoint(n.split("=")[0] for n in names)]
    server = LabApp.initialize_server(argv=[*ours, *options])
    equip(server)
    return server


def lab(folder: Path, options: list[str], numbers: Sequence[int] = ()) -> None:
    """Copy the lessons, and open JupyterLab at the first of them."""
    copy(folder, numbers)
    server_for(folder, lessons(numbers)[0].name, options).start()
