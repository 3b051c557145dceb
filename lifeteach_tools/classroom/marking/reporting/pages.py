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
from lifeteach_tools.classroom.marking.collecting.handin import HandIn
from lifeteach_tools.classroom.marking.collecting.notebooks import title_of
from lifeteach_tools.classroom.marking.marks import MarkedHandIn
from lifeteach_tools.classroom.marking.reporting.outbox import Outbox
from lifeteach_tools.classroom.marking.reporting.results import ClassResults, exercise_title
from lifeteach_tools.course.exercises import Verdict
from lifeteach_tools.pictures.results import drawn, prose, verdict_html

# Students share their mistakes, and so their pictures. Each is drawn once, and kept by its text.
PICTURES: dict[str, str] = {}


def card(verdict: Verdict) -> str:
    """Return a verdict as the HTML that a notebook shows."""
    text = "\n".join(map(str, verdict.panels))
    with suppress(Exception):  # a student's strange result must not stop the class's pages
        if text not in PICTURES:
            PICTURES[text] = drawn(verdict.panels)
    return verdict_html(verdict, PICTURES.get(text, ""))


class SharedMistake(NamedTuple):
    exercise: str
    name: str | None
    students: list[MarkedHandIn]


def write_pages(
    results: ClassResults, outbox: Outbox, remarks: list[str], downloads: list[str]
) -> None:
    environment = templates(results)

    def page(template: str, **values: object) -> bytes:
        html = environment.get_template(f"{template}.html.j2").render(values)
        return html.encode(errors="replace")

    for student in results.students:
        outbox.write(student.handin.page, page("student", student=student))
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
                    entry = zipfile.ZipInfo(f"{moodle_folder(student.handin)}/feedback.html")
                    archive.writestr(entry, page("feedback", student=student), zipfile.ZIP_DEFLATED)
        outbox.write("feedback.zip", data.getvalue())


def templates(results: ClassResults) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["results"] = results
    environment.filters.update(
        card=giving_markup(card),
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
    with suppress(ValueError):  # it has no known mistake
        return entry_for(verdict.mistake or "", verdict.exercise).section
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


def moodle_folder(handin: HandIn) -> str:
    """Moodle splits this name at its underscores to find the ID."""
    name = re.sub(r"[_\\]", " ", handin.student.removesuffix(f" {handin.id}"))
    return f"{name}_{handin.id}_assignsubmission_file"
