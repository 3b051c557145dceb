"""Sorting a download into one hand-in for each student.

The *layout* is the way in which the files are named, which depends on where they came from. It is
decided from the whole download, since any one student's file may look like anything.
"""

import os
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from lifeteach_tools.classroom import handout
from lifeteach_tools.classroom.marking.collecting.download import (
    NOTEBOOK_ENDING,
    SubmittedFile,
    files_in,
)
from lifeteach_tools.classroom.marking.collecting.handin import HandIn

# Each is matched with a name at the top of the download. `file` is the student's own name for it.
PATTERNS = {
    # Ann Lee_123_assignsubmission_file. A group has its own name and ID, and Default group no ID.
    "moodle": r"(?P<name>.+?)_(?:(?P<id>\d*)_)?assignsubmission_[a-z]+_?(?P<file>.*)",
    # Lab 6_alee_attempt_2026-03-01-09-30-00_work.ipynb, or the same with .txt for its receipt
    "blackboard": r"(?P<name>.+)_attempt_(?P<when>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)",
    # leeann_LATE_123_456_work.ipynb, or anon_k3Fz9_456_work.ipynb, where 456 numbers the file
    "canvas": r"(?:(?:LATE_)?(?P<anon>anon)|(?P<name>.+?)(?:_LATE|_late)?)"
    r"_(?P<id>(?(anon)[^\W_]+|\d+))_(?:\d+_|(?=text|link))(?P<file>.+)",
}
TITLES = {
    "moodle": "Moodle",
    "canvas": "Canvas",
    "blackboard": "Blackboard",
    "github": "GitHub Classroom",
    "plain": "a file or a folder for each student",
}
# A loose file that is taken for somebody's hand-in, although it is no notebook.
DOCUMENT = re.compile(r"(?!index\.|readme\.).*\.(pdf|docx?|py|html?|zip|rar|7z)$", re.I)
RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.I)
COPY_ENDING = re.compile(r"( *\(\d+\)| - copy| copy|-copy\d+)+$")


class Download(NamedTuple):
    layout: str
    handins: list[HandIn]
    strays: list[str]  # files that belong to nobody


def collect(source: Path, stack: ExitStack, layout: str | None = None) -> Download:
    """Find the hand-ins in a folder or a zip. They can be opened until `stack` is closed."""
    files = files_in(source, stack)
    if len(files) == 1 and source.is_dir() and zipfile.is_zipfile(source / files[0].name):
        download = collect(source / files[0].name, stack, layout)
        if len(download.handins) > 1:  # so the zip is the download, and not one student's work
            return download
    folder = source.resolve().stem
    while is_wrapped(work := list(filter(is_entry, files)), source.is_file()):
        folder = work[0].parts[0]
        files = one_level_down(files)
    return sort_out(files, layout or find_layout(files, folder), folder)


def is_entry(file: SubmittedFile) -> bool:
    """Say whether a file is surely part of a hand-in, as a loose readme.pdf is not."""
    return file.is_in_folder or file.is_notebook


def one_level_down(files: list[SubmittedFile]) -> list[SubmittedFile]:
    """Take the top folder off each path. A file that is in no folder stays as it is."""
    return [SubmittedFile(f.parts[1:] or f.parts, f.open) for f in files if f.parts[1:] != ("",)]


def is_wrapped(files: list[SubmittedFile], is_zipped: bool) -> bool:
    """Say whether everything is in one folder that holds the class, rather than one student."""
    if len({file.parts[0] for file in files}) != 1 or not all(f.is_in_folder for f in files):
        return False
    inner = one_level_down(files)
    if fields_in("moodle", files[0]) or any(file.name == "pyproject.toml" for file in inner):
        return False
    if find_layout(inner, files[0].parts[0]) != "plain":
        return True
    inner = [file for file in inner if file.is_notebook or file.is_zip]
    numbered = tuple(path.stem for path in handout.lessons() if path.stem != handout.PRACTICAL)
    if not inner or any(not file.is_in_folder and file.name.startswith(numbered) for file in inner):
        return False  # our lessons under their own names are one student's folder
    return is_zipped or overlap(inner) or is_wrapped(inner, is_zipped)


