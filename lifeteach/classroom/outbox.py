"""The output folder: written only when marking is complete, and never over an edited file."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from lifeteach.files import write_atomically

RECORD = ".lifeteach-grade.json"  # {"format": 1, "files": {name: [hashes that we wrote]}}


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Outbox:
    def __init__(self, folder: Path, names: list[str], stack: ExitStack) -> None:
        self.folder, self.names = folder, names
        try:
            self.ours: dict[str, list[str]] = dict(
                json.loads((folder / RECORD).read_bytes())["files"]
            )
        except (OSError, ValueError, LookupError, TypeError):
            self.ours = {}
        if edited := self.edited(names):
            raise ValueError(
                f"{folder / edited[0]} has been edited, or was not written by lifeteach, so it "
                "will not be replaced. Move it, or choose another --out folder."
            )
        (folder / "students").mkdir(parents=True, exist_ok=True)
        self.drafts = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix=".drafts-", dir=folder))
        )
        (self.drafts / "students").mkdir()

    def edited(self, names: Iterable[str]) -> list[str]:
        present = [name for name in names if (self.folder / name).exists()]
        return [
            name for name in present if digest(self.folder / name) not in self.ours.get(name, [])
        ]

    def write(self, name: str, data: bytes) -> None:
        (self.drafts / name).write_bytes(data)

    def deliver(self) -> None:
        """Move the drafts into place, in the order of `names`."""
        if edited := self.edited(self.names):
            raise ValueError(
                f"{self.folder / edited[0]} was edited during marking. Nothing was replaced."
            )
        new = {name: [digest(self.drafts / name)] for name in self.names}
        # Record both versions first, so that an interruption leaves no file looking edited.
        self.record(self.ours | {name: self.ours.get(name, []) + new[name] for name in new})
        for name in self.names:
            os.replace(self.drafts / name, self.folder / name)
        for path in (self.folder / "students").glob(
            "*.html"
        ):  # of students who are no longer there
            name = f"students/{path.name}"
            if name not in new and not self.edited([name]):
                path.unlink()
        self.record(new)

    def record(self, files: dict[str, list[str]]) -> None:
        write_atomically(self.folder / RECORD, json.dumps({"format": 1, "files": files}).encode())
