"""Filling in the instructor's own Moodle worksheet or Canvas export, for them to import."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from lifeteach_tools.classroom.marking.collecting.handin import HandIn
from lifeteach_tools.classroom.marking.reporting import sheets
from lifeteach_tools.classroom.marking.reporting.results import ClassResults

PARTICIPANT = re.compile(r"\s*[^\d\s][^\d]*(\d+)\s*")  # "Participant 123", in any language
ASSIGNMENT_HEADING = re.compile(r".*\(\d+\)")  # Canvas's "Lab 6 (71)"
# What Canvas writes in place of a mark. A mark would end an excusal, and be discarded over N/A.
LEFT_ALONE = {"EX": "is excused", "N/A": "has not been set this assignment"}


class StudentRow(NamedTuple):
    id: str
    title: str  # how to speak of them
    names: list[str]  # what their hand-in may be called. "" allows any name.
    cells: list[str]

    def fits(self, handin: HandIn) -> bool:
        return handin.is_anonymous or any(agree(handin.student, name) for name in self.names)


class Gradebook:
    """Reads the sheet at once, so that a wrong one is refused before any marking is done."""

    students: list[StudentRow]
    column: int  # the one to fill
    maximum: str  # as the sheet writes it, or ""
    trusts_ids: bool  # so a row is filled even if the hand-in has another name
    name_advice: str
    absence_advice = ""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sheet = sheets.read(path)
        self.notes = self.sheet.cautions(path)
        rows = self.sheet.rows = [row for row in self.sheet.rows if any(map(str.strip, row))]
        headings = max(rows, key=likeness_to_headings, default=[])
        if headings:
            del rows[: rows.index(headings)]  # a title, which neither system would import
        self.headings = [heading.strip() for heading in headings]
        self.rows = rows[1:]
        for row in self.rows:
            row += [""] * (len(headings) - len(row))

    def match(self, handins: list[HandIn]) -> dict[str, HandIn]:
        """Return the hand-in whose mark each student gets, by the student's ID."""
        return {handin.id: handin for handin in handins}

    def columns_called(self, *names: str) -> list[int]:
        return [k for k, heading in enumerate(self.headings) if heading.casefold() in names]

    def pick(self, chosen: str | None, columns: list[int]) -> int:
        """Find the one column that is meant. Canvas's number after its name may be left out."""
        wanted = rf"{re.escape(chosen.strip())}( \(\d+\))?" if chosen else ".*"
        found = [k for k in columns if re.fullmatch(wanted, self.headings[k], re.I)]
        if len(found) == 1:
            return found[0]
        names = ", ".join(f'"{self.headings[k]}"' for k in columns) or "none that will do"
        raise ValueError(f"Say with --column which column of {self.path} to fill. It has {names}.")

    def fill(self, results: ClassResults) -> list[str]:
        """Put the totals in, and return a sentence for each thing that the instructor must know."""
        file = self.path.name
        maximum = sheets.number(self.maximum)
        if maximum is None:
            self.notes.append(f"{file} gives no maximum. Check that it takes marks in points.")
        elif maximum != results.out_of:
            self.notes.append(
                f"The totals are out of {results.out_of:g} and have not been scaled, but "
                f"{file}'s maximum is {maximum:g}."
            )
        totals = {marked.handin: results.total(marked) for marked in results.students}
        matched = self.match(list(totals))
        unused = {handin.student for handin in totals}
        absent = []
        for student in self.students:
            handin = matched.get(student.id)
            if not handin:
                absent.append(student.title)
                continue
            unused.discard(handin.student)
            if not student.fits(handin):
                self.notes.append(
                    f"The hand-in with the ID of {student.title} is named {handin.student}. "
                    f"{self.name_advice}"
                )
            if student.fits(handin) or self.trusts_ids:
                self.enter(student, totals[handin], maximum)
        if unused:
            self.notes.append(f"Handed in, but not in {file}: {'; '.join(sorted(unused))}.")
        if absent:
            self.notes.append(
                f"In {file} with no hand-in, so unchanged: {'; '.join(absent)}."
                f"{self.absence_advice}"
            )
        return self.notes

    def enter(self, student: StudentRow, total: float, maximum: float | None) -> None:
        before = student.cells[self.column].strip()
        has = f"{student.title} has {total:g}"
        if why := LEFT_ALONE.get(before.upper()):
            self.notes.append(f"{has}, but {why}, so their {before} has been left as it is.")
            return
        if before not in ("", "-") and sheets.number(before) != total:
            self.notes.append(f"{has}. Importing will change the mark already given, {before}.")
        if maximum is not None and total > maximum:
            self.notes.append(
                f"{has}, which is over the sheet's maximum of {maximum:g}. "
                "Raise the maximum before you import it."
            )
        decimal_point = "," if "," in self.maximum else "."
        student.cells[self.column] = f"{total:g}".replace(".", decimal_point)