def overlap(files: list[SubmittedFile]) -> bool:
    """Say whether two top-level files or folders hold one exercise, as two students' work would."""
    seen: set[str] = set()
    for _, entry in groupby(files, key=lambda file: file.parts[0]):  # they are sorted by name
        books, _notes = HandIn("", files=list(entry)).open()
        exercises = {name for book in books for name in book.exercises}
        if exercises & seen:
            return True
        seen |= exercises
    return False


def fields_in(layout: str, file: SubmittedFile) -> dict[str, str]:
    """Return the fields that a learning system put in a file's name, if it fits the layout."""
    if layout not in PATTERNS or (file.is_in_folder and layout != "moodle"):
        return {}
    match = re.fullmatch(PATTERNS[layout], file.name.split("/")[0])
    return match.groupdict("") if match else {}


def find_layout(files: list[SubmittedFile], folder: str) -> str:
    for layout in ("moodle", "blackboard"):  # nobody would make up such a name
        if any(fields_in(layout, file) for file in files):
            return layout
    if is_canvas(files):
        return "canvas"
    tops = top_folders(files)
    clones = [file for file in files if file.parts[1:] == ("pyproject.toml",)]
    slug = slug_in(folder)
    if 2 * len(clones) > len(tops) or (slug and any(top.startswith(slug) for top in tops)):
        return "github"
    return "plain"


def top_folders(files: list[SubmittedFile]) -> set[str]:
    return {file.parts[0] for file in files if file.is_in_folder}


def slug_in(folder: str) -> str:
    """GitHub Classroom puts `lab6-alee` in `lab6-submissions`. Return the `lab6-`, or ""."""
    return folder.removesuffix("submissions") if folder.endswith("-submissions") else ""


def is_canvas(files: list[SubmittedFile]) -> bool:
    """Students' own names can look like Canvas's: `lab_6_20231234_ann.ipynb` is not user 6's."""
    files_of = defaultdict(list)  # by the user ID that they would have
    names_of = defaultdict(set)
    misfits = set()
    for file in files:
        if fields := fields_in("canvas", file):
            files_of[fields["id"]].append(file)
            names_of[fields["id"]].add(fields["name"])
        elif is_entry(file):
            misfits.add(file.parts[0])
    users = set(files_of)
    # Canvas gives every file such a name, and each user one name.
    if not users or len(users) < len(misfits) or any(len(n) > 1 for n in names_of.values()):
        return False
    if any(re.search(r"^anon_|(^|_)LATE_\w*\d_", file.name) for file in files):
        return True  # no student writes these
    lesson_numbers = {user for user in users if re.fullmatch(r"\d|0\d*", user)}
    if lesson_numbers == users and len(set.union(*names_of.values())) == 1:
        return False  # one "name", such as lab, and numbers that are all a lesson's
    # A user may hand a lesson in twice. But if most files are such, they are several students'.
    repeaters = {user for user, own in files_of.items() if len(own) > 1 and overlap(own)}
    repeats = sum(len(files_of[user]) for user in repeaters)
    is_suspect = repeaters & lesson_numbers or repeats > 2 * len(repeaters) or repeaters == users
    return not (is_suspect and 2 * repeats > sum(map(len, files_of.values())))


def assignment_prefix(files: list[SubmittedFile], layout: str, folder: str) -> str:
    """Return the assignment's name, where the layout puts that in front of every student's."""
    if layout == "blackboard":
        names = {fields["name"] for file in files if (fields := fields_in(layout, file))}
        return shared_prefix(names, "_")
    if layout == "github":
        prefix = shared_prefix(top_folders(files), "-")
        slug = slug_in(folder)
        return slug if slug and prefix.startswith(slug) else prefix
    return ""


