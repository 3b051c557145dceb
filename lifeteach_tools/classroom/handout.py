"""`lifeteach copy` and `lifeteach lab`: giving a student their own lessons, and opening them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from jupyter_core.paths import jupyter_data_dir

from lifeteach_tools.classroom.stored import edition

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

PACKAGE = Path(__file__).parent.parent
DEFAULT_FOLDER = "my-lessons"
PRACTICAL = "practical"
Lesson = int | str  # a lesson's number, or PRACTICAL


def lesson_of(path: Path) -> Lesson:
    """Say which lesson one of our own notebooks is: 3 for `03_the_mixed_generation_bug.ipynb`."""
    return PRACTICAL if path.stem == PRACTICAL else int(path.name[:2])


def lessons(chosen: Sequence[Lesson] = ()) -> list[Path]:
    """List the student edition of the chosen lessons, or of all. The practical comes last."""
    folder = PACKAGE / "lessons"  # where a wheel has them
    if not folder.is_dir():
        folder = PACKAGE.parent / "notebooks"
    numbered = sorted(folder.glob("[0-9][0-9]_*.ipynb"))
    if not numbered:
        raise ValueError("This installation has no lessons. Install lifeteach again.")
    found = [*numbered, *folder.glob(f"{PRACTICAL}.ipynb")]
    for lesson in chosen:
        if lesson not in map(lesson_of, found):
            raise ValueError(
                f"There is no lesson {lesson}. Choose from 0 to {len(numbered) - 1}, "
                f"and {PRACTICAL}."
            )
    return [path for path in found if not chosen or lesson_of(path) in chosen]


def copy(folder: Path, chosen: Sequence[Lesson] = ()) -> None:
    """Add whichever lessons the folder lacks, and never touch one that is there."""
    wanted = lessons(chosen)
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    added = 0
    any_outdated = False
    for lesson in wanted:
        target = folder / lesson.name
        if not os.path.lexists(target):
            create(target, lesson.read_bytes())
            added += 1
        elif edition(target) != edition(lesson):
            verb = "is" if edition(target) else "may be"
            print(f"{lesson.name}: a newer version {verb} available. Yours is untouched.")
            any_outdated = True
    if any_outdated:
        print("To have both versions, rename yours and run this command again.")
    print(f"Your lessons are in {folder.resolve()} ({added} added, {len(wanted) - added} kept).")


def create(path: Path, data: bytes) -> None:
    """Write a new file, whole or not at all. Half a lesson would be kept by every later `copy`."""
    with path.open("xb") as file:
        try:
            file.write(data)
            file.flush()
        except BaseException:
            file.close()
            path.unlink()
            raise


def point_to_other_folders(folder: Path) -> None:
    """Say where else the student has lessons, and add this folder to the list for next time.

    Starting from another place makes a second, blank `my-lessons`, which looks like lost work.
    """
    record = Path(jupyter_data_dir(), "lifeteach-folders.txt")
    here = folder.resolve()
    recorded: list[str] = []
    with suppress(OSError, ValueError):
        recorded = record.read_text(encoding="utf-8").splitlines()
    # A folder that was made before the list was kept is most likely in one of these places.
    likely = [place / DEFAULT_FOLDER for place in (Path.home(), PACKAGE.parent, *here.parents)]
    notice = ""
    for other in dict.fromkeys(path.resolve() for path in [*map(Path, recorded), *likely]):
        if other != here and os.path.isdir(other) and any(other.glob("*.ipynb")):
            notice += (
                f"You also have lessons in {other}, and any work that you did there is safe.\n"
                f'To open those instead, name their folder: lifeteach lab "{other}"\n'
            )
    print(notice, end="")
    if str(here) not in recorded:
        with suppress(OSError, ValueError):  # the lessons must open even if these cannot be written
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text("\n".join([*recorded, str(here)]), encoding="utf-8")
            if notice:  # JupyterLab is about to hide the terminal, but it lists this file
                create(here / "Where is my work.txt", notice.encode())


def server_for(folder: Path, first: str, options: list[str]) -> "ServerApp":
    """Set up JupyterLab in the folder, at the notebook `first`. It makes its own token."""
    from jupyterlab.labapp import LabApp  # slow to import, and only this command needs it

    from lifeteach_tools.classroom.connection import equip

    # Each of our settings has a second name. Under either, the user's own choice replaces ours.
    settings = [
        ("--ServerApp.ip", "--ip", "127.0.0.1"),
        ("--ServerApp.root_dir", "--notebook-dir", str(folder.resolve())),
        ("--LabApp.default_url", "--ServerApp.default_url", f"/lab/tree/{first}"),
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        settings.append(("--ServerApp.allow_root", "--allow-root", "True"))
    given = {option.split("=")[0] for option in options}
    ours = [f"{name}={value}" for name, alias, value in settings if not given & {name, alias}]
    server: ServerApp = LabApp.initialize_server(argv=[*ours, *options])
    equip(server)
    return server


def lab(folder: Path, options: list[str], chosen: Sequence[Lesson] = ()) -> None:
    """Open JupyterLab at the first of the chosen lessons, which `copy` has put in the folder."""
    server_for(folder, lessons(chosen)[0].name, options).start()
