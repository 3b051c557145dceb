"""The output folder: changed all at once or not at all, and never over an edited file."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from lifeteach.files import write_atomically

RECORD = ".lifeteach-grade.json"  # {"format": 1, "files": {name: [hashes that we wrote]}}


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def locked(error: OSError) -> ValueError:
    names = filter(None, [error.filename, error.filename2])  # the other is a draft
    name = next((n for n in names if not re.search(r"\.drafts-|\.part$", str(n))), "A file")
    return ValueError(
        f"{name} cannot be replaced ({error.strerror}). If it is open in Excel or "
        "another program, close it and mark again. Nothing was replaced."
    )


class Outbox:
    def __init__(self, folder: Path, expected: list[str], stack: ExitStack) -> None:
        """Stop at once if one of the files that we expect to write could not be put in place."""
        self.folder, self.names = folder, list[str]()
        self.ours: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, LookupError, TypeError):
            self.ours = dict(json.loads((folder / RECORD).read_bytes())["files"])
        self.require_unedited(expected)
        folder.mkdir(parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(prefix=".drafts-", dir=folder)
        self.drafts = Path(stack.enter_context(drafts))

    def edited(self, names: Iterable[str]) -> list[str]:
        try:
            present = [name for name in names if (self.folder / name).exists()]
            return [n for n in present if digest(self.folder / n) not in self.ours.get(n, [])]
        except OSError as error:
            raise locked(error) from None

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
        inside = (self.folder / n for n in self.ours if not Path(n).anchor and ".." not in n)
        old = [path.relative_to(self.folder).as_posix() for path in inside if path.is_file()]
        kept = self.edited(old)
        new = {name: [digest(self.drafts / name)] for name in self.names}
        # Every old file goes before any new one comes, so even a power cut cannot mix them.
        moves = [
            (self.folder / n, self.drafts / f"old-{k}") for k, n in enumerate(old) if n not in kept
        ]
        moves += [(self.drafts / name, self.folder / name) for name in self.names]
        try:
            # Record both versions first, so that an interruption leaves no file looking edited.
            self.record(self.ours | {name: self.ours.get(name, []) + new[name] for name in new})
            with ExitStack() as undo:
                for source, target in moves:
                    target.parent.mkdir(exist_ok=True)
                    os.replace(source, target)  # Windows refuses if the file is open
                    undo.callback(os.replace, target, source)
                undo.pop_all()
        except OSError as error:
            raise locked(error) from None
        self.record(new)
        return kept

    def record(self, files: dict[str, list[str]]) -> None:
        write_atomically(self.folder / RECORD, json.dumps({"format": 1, "files": files}).encode())