class MoodleWorksheet(Gradebook):
    """Its headings are translated, so a column with no English heading is found by its place."""

    trusts_ids = False  # a group's folder carries the group's ID, which may be a participant's too
    name_advice = "That row has been left unchanged. If it is theirs, enter its total by hand."

    def __init__(self, path: Path, chosen: str | None) -> None:
        super().__init__(path)
        identifiers = self.columns_called("identifier")
        key = identifiers[0] if identifiers else 0
        name_columns = self.columns_called("full name") if identifiers else [1]
        self.group_columns = self.columns_called("group")
        self.students = []
        for row in self.rows:
            if participant := PARTICIPANT.fullmatch(row[key]):
                name = text_in(row, name_columns)
                title = f"{name} ({row[key]})" if name else row[key]
                # In blind marking, a sheet that has groups must not be filled by ID alone.
                names = [name or text_in(row, self.group_columns), row[key]]
                self.students.append(StudentRow(participant[1], title, names, row))
        if not self.students:
            raise ValueError(
                f"These hand-ins are from Moodle, but {path} is not a Moodle grading worksheet: "
                'its first column should hold identifiers such as "Participant 123".'
            )
        self.find_grade_and_maximum(chosen)

    def find_grade_and_maximum(self, chosen: str | None) -> None:
        """The maximum is the last column with one number in every row. The grade is before it."""
        everything = list(range(len(self.headings)))
        first = self.students[0].cells
        constant = [
            k
            for k in everything
            if sheets.number(first[k]) and all(s.cells[k] == first[k] for s in self.students)
        ]
        maxima = (self.columns_called("maximum grade") or constant)[-1:]
        grades = self.columns_called("grade") or [k - 1 for k in maxima]
        self.column = self.pick(chosen, everything if chosen or not grades else grades)
        self.maximum = first[maxima[0]] if maxima else ""

    def match(self, handins: list[HandIn]) -> dict[str, HandIn]:
        """Match by group or by ID, whichever accounts for more of the hand-ins."""
        by_id = super().match(handins)
        individuals = [s for s in self.students if s.id in by_id and s.fits(by_id[s.id])]
        # In another language, the group is in some column between the name and the grade.
        groups = (self.by_group(k, handins) for k in self.group_columns or range(2, self.column))
        members = max(groups, key=hand_ins_in, default={})
        if not members or hand_ins_in(members) < len(individuals):
            return by_id
        self.notes.append("These are groups' hand-ins, so each member has their group's total.")
        for student in self.students:
            student.names.append("")  # their hand-in has the group's name, and not their own
        return members

    def by_group(self, column: int, handins: list[HandIn]) -> dict[str, HandIn]:
        """Match as if this column named each student's group."""
        by_name = {as_folder_name(handin.student): handin for handin in handins}
        groups = {student.id: as_folder_name(student.cells[column]) for student in self.students}
        return {student: by_name[group] for student, group in groups.items() if group in by_name}


class CanvasExport(Gradebook):
    trusts_ids = True  # the ID in a file's name is always a user's, even if the name is a group's
    name_advice = "Check that it is theirs, or their group's, before you import."
    absence_advice = (
        " Canvas gives a group's hand-in under one member only, so in a group assignment, copy "
        "that member's mark to the others."
    )

    def __init__(self, path: Path, chosen: str | None) -> None:
        super().__init__(path)
        if not self.columns_called("id"):
            raise ValueError(
                f"These hand-ins are from Canvas, but {path} is not a Canvas gradebook export: "
                'it has no "ID" column.'
            )
        assignments = [k for k, h in enumerate(self.headings) if ASSIGNMENT_HEADING.fullmatch(h)]
        wanted = self.pick(chosen, assignments)
        heading = self.headings[wanted]
        # Canvas imports every such column, so an old copy of one would undo newer marks.
        for k in reversed(range(len(self.headings))):
            if k != wanted and (k in assignments or self.headings[k].startswith("Override ")):
                for row in (self.headings, *self.sheet.rows):
                    del row[k]
        self.column = self.headings.index(heading)

        key = self.columns_called("id")[0]
        name_columns = self.columns_called("student", "lastname", "firstname")
        self.students = []
        self.maximum = ""
        for row in self.rows:
            if user := row[key].strip().removesuffix(".0"):
                name = text_in(row, name_columns)
                self.students.append(StudentRow(user, name or user, [name], row))
            elif not self.maximum and sheets.number(row[self.column]):  # "Points Possible"
                self.maximum = row[self.column]


def open_gradebook(path: Path, layout: str, column: str | None) -> Gradebook:
    if layout == "moodle":
        return MoodleWorksheet(path, column)
    if layout == "canvas":
        return CanvasExport(path, column)
    raise ValueError(
        "--gradebook matches students by their Moodle or Canvas IDs, and these hand-ins have "
        "none. Give the download as it came, or name its --layout."
    )


def likeness_to_headings(row: list[str]) -> tuple[bool, int]:
    """The headings name the ID. In another language, they are the first of the fullest rows."""
    filled = [cell.strip().casefold() for cell in row if cell.strip()]
    return "id" in filled or "identifier" in filled, len(filled)


def text_in(row: list[str], columns: list[int]) -> str:
    return ", ".join(cell for k, cell in enumerate(row) if k in columns)


def hand_ins_in(matched: dict[str, HandIn]) -> int:
    return len(set(matched.values()))


def as_folder_name(group: str) -> str:
    """Spell a name as Moodle does in a download: `R&D_1` is `RD 1` there."""
    kept = re.sub(r"""[&<>"`|':\\/*?]""", "", unicodedata.normalize("NFC", group))
    return " ".join(kept.replace("_", " ").split())


def agree(one: str, other: str) -> bool:
    """Say whether two names may be one person's, as `leeann` and `Lee, Ann` may. "" fits all."""
    return is_part_of(one, other) or is_part_of(other, one)


def is_part_of(part: str, whole: str) -> bool:
    letters = "".join(words_in(whole))
    return all(word in letters for word in words_in(part))


def words_in(name: str) -> list[str]:
    """Split a name up. Accented letters are left out where possible, since they get garbled."""
    name = unicodedata.normalize("NFC", name).lower()
    pattern = r"[a-z0-9]+" if re.search("[a-z]", name) else r"[^\W_]+"
    return re.findall(pattern, name)
