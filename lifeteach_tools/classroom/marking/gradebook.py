"""Filling in the instructor's own Moodle worksheet or Canvas export, by students' IDs."""

import re
from pathlib import Path

from lifeteach_tools.classroom.marking import sheets
from lifeteach_tools.classroom.marking.handin import HandIn

PARTICIPANT = re.compile(r"\s*[^\d\s][^\d]*(\d+)\s*")  # "Participant 123", in any language
ASSIGNMENT = re.compile(r".*\(\d+\)")


class Gradebook:
    """Reads the sheet at once, so that a wrong one is refused before any marking is done."""

    def __init__(self, path: Path, layout: str, column: str | None) -> None:
        if layout not in ("moodle", "canvas"):
            raise ValueError(
                "--gradebook matches students by their Moodle or Canvas IDs, and these hand-ins "
                "have none. Give the download as it came, or name its --layout."
            )
        self.path, self.sheet = path, sheets.read(path)
        full = [row for row in self.sheet.rows if sum(bool(cell.strip()) for cell in row) > 1]
        head, *self.rows = full or [[]]
        self.head = [name.strip() for name in head]
        for row in self.rows:
            row += [""] * (len(head) - len(row))
        self.students: list[tuple[str, str, list[str]]] = []  # each ID, name and row
        self.column, self.most = self.moodle(column) if layout == "moodle" else self.canvas(column)

    def moodle(self, chosen: str | None) -> tuple[int, str]:
        """Headings are translated, but the grade is always just before the maximum grade."""
        key = self.head.index("Identifier") if "Identifier" in self.head else 0
        for row in self.rows:
            if found := PARTICIPANT.fullmatch(row[key]):
                name = row[self.head.index("Full name")] if "Full name" in self.head else ""
                self.students.append((found[1], f"{name} ({row[key]})" if name else row[key], row))
        if not self.students:
            raise ValueError(
                f"These hand-ins are from Moodle, but {self.path} is not a Moodle grading "
                'worksheet: its first column should hold identifiers such as "Participant 123".'
            )
        values = [{row[k] for _, _, row in self.students} for k in range(len(self.head))]
        # In another language, the maximum is the last column with the same number in every row.
        constant = [k for k, v in enumerate(values) if len(v) == 1 and sheets.number(min(v))]
        named = [k for k, name in enumerate(self.head) if name.casefold() == "maximum grade"]
        most = (named or constant)[-1:]  # its column, if there is one
        grade = [k for k, name in enumerate(self.head) if name == "Grade"] or [k - 1 for k in most]
        column = self.pick(chosen, list(range(len(self.head))) if chosen or not grade else grade)
        return column, min(values[most[0]]) if most else ""

    def canvas(self, chosen: str | None) -> tuple[int, str]:
        """Return the column and its maximum, which is in "Points Possible", a row with no ID."""
        headings = [name.upper() for name in self.head]
        if "ID" not in headings:
            raise ValueError(
                f"These hand-ins are from Canvas, but {self.path} is not a Canvas gradebook "
                'export: it has no "ID" column.'
            )
        key = headings.index("ID")
        name = headings.index("STUDENT") if "STUDENT" in headings else 0
        users = ((row[key].strip().removesuffix(".0"), row) for row in self.rows)
        self.students = [(user, row[name], row) for user, row in users if user]
        column = self.pick(chosen, [k for k, n in enumerate(self.head) if ASSIGNMENT.fullmatch(n)])
        points = [r[column] for r in self.rows if not r[key].strip() and sheets.number(r[column])]
        return column, points[0] if points else ""

    def pick(self, chosen: str | None, columns: list[int]) -> int:
        """Find the one column that is meant. Canvas's number after its name may be left out."""
        wanted = re.compile(rf"{re.escape(chosen.strip())}( \(\d+\))?" if chosen else ".*", re.I)
        if len(found := [k for k in columns if wanted.fullmatch(self.head[k])]) == 1:
            return found[0]
        names = ", ".join(f'"{self.head[k]}"' for k in columns) or "none that will do"
        raise ValueError(f"Say with --column which column of {self.path} to fill. It has {names}.")

    def fill(self, totals: list[tuple[HandIn, float]], out_of: float) -> list[str]:
        """Put the totals in, and return a sentence for each thing that the instructor must know."""
        notes, most = [], sheets.number(self.most)
        if most is None:
            notes.append(f"{self.path.name} gives no maximum. Check that it takes marks in points.")
        elif most != out_of:
            notes.append(
                f"The totals are out of {out_of:g} and have not been scaled, but "
                f"{self.path.name}'s maximum is {most:g}."
            )
        by_id = {handin.id: total for handin, total in totals}
        point, replaced = "," if "," in self.most else ".", []
        for user, name, row in self.students:
            if user not in by_id:
                continue
            total, before = by_id[user], row[self.column].strip()
            if before.upper() == "EX":  # Canvas would take a mark to mean that they no longer are
                notes.append(f"{name} has {total:g}, but is excused, and has been left so.")
                continue
            if before not in ("", "-") and sheets.number(before) != total:
                replaced.append(f"{name}, from {before} to {total:g}")
            row[self.column] = f"{total:g}".replace(".", point)
            if most is not None and total > most:
                notes.append(
                    f"{name} has {total:g}, which is over the sheet's maximum of {most:g}. "
                    "Raise the maximum before you import it."
                )
        if replaced:
            notes.append(f"Importing will change marks already given: {'; '.join(replaced)}.")
        listed = {user for user, _, _ in self.students}
        if names := [h.student for h, _ in totals if h.id not in listed]:
            notes.append(f"Handed in, but not in {self.path.name}: {'; '.join(names)}.")
        if names := [name for user, name, _ in self.students if user not in by_id]:
            notes.append(f"In {self.path.name} with no hand-in, so unchanged: {'; '.join(names)}.")
        return notes
