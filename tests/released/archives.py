"""Reading the archives in this folder. README.md says what each holds."""

import tarfile
from functools import cache
from pathlib import Path


@cache
def everything_in(name):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
        return {entry.name: archive.extractfile(entry).read() for entry in archive}


def files_of(name, prefix=""):
    """Return the contents of an archive's files whose paths start with `prefix`, by path."""
    return {path: data for path, data in everything_in(name).items() if path.startswith(prefix)}


def unpack(files, folder):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder
