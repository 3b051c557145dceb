"""The output folder: changed all at once or not at all, and never over an edited file.

Files are first written as drafts, in a hidden folder, and swapped in when all of them are ready.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from lifeteach.files import write_atomically

RECORD = ".lifeteach-grade.json"  # {"format": 1, "files": {name: [hashes that we wrote]}}


class Outbox:
    def __init__(self, folder: Path, expected: list[str], stack: ExitStack) -> None:
        """Stop at once if one of the files that we expect to write could not be put in place."""
        self.folder = folder
        self.names: list[str] = []  # of the drafts
        self.hashes: dict[str, list[str]] = {}  # of the files that the last run wrote
        with suppress(OSError, ValueError, LookupError, TypeError):
            self.hashes = dict(json.loads((folder / RECORD).read_bytes())["files"])
        self.require_unedited(expected)
        folder.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(folder)
        drafts = tempfile.TemporaryDirectory(prefix=f".drafts-{os.getpid()}-", dir=folder)
        self.drafts = Path(stack.enter_context(drafts))

    def edited(self, names: Iterable[str]) -> list[str]:
        """List those of these files that exist, and are not as we wrote them."""
        return [
            name
            for name in names
            if (self.folder / name).exists()
            and digest(self.folder / name) not in self.hashes.get(name, [])
        ]

    def require_unedited(self, names: list[str]) -> None:
        if edited := self.edited(names):
            raise ValueError(
                f"{self.folder / edited[0]} has been edited, or was not written by lifeteach, so "
                "nothing was replaced. Move it, or choose another --out folder."
            )

    def write(self, name: str, data: bytes) -> None:
        (self.drafts / name).parent.mkdir(exist_ok=True)
        (self.drafts / name).write_bytes(data)
        self.names.append(name)

    def deliver(self) -> list[str]:
        """Swap the drafts for the last run's files. Return any of those that edits have saved."""
        self.require_unedited(self.names)
        inside = (name for name in self.hashes if not Path(name).anchor and ".." not in name)
        old = [name for name in inside if (self.folder / name).is_file()]
        kept = self.edited(old)
        new = {name: [digest(self.drafts / name)] for name in self.names}
        # Record both versions first, so that an interruption leaves no file looking edited.
        self.record(self.hashes | {name: self.hashes.get(name, []) + new[name] for name in new})
        with ExitStack() as undo:

            def move(name: str, source: Path, target: Path) -> None:
                with explaining_a_lock(self.folder / name):
                    target.parent.mkdir(exist_ok=True)
                    os.replace(source, target)
                undo.callback(os.replace, target, source)

            # Every old file goes before any new one comes, so even a power cut cannot mix them.
            for k, name in enumerate(old):
                if name not in kept:
                    move(name, self.folder / name, self.drafts / f"old-{k}")
            for name in self.names:
                move(name, self.drafts / name, self.folder / name)
            undo.pop_all()
        self.record(new)
        return kept

    def record(self, hashes: dict[str, list[str]]) -> None:
        with explaining_a_lock(self.folder / RECORD):
            data = json.dumps({"format": 1, "files": hashes}).encode()
            write_atomically(self.folder / RECORD, data)


def digest(path: Path) -> str:
    with explaining_a_lock(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()


@contextmanager
def explaining_a_lock(path: Path) -> Iterator[None]:
    """Windows refuses to replace a file that another program has open."""
    try:
        yield
    except PermissionError as error:
        raise ValueError(
            f"{path} cannot be replaced ({error.strerror}). If it is open in Excel or another "
            "program, close it and mark again. Nothing was replaced."
        ) from None


def remove_abandoned_drafts(folder: Path) -> None:
    """Clear up after runs that were killed. A folder of drafts is named after its process."""
    in_use = tuple(f".drafts-{pid}-" for pid in psutil.pids())
    for drafts in folder.glob(".drafts-*"):
        if not drafts.name.startswith(in_use):
            shutil.rmtree(drafts, ignore_errors=True)
