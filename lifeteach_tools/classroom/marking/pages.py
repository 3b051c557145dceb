"""The pages: one for each student, one for each written question, and the class report."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from html import escape
from urllib.parse import quote

from lifeteach_tools.checker.registry import entry_for
from lifeteach_tools.classroom.marking.marks import Marked, title
from lifeteach_tools.classroom.marking.notebooks import dig, joined
from lifeteach_tools.classroom.marking.results import Results
from lifeteach_tools.classroom.marking.written import Answer, Question
from lifeteach_tools.course.exercises import EXERCISES, Verdict
from lifeteach_tools.pictures.results import block, drawn, prose, verdict_html

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 54em; margin: 2em auto; padding: 0 1em;
       color: #1f2933; background: #fdfdfb; overflow-wrap: break-word }
img { max-width: 100% } section { margin: 1.5em 0 } pre, math[display=block] { overflow-x: auto }
td, th { padding: 0.2em 1em 0.2em 0; text-align: left; vertical-align: top } td p { margin: 0 }
blockquote { margin: 0.5em 0; padding: 0.1em 1em; background: #f1f1ed; overflow-x: auto }
h3 { margin-bottom: 0.3em } meter { width: 8em } math { font-size: 1.1em }
@media screen and (min-width: 60em) {
  body:has(aside) { max-width: 84em }
  .beside { display: grid; grid-template-columns: 2fr 3fr; gap: 2em } .beside > * { min-width: 0 }
  aside { position: sticky; top: 0; max-height: 100vh; overflow-y: auto }
}
"""
NAVIGATION = (
    '<nav><a href="../report.html">Class report</a> · <a href="../marks.csv">Marks</a></nav>'
)


def page(heading: str, body: str, navigation: str = NAVIGATION) -> bytes:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html lang="en-GB"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="viewport" content="width=device-width"><title>{escape(heading)}</title>'
        f"<style>{STYLE}</style>{navigation}<h1>{escape(heading)}</h1>{body}</html>\n"
    ).encode(errors="replace")


def link(address: str, text: str) -> str:
    return f'<a href="{quote(address, safe="/#", errors="replace")}">{escape(text)}</a>'


def table(head: list[str], rows: Iterable[Iterable[object]]) -> str:
    """Lay out cells that are HTML already."""
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    top = "".join(f"<th>{name}</th>" for name in head)
    return f"<table><tr>{top}</tr>{body}</table>" if body else "<p>None.</p>"


def markdown(answer: Answer) -> str:
    """Render a student's text, with the pictures that they pasted into it."""
    from lifeteach_tools.classroom.prose import as_html  # nbconvert is slow to import

    pasted = (
        f'<p><img alt="{escape(name)}" src="data:{kind};base64,{escape(data)}"></p>'
        for name in answer.attachments
        for kind in ("image/png", "image/jpeg", "image/gif")
        if (data := joined(dig(answer.attachments, name, kind)))
    )
    return as_html(answer.text) + "".join(pasted)


def section_for(verdict: Verdict) -> str:
    try:
        return entry_for(verdict.mistake or "", verdict.exercise).section
    except ValueError:  # it has no known mistake
        return ""


class Pictures:
    """Draws each picture once. Students share their mistakes, and so their pictures."""

    MOST_KEPT = 400

    def __init__(self) -> None:
        self.kept: dict[str, str] = {}

    def of(self, verdict: Verdict) -> str:
        key = "\n".join(map(str, verdict.panels))
        picture = self.kept.get(key, "")
        if key not in self.kept:
            with suppress(Exception):  # a student's strange result must not stop the class's pages
                picture = drawn(verdict.panels)
            if len(self.kept) < self.MOST_KEPT:
                self.kept[key] = picture
        return picture

    def prepare(self, student: Marked) -> None:
        """Draw a student's pictures while others are being marked, and not all at the end."""
        for attempt in student.attempts.values():
            if len(self.kept) < self.MOST_KEPT:
                self.of(attempt.verdict)


