"""The pages: one for each student, one for each written question, and the class report.

Their HTML is in templates/. Autoescaping is on, so whatever a student wrote stays text. Only the
filters in `templates`, which do their own escaping, may produce markup.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from lifeteach_tools.checker.registry import entry_for
from lifeteach_tools.classroom.marking.collecting.notebooks import title_of
from lifeteach_tools.classroom.marking.marks import MarkedHandIn
from lifeteach_tools.classroom.marking.reporting.outbox import Outbox
from lifeteach_tools.classroom.marking.reporting.results import ClassResults, exercise_title
from lifeteach_tools.course.exercises import Verdict
from lifeteach_tools.pictures.results import drawn, prose, verdict_html


class PictureCache:
    """Draws each picture once. Students share their mistakes, and so their pictures."""

    MOST_KEPT = 400

    def __init__(self) -> None:
        self.kept: dict[str, str] = {}

    def card(self, verdict: Verdict) -> str:
        """Return a verdict as the HTML that a notebook shows."""
        key = "\n".join(map(str, verdict.panels))
        picture = self.kept.get(key, "")
        if key not in self.kept:
            with suppress(Exception):  # a student's strange result must not stop the class's pages
                picture = drawn(verdict.panels)
            if len(self.kept) < self.MOST_KEPT:
                self.kept[key] = picture
        return verdict_html(verdict, picture)

    def prepare(self, student: MarkedHandIn) -> None:
        """Draw a student's pictures while others are being marked, and not all at the end."""
        for attempt in student.attempts.values():
            if len(self.kept) < self.MOST_KEPT:
                self.card(attempt.verdict)


class SharedMistake(NamedTuple):
    exercise: str
    name: str | None
    students: list[MarkedHandIn]


def write_pages(
    results: ClassResults,
    pictures: PictureCache,
    outbox: Outbox,
    remarks: list[str],
    downloads: list[str],
) -> None:
    environment = templates(pictures)
    environment.globals["results"] = results

    def page(template: str, **values: object) -> bytes:
        html = environment.get_template(f"{template}.html.j2").render(values)
        return html.encode(errors="replace")

    for student in results.students:
        outbox.write(results.pages[student.handin.key], page("student", student=student))
    for question in results.questions:
        outbox.write(f"written/{question.label}.html", page("question", question=question))
    mistakes = shared_mistakes(results)
    outbox.write(
        "report.html", page("report", remarks=remarks, downloads=downloads, mistakes=mistakes)
    )

    if "feedback.zip" in downloads:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for student in results.students:
                if student.handin.id:
                    entry = zipfile.ZipInfo(f"{moodle_folder(student)}/feedback.html")
                    archive.writestr(entry, page("feedback", student=student), zipfile.ZIP_DEFLATED)
        outbox.write("feedback.zip", data.getvalue())


def templates(pictures: PictureCache) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        card=giving_markup(pictures.card),
        prose=giving_markup(prose),
        markdown=giving_markup(markdown),
        address=lambda path: quote(path, errors="replace"),
        number="{:g}".format,
        assignment_title=title_of,
        exercise_title=exercise_title,
        section_to_read=section_to_read,
    )
    return environment


def giving_markup(render: Callable[..., str]) -> Callable[..., Markup]:
    return lambda *values, **options: Markup(render(*values, **options))


def markdown(text: str, trusted: bool = False) -> str:
    from lifeteach_tools.classroom.prose import as_html  # nbconvert is slow to import

    return as_html(text, trusted=trusted)


def section_to_read(verdict: Verdict) -> str:
    """Return the heading in the lessons that explains a verdict's mistake, if there is one."""
    try:
        return entry_for(verdict.mistake or "", verdict.exercise).section
    except ValueError:  # it has no known mistake
        return ""


def shared_mistakes(results: ClassResults) -> list[SharedMistake]:
    """Group the failures by their mistake: the commonest first, and those with no name last."""
    students_with = defaultdict(list)
    for name in results.exercises:
        for student in results.students:
            verdict = student.attempts[name].verdict
            if verdict.status == "failed":
                students_with[name, verdict.mistake].append(student)
    mistakes = [SharedMistake(*key, students) for key, students in students_with.items()]
    return sorted(mistakes, key=lambda mistake: (not mistake.name, -len(mistake.students)))


def moodle_folder(student: MarkedHandIn) -> str:
    """Moodle splits this name at its underscores to find the ID."""
    handin = student.handin
    name = re.sub(r"[_\\]", " ", handin.student.removesuffix(f" {handin.id}"))
    return f"{name}_{handin.id}_assignsubmission_file"
