"""`lifeteach copy` and `lifeteach lab`: giving a student their own lessons, and opening them."""

import os
from pathlib import Path

from lifeteach.classroom.stored import edition


def lessons() -> list[Path]:
    """List the student edition: beside the package in a checkout, and inside it in a wheel."""
    package = Path(__file__).parent.parent
    folder = package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"
    found = sorted(folder.glob("[0-9][0-9]_*.ipynb"))
    if not found:
        raise ValueError("This installation has no lessons. Install lifeteach again.")
    return found


def copy(folder: Path) -> None:
    """Add whichever lessons the folder lacks, and never touch one that is there."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    added = 0
    for lesson in lessons():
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
            state = "is" if edition(target) else "may be"
            print(
                f"{lesson.name}: a newer version {state} available. Yours is untouched. "
                "To get the new one, rename yours and run this command again."
            )
    print(f"Your lessons are in {folder.resolve()} ({added} added, {len(lessons()) - added} kept).")


def lab(folder: Path, options: list[str]) -> None:
    """Copy the lessons, then run JupyterLab there. It makes its own token, as it always does."""
    from jupyterlab.labapp import LabApp

    copy(folder)
    settings = [  # each with the other names by which the user's own choice would replace it
        ("--ServerApp.ip=127.0.0.1", "--ip"),
        (f"--ServerApp.root_dir={folder.resolve()}", "--notebook-dir"),
        (f"--LabApp.default_url=/lab/tree/{lessons()[0].name}", "--ServerApp.default_url"),
        (f"--ContentsManager.pre_save_hook={__package__}.stored.pre_save_hook",),
        (
            f"--ServerApp.kernel_websocket_connection_class={__package__}.connection.PromptConnection",
        ),
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        settings.append(("--ServerApp.allow_root=True", "--allow-root"))
    given = {option.split("=")[0] for option in options}
    ours = [names[0] for names in settings if given.isdisjoint(n.split("=")[0] for n in names)]
    LabApp.launch_instance(argv=[*ours, *options])