class Pages:
    def __init__(self, results: Results, pictures: Pictures) -> None:
        self.results, self.pictures = results, pictures

    def card(self, verdict: Verdict) -> str:
        return verdict_html(verdict, self.pictures.of(verdict))

    def name(self, student: Marked, anchor: str = "", up: str = "") -> str:
        return link(up + self.results.pages[student.handin.key] + anchor, student.handin.student)

    def feedback(self, student: Marked) -> str:
        """Return what a student is to read."""
        results, lesson = self.results, None
        passed = sum(bool(student.attempts[name].verdict) for name in results.exercises)
        body = f"<p><b>Total: {results.total(student):g} of {results.out_of:g}.</b> "
        body += (
            f"{passed} of {len(results.exercises)} exercises passed." if results.exercises else ""
        )
        body += f" ID: {escape(student.handin.id)}.</p>" if student.handin.id else "</p>"
        body += prose("\n".join(student.notes))
        for name in results.exercises:
            attempt = student.attempts[name]
            if EXERCISES[name].lesson != lesson:
                lesson = EXERCISES[name].lesson
                body += "<h2>Homework</h2>" if lesson is None else f"<h2>Lesson {lesson:02}</h2>"
            body += (
                f'<section id="{name}"><h3>{escape(title(name))}</h3>{self.card(attempt.verdict)}'
            )
            if section := section_for(attempt.verdict):
                body += f"<p>Read again: section {escape(section)}.</p>"
            if attempt.source and attempt.verdict.status != "not attempted":
                body += (
                    f"<details><summary>The answer that was marked</summary>{block(attempt.source)}"
                )
                body += f"<p>It uses:</p>{block(attempt.helpers)}" if attempt.helpers else ""
                body += "</details>"
            body += "</section>"
        body += "<h2>Written answers</h2>" if results.questions else ""
        for question in results.questions:
            body += f'<section id="{question.label}"><h3>{question.label}</h3>'
            body += f"{self.written_answer(student, question)}</section>"
        return body

    def written_answer(self, student: Marked, question: Question) -> str:
        entry, answer = self.results.entry(student, question), student.written.get(question.label)
        status = "Not marked yet" if answer else "Not attempted"
        status = status if entry.mark is None else f"{entry.mark:g} of {question.marks}"
        quoted = f"<blockquote>{markdown(answer)}</blockquote>" if answer else ""
        return f"{quoted}<p><b>{status}.</b></p>{prose(entry.comment)}"

    def student(self, student: Marked, feedback: str) -> bytes:
        doubts = prose("\n".join(self.results.notes(student)[len(student.notes) :]))
        doubts = (
            doubts and f"<blockquote><p><b>For the marker to look at</b></p>{doubts}</blockquote>"
        )
        return page(f"Feedback for {student.handin.student}", doubts + feedback)

    def question(self, question: Question) -> bytes:
        from lifeteach_tools.classroom.prose import as_html

        body = f"<div class='beside'><aside>{as_html(question.text, trusted=True)}"
        body += f"<h2>Model answer</h2>{as_html(question.scheme, trusted=True)}</aside><main>"
        body += "<h2>Answers</h2><p>Enter marks in written-marks.csv, and then mark again.</p>"
        blank = []
        for student in self.results.students:
            answer = student.written.get(question.label)
            if not answer and self.results.entry(student, question).mark is None:
                blank.append(self.name(student, up="../"))
                continue
            body += f"<h3>{self.name(student, up='../')}</h3>"
            body += prose(answer.caution) if answer else ""
            body += self.written_answer(student, question)
            if answer:  # Markdown may have eaten a `*`
                body += f"<details><summary>As it was typed</summary>{block(answer.text)}</details>"
        body += f"<h2>Not attempted</h2><p>{', '.join(blank)}</p>" if blank else ""
        return page(f"Question {question.label}, out of {question.marks}", f"{body}</main></div>")

    def report(self, about: list[str], files: list[str]) -> bytes:
        results, students = self.results, self.results.students
        body = prose("\n".join(about)) + "<h2>Hand-ins that need a human look</h2>"
        flagged = [(self.name(s), prose("\n".join(n))) for s in students if (n := results.notes(s))]
        body += table(["Student", "Why"], flagged) + "<h2>Passes by exercise</h2>"
        body += table(
            ["Exercise", "", "Passed", "Failed", "Not attempted"],
            map(self.tally, results.exercises),
        )
        if results.questions:
            body += "<h2>Written answers</h2>"
            body += table(
                ["Question", "Out of", "Answers", "Marked"], map(self.progress, results.questions)
            )
        body += f"<h2>What to reteach</h2>{self.mistakes()}<h2>Everyone</h2>"
        everyone = ((self.name(s), escape(s.handin.id), f"{results.total(s):g}") for s in students)
        has_ids = any(student.handin.id for student in students)
        body += table(
            ["Student", "ID" if has_ids else "", f"Total, of {results.out_of:g}"], everyone
        )
        return page("Class report", body, f"<nav>{' · '.join(link(f, f) for f in files)}</nav>")

    def tally(self, name: str) -> list[object]:
        statuses = [student.attempts[name].verdict.status for student in self.results.students]
        counts = [statuses.count(status) for status in ("passed", "failed", "not attempted")]
        return [
            escape(title(name)),
            f'<meter value="{counts[0]}" max="{len(statuses)}"></meter>',
            *counts,
        ]

    def progress(self, question: Question) -> list[object]:
        students, label = self.results.students, question.label
        marked = sum(self.results.entry(s, question).mark is not None for s in students)
        answers = sum(label in student.written for student in students)
        return [link(f"written/{label}.html", label), question.marks, answers, marked]

    def mistakes(self) -> str:
        """Name the students behind each mistake, commonest first. Show ten with an example."""
        groups: dict[tuple[str, str], list[Marked]] = defaultdict(list)
        for name in self.results.exercises:
            for student in self.results.students:
                if (verdict := student.attempts[name].verdict).status == "failed":
                    groups[name, verdict.mistake or ""].append(student)
        body, count = "", len(self.results.students)
        ranked = sorted(groups.items(), key=lambda group: (not group[0][1], -len(group[1])))
        for rank, ((name, mistake), students) in enumerate(ranked):
            heading = (
                f"{mistake or 'No named mistake'} in {title(name)}: {len(students)} of {count}"
            )
            body += f"<h3>{escape(heading)}</h3>"
            body += f"<p>{', '.join(self.name(student, f'#{name}') for student in students)}</p>"
            verdict = students[0].attempts[name].verdict
            if section := section_for(verdict):
                body += f"<p>Revisit section <b>{escape(section)}</b>.</p>"
            body += self.card(verdict) if mistake and rank < 10 else ""
        return body or "<p>No answer failed.</p>"
