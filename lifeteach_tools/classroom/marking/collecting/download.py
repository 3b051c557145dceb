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

MAX_FILE_BYTES = 50 * 2**20
MAX_ZIP_BYTES = 4 * 2**30  # once unpacked
MAX_ZIP_FILES = 50_000
NAME_IS_UTF_8 = 0x800  # a flag on a zip's entry

LITTER = re.compile(r"__MACOSX|__pycache__|\..*|Thumbs\.db|desktop\.ini|.*-checkpoint\.ipynb", re.I)
# Some browsers save `a.ipynb` as `a.ipynb.txt`. Canvas calls a second copy of it `a.ipynb-1.txt`.
NOTEBOOK_ENDING = re.compile(r"\.ipynb((-\d+| ?\(\d+\))?\.(json|txt))?$", re.I)


class SubmittedFile(NamedTuple):
    parts: tuple[str, ...]  # its folders and then its name, which is "" if it is itself a folder
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return unicodedata.normalize("NFC", "/".join(self.parts))

    @property
    def is_notebook(self) -> bool:
        return bool(NOTEBOOK_ENDING.search(self.name))

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    @property
    def is_in_folder(self) -> bool:
        return len(self.parts) > 1

    def read(self) -> bytes:
        with self.open() as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"it is over the limit of {MAX_FILE_BYTES // 2**20} MiB")
        return data


def files_in(source: Path, stack: ExitStack) -> list[SubmittedFile]:
    """List the files of a folder or a zip. A zip's can be read until `stack` is closed."""
    if source.is_dir():
        return without_litter(files_in_folder(source))
    if zipfile.is_zipfile(source):
        archive = stack.enter_context(zipfile.ZipFile(source))
        return without_litter(files_in_zip(archive, (), MAX_ZIP_BYTES))
    problem = "is not a folder or a whole zip file" if source.exists() else "does not exist"
    raise ValueError(f"{source} {problem}.")


def unzipped(file: SubmittedFile) -> list[SubmittedFile]:
    """List the files in a student's own zip, as if it were a folder."""
    archive = zipfile.ZipFile(io.BytesIO(file.read()))
    return without_litter(files_in_zip(archive, file.parts, 4 * MAX_FILE_BYTES))


def without_litter(files: Iterator[SubmittedFile]) -> list[SubmittedFile]:
    """Sort the files by name, leaving out what editors and operating systems scatter about."""
    wanted = (f for f in files if any(f.parts) and not any(map(LITTER.fullmatch, f.parts)))
    return sorted(wanted, key=lambda file: file.parts)


def files_in_zip(
    archive: zipfile.ZipFile, inside: tuple[str, ...], max_bytes: int
) -> Iterator[SubmittedFile]:
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_FILES or sum(entry.file_size for entry in entries) > max_bytes:
        raise ValueError(
            f"the zip is over the limit of {MAX_ZIP_FILES:,} files or "
            f"{max_bytes // 2**20:,} MiB unpacked"
        )
    for entry in entries:
        *folders, name = re.split(r"[/\\]", true_name(entry))
        folders = [folder for folder in folders if folder not in ("", ".", "..")]
        yield SubmittedFile((*inside, *folders, name), partial(archive.open, entry))


def true_name(entry: zipfile.ZipInfo) -> str:
    """Python reads a name with no flag as cp437. macOS means UTF-8 by it, and Windows cp850."""
    if not entry.flag_bits & NAME_IS_UTF_8:
        for encoding in ("utf-8", "cp850"):
            with suppress(UnicodeError):
                return entry.filename.encode("cp437").decode(encoding)
    return entry.filename


def files_in_folder(root: Path) -> Iterator[SubmittedFile]:
    for where, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not LITTER.fullmatch(name)]
        parts = Path(where).relative_to(root).parts
        for name in folders:
            yield SubmittedFile((*parts, name, ""), io.BytesIO)
        for name in names:
            yield SubmittedFile((*parts, name), partial(open_ordinary, Path(where, name), root))


def open_ordinary(path: Path, root: Path) -> IO[bytes]:
    # A clone can hold a link to one of the instructor's files, which we must not pass on.
    is_allowed = path.resolve().is_relative_to(root.resolve()) or NOTEBOOK_ENDING.search(path.name)
    if not (path.is_file() and is_allowed):
        raise ValueError("it is not an ordinary file")
    return path.open("rb")