def shared_prefix(names: set[str], separator: str) -> str:
    common = os.path.commonprefix(list(names))
    return common[: common.rfind(separator) + 1]


def sort_out(files: list[SubmittedFile], layout: str, folder: str) -> Download:
    """Give each file to its student, under the name that the student gave it."""
    prefix = assignment_prefix(files, layout, folder)
    found: dict[str, HandIn] = {}  # by the name at the top of the download, or by "/" and the ID
    strays = []
    # Loose documents go last, so that each can join the hand-in that it is named after.
    for file in sorted(files, key=is_entry, reverse=True):
        top = file.name.split("/")[0]
        parts = file.parts[1:]
        if fields := fields_in(layout, file):
            name = fields["name"].removeprefix(prefix)
            user = fields.get("id", name)
            new = HandIn(name or f"anon {user}", user, is_anonymous=not name)
            handin = found.setdefault(f"/{user}" if user else name, new)
            if layout == "blackboard" and not fields["file"]:
                continue  # its receipt
            parts = (*filter(None, [fields.get("when"), fields["file"]]), *parts)
        elif parts and layout == "github":
            login = top.removeprefix(prefix)
            handin = found.setdefault(top, HandIn(login, login, is_clone=True))
        elif is_entry(file):
            handin = found.setdefault(file.parts[0], HandIn(NOTEBOOK_ENDING.sub("", top)))
        elif not file.is_zip and (owner := named_after(top, list(found.values()))):
            handin = owner
        elif DOCUMENT.match(top):
            handin = found.setdefault(top, HandIn(top.rsplit(".", 1)[0]))
        else:
            strays.append(file.name)
            continue
        handin.files.append(SubmittedFile(parts or file.parts, file.open))
    tell_apart(found, layout)
    handins = sorted(found.values(), key=lambda handin: handin.student.casefold())
    name_pages(handins)
    return Download(layout, handins, strays)


def named_after(name: str, handins: list[HandIn]) -> HandIn | None:
    """Find the owner of `ann.pdf` or `ann proof.pdf`."""
    owners = [h for h in handins if re.match(rf"{re.escape(h.student)}[ _.-]", name, re.I)]
    return max(owners, key=lambda handin: len(handin.student), default=None)


def tell_apart(found: dict[str, HandIn], layout: str) -> None:
    """Give every hand-in a name of its own, and flag those that may be one student's."""
    namesakes = defaultdict(list)
    for entry, handin in found.items():
        plain = COPY_ENDING.sub("", handin.student.casefold()).strip()
        namesakes[plain].append((unicodedata.normalize("NFC", entry), handin))
    for alike in namesakes.values():
        names = Counter(handin.student for _, handin in alike)
        for entry, handin in alike:
            is_shared = names[handin.student] > 1
            if handin.id:
                if is_shared or handin.student == "Participant":  # as in Moodle's blind marking
                    handin.student += f" {handin.id}"
            elif len(alike) > 1:
                handin.notes.append(f"{entry} is one of {len(alike)} hand-ins under this name.")
                if is_shared:
                    handin.student = entry
            elif layout != "plain":
                handin.notes.append(f"{entry} has no {TITLES[layout]} ID in its name.")
    keys: Counter[str] = Counter()
    for handin in found.values():  # two names can differ only in how an accent is encoded
        keys[handin.key] += 1
        if keys[handin.key] > 1:
            handin.student += f" ({keys[handin.key]})"


def name_pages(handins: list[HandIn]) -> None:
    """Name each student's page, so that it is safe and theirs alone on any file system."""
    taken = set()
    for handin in handins:
        stem = name = re.sub(r"[^\w-]+", "_", handin.student).strip("_-")[:50] or "student"
        copy = 1
        while name.casefold() in taken or RESERVED_ON_WINDOWS.fullmatch(name):
            copy += 1
            name = f"{stem}_{copy}"
        taken.add(name.casefold())
        handin.page = f"students/{name}.html"
