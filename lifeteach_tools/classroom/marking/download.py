"""The files of a download, from a folder or a zip.

A zip is never unpacked: its files are read into memory, so its names cannot reach the disk.
"""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

MAX_FILE, MAX_ZIP, MAX_MEMBERS = 50 * 2**20, 4 * 2**30, 50_000
LITTER = re.compile(r"__MACOSX|__pycache__|\..*|Thumbs\.db|desktop\.ini|.*-checkpoint\.ipynb", re.I)
NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.I)  # some browsers add an ending


class File(NamedTuple):
    parts: tuple[str, ...]  # the last is "" for a folder
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return unicodedata.normalize("NFC", "/".join(self.parts))

    @property
    def is_notebook(self) -> bool:
        return bool(NOTEBOOK.search(self.name))

    def read(self) -> bytes:
        with self.open() as file:
            data = file.read(MAX_FILE + 1)
        if len(data) > MAX_FILE:
            raise ValueError(f"it is over the limit of {MAX_FILE // 2**20} MiB")
        return data


def files_in(source: Path, stack: ExitStack) -> list[File]:
    if source.is_dir():
        return tidy(walk(source))
    if zipfile.is_zipfile(source):
        return tidy(members(stack.enter_context(zipfile.ZipFile(source)), (), MAX_ZIP))
    problem = "is not a folder or a whole zip file" if source.exists() else "does not exist"
    raise ValueError(f"{source} {problem}.")


def unzipped(file: File) -> list[File]:
    """List the files in a student's own zip."""
    return tidy(members(zipfile.ZipFile(io.BytesIO(file.read())), file.parts, 4 * MAX_FILE))


def tidy(files: Iterator[File]) -> list[File]:
    wanted = (f for f in files if any(f.parts) and not any(map(LITTER.fullmatch, f.parts)))
    return sorted(wanted, key=lambda file: file.parts)


def members(archive: zipfile.ZipFile, inside: tuple[str, ...], most: int) -> Iterator[File]:
    entries = archive.infolist()
    if len(entries) > MAX_MEMBERS or sum(entry.file_size for entry in entries) > most:
        raise ValueError(
            f"the zip is over the limit of {MAX_MEMBERS:,} files or {most // 2**20:,} MiB unpacked"
        )
    for entry in entries:
        *folders, last = re.split(r"[/\\]", true_name(entry))
        parts = (*inside, *(part for part in folders if part not in ("", ".", "..")), last)
        yield File(parts, partial(archive.open, entry))


def true_name(entry: zipfile.ZipInfo) -> str:
    """Python reads an unmarked name as cp437. macOS means UTF-8 by it, and Windows cp850."""
    for encoding in () if entry.flag_bits & 0x800 else ("utf-8", "cp850"):
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode(encoding)
    return entry.filename


def walk(folder: Path) -> Iterator[File]:
    for where, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not LITTER.fullmatch(name)]
        parts = Path(where).relative_to(folder).parts
        yield from (File((*parts, name, ""), io.BytesIO) for name in folders)
        for name in names:
            yield File((*parts, name), partial(open_regular, Path(where, name), folder))


def open_regular(path: Path, folder: Path) -> IO[bytes]:
    # A clone can hold a link to one of the instructor's files, which we must not pass on.
    inside = path.resolve().is_relative_to(folder.resolve()) or NOTEBOOK.search(path.name)
    if not (path.is_file() and inside):
        raise ValueError("it is not an ordinary file")
    return path.open("rb")
