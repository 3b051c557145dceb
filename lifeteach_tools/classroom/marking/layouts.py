"""Sorting a download into one hand-in for each student, by the layout of the whole of it."""

import os
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from lifeteach_tools.classroom import handout
from lifeteach_tools.classroom.marking.download import NOTEBOOK, File, files_in
from lifeteach_tools.classroom.marking.handin import HandIn

# Each is matched with a name at the top of the download. `file` is the student's own name for it.
PATTERNS = {
    "moodle": r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    "blackboard": r"(?P<name>.+)_attempt_(?P<when>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)",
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
WORK = re.compile(r"(?!index\.|readme\.).*\.(pdf|docx?|py|html?|zip|rar|7z)$", re.I)


class Download(NamedTuple):
    layout: str
    handins: list[HandIn]
    strays: list[str]  # files that belong to nobody


def collect(source: Path, stack: ExitStack, layout: str | None = None) -> Download:
    files, folder = files_in(source, stack), source.resolve().stem
    if len(files) == 1 and source.is_dir() and zipfile.is_zipfile(inner := source / files[0].name):
        if len((download := collect(inner, stack, layout)).handins) > 1:
            return download  # the folder holds the download
    while is_wrapper(held := [f for f in files if f.parts[1:] or f.is_notebook], source.is_file()):
        folder = held[0].parts[0]
        files = [File(f.parts[1:] or f.parts, f.open) for f in files if f.parts[1:] != ("",)]
    return sort_out(files, layout or find_layout(files, folder), folder)


def exported(layout: str, file: File) -> dict[str, str]:
    """Return the fields that a learning system put in a file's name, if it fits the layout."""
    fits = layout == "moodle" or layout in PATTERNS and len(file.parts) == 1
    match = re.fullmatch(PATTERNS[layout], file.name.split("/")[0]) if fits else None
    return match.groupdict("") if match else {}


def overlap(entries: list[list[File]]) -> bool:
    """Say whether two of these hold the same exercise, as two students' work would."""
    seen: set[str] = set()
    for files in entries:
        books = HandIn("", files=files).open()[0]
        exercises = {name for book in books for name in book.exercises() | book.checked}
        if exercises & seen:
            return True
        seen |= exercises
    return False


def is_wrapper(files: list[File], zipped: bool) -> bool:
    """Say whether everything is in one folder that holds the class, rather than one student."""
    if len({file.parts[0] for file in files}) != 1 or any(len(file.parts) < 2 for file in files):
        return False
    inner = [File(file.parts[1:], file.open) for file in files if file.parts[1]]
    if exported("moodle", files[0]) or any(file.name == "pyproject.toml" for file in inner):
        return False
    if find_layout(inner, files[0].parts[0]) != "plain":
        return True
    inner = [file for file in inner if file.is_notebook or file.name.lower().endswith(".zip")]
    stems = tuple(path.stem for path in handout.lessons())
    if not inner or any(len(f.parts) == 1 and f.name.startswith(stems) for f in inner):
        return False  # our lessons under their own names are one student's folder
    entries = defaultdict(list)
    for file in inner:
        entries[file.parts[0]].append(file)
    return overlap(list(entries.values())) or zipped or is_wrapper(inner, zipped)


def find_layout(files: list[File], folder: str) -> str:
    for layout in ("moodle", "blackboard"):  # nobody would make up such a name
        if any(exported(layout, file) for file in files):
            return layout
    if is_canvas(files):
        return "canvas"
    tops = {file.parts[0] for file in files if file.parts[1:]}
    clones = {file.parts[0] for file in files if file.parts[1:] == ("pyproject.toml",)}
    slug = folder.removesuffix("submissions") if folder.endswith("-submissions") else "/"
    if any(top.startswith(slug) for top in tops) or 2 * len(clones) > len(tops):
        return "github"
    return "plain"


def is_canvas(files: list[File]) -> bool:
    """Students' own names can look like Canvas's: `lab_6_20231234_ann.ipynb` is not user 6's."""
    groups, names, rest = defaultdict(list), defaultdict(set), set()
    for file in files:
        if fields := exported("canvas", file):
            groups[fields["id"]].append([file])
            names[fields["id"]].add(fields["name"])
        elif file.parts[1:] or file.is_notebook:
            rest.add(file.parts[0])
    # Canvas gives every file such a name, and each user one name.
    if not groups or len(groups) < len(rest) or any(len(each) > 1 for each in names.values()):
        return False
    if any(re.search(r"^anon_|(^|_)LATE_\w*\d_", file.name) for file in files):
        return True  # no student writes these
    like_lessons = {user for user in groups if re.fullmatch(r"\d|0\d*", user)}
    if like_lessons == set(groups) and len(set.union(*names.values())) == 1:
        return False  # one "name", such as lab, and numbers that are all a lesson's
    # A user may hand a lesson in twice. But if most files are such, they are several students'.
    shared = {user for user, entries in groups.items() if entries[1:] and overlap(entries)}
    count = sum(len(groups[user]) for user in shared)
    suspect = shared & like_lessons or count > 2 * len(shared) or shared == set(groups)
    return not (suspect and 2 * count > sum(map(len, groups.values())))


def shared_prefix(names: set[str], separator: str) -> str:
    """Return the assignment's part of some names: what they all start with, up to a separator."""
    common = os.path.commonprefix(list(names))
    return common[: common.rfind(separator) + 1]


def sort_out(files: list[File], layout: str, folder: str) -> Download:
    prefix = ""
    if layout == "blackboard":
        prefix = shared_prefix({e["name"] for f in files if (e := exported(layout, f))}, "_")
    elif layout == "github":
        prefix = shared_prefix({file.parts[0] for file in files if file.parts[1:]}, "-")
        slug = folder.removesuffix("submissions")
        prefix = slug if folder != slug and slug and prefix.startswith(slug) else prefix

    found: dict[str, HandIn] = {}
    strays = []
    # Loose documents go last, so that each can join the hand-in that it is named after.
    for file in sorted(files, key=lambda file: not (file.parts[1:] or file.is_notebook)):
        top, parts = file.name.split("/")[0], file.parts[1:]
        if fields := exported(layout, file):
            name = fields["name"].removeprefix(prefix)
            user = fields.get("id", name)
            handin = found.setdefault(f"/{user}", HandIn(name or f"anon {user}", user))
            parts = (*filter(None, [fields.get("when"), fields["file"]]), *parts)
            if layout == "blackboard" and not fields["file"]:
                continue  # its receipt
        elif parts and layout == "github":
            login = top.removeprefix(prefix)
            handin = found.setdefault(top, HandIn(login, login, is_clone=True))
        elif parts or file.is_notebook:
            handin = found.setdefault(file.parts[0], HandIn(NOTEBOOK.sub("", top)))
        elif owner := named_after(top, list(found.values())):
            handin = owner
        elif WORK.match(top):
            handin = found.setdefault(top, HandIn(top.rsplit(".", 1)[0]))
        else:
            strays.append(file.name)
            continue
        handin.files.append(File(parts or file.parts, file.open))
    return Download(layout, told_apart(found, layout), strays)


def named_after(name: str, handins: list[HandIn]) -> HandIn | None:
    """Find the owner of `ann.pdf` or `ann proof.pdf`. A zip is a hand-in of its own."""
    owners = [h for h in handins if re.match(rf"{re.escape(h.student)}[ _.-]", name, re.I)]
    owner = max(owners, key=lambda handin: len(handin.student), default=None)
    return None if name.lower().endswith(".zip") else owner


def told_apart(found: dict[str, HandIn], layout: str) -> list[HandIn]:
    """Give every hand-in a name of its own, and flag those that may be one student's."""
    groups = defaultdict(list)
    for entry, handin in found.items():
        plain = re.sub(r"( *\(\d+\)| - copy| copy|-copy\d+)+$", "", handin.student.casefold())
        groups[plain.strip()].append((unicodedata.normalize("NFC", entry), handin))
    for group in groups.values():
        names = [handin.student for _, handin in group]
        for entry, handin in group:
            if handin.id and (names.count(handin.student) > 1 or handin.student == "Participant"):
                handin.student += f" {handin.id}"
            elif not handin.id and len(group) > 1:
                handin.notes.append(f"{entry} is one of {len(group)} hand-ins under this name.")
                handin.student = entry if names.count(handin.student) > 1 else handin.student
            elif not handin.id and layout != "plain":
                handin.notes.append(f"{entry} is not named as {TITLES[layout]} names a hand-in.")
    keys: Counter[str] = Counter()
    for handin in found.values():  # two names can differ only in how an accent is encoded
        keys[handin.key] += 1
        handin.student += f" ({keys[handin.key]})" if keys[handin.key] > 1 else ""
    return sorted(found.values(), key=lambda handin: handin.student.casefold())
