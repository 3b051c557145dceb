"""`lifeteach export`: the course as web pages and lab sheets, with no kernel, script or network.

Each page is one file, with its style and pictures inside it.
"""

import hashlib
import html
import os
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from pygments.formatters import HtmlFormatter

from lifeteach.files import write_atomically
from lifeteach_tools.classroom import handout
from lifeteach_tools.classroom.export.export_sheets import is_answer, is_exam, sheet
from lifeteach_tools.classroom.prose import as_html
from lifeteach_tools.classroom.stored import UNWRITTEN
from lifeteach_tools.course.figures.draw import course_map

HERE = Path(__file__).parent
WIDGET = re.compile(r"\b(explore\.\w+|lt\.live|lt\.stepper)\(")
INTRODUCTION = """# In-place updates and loop invariants

A short course for first-year programmers, taught through Conway's Game of Life. How do you
advance a board of a million cells without making a second one? And how do you *prove* that you got
it right?

These pages are for reading. Open a guess to see what comes of it. In the lifeteach notebooks, the
pictures also move, and your answers to the exercises are checked.
"""


def export(folder: Path, lessons: Sequence[handout.Lesson] = ()) -> None:
    """Write the site for these lessons, or for all. It replaces only an earlier export."""
    chosen = handout.lessons(lessons)
    for place in (folder, folder / "sheets"):
        if os.path.lexists(place) and not place.is_dir():
            raise ValueError(f"{place} is a file. Name another folder for the site.")
    pages = {folder / name: signed(text) for name, text in site(chosen).items()}
    if theirs := [str(path) for path in pages if os.path.lexists(path) and not is_ours(path)]:
        raise ValueError(
            f"Nothing was written, because this would replace {', '.join(theirs)}, which lifeteach "
            "did not write or which has been edited since. Move it, or name another folder."
        )
    for path, data in pages.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    # A lesson that is being held back, perhaps for its answers, must not stay on from last time.
    for lesson in handout.lessons():
        for path in (place / f"{lesson.stem}.html" for place in (folder, folder / "sheets")):
            if path not in pages and is_ours(path):
                path.unlink()
                print(f"Removed {path}, from an earlier export.")
    print(f"Wrote {len(pages)} pages. Open {(folder / 'index.html').resolve()}")


def signed(page: str) -> bytes:
    """End a page with a digest of itself, by which a later export knows that it is unedited."""
    digest = hashlib.sha256(page.encode()).hexdigest()[:16]
    return f"{page}<!-- lifeteach export {digest} -->\n".encode()


def is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    text = path.read_text(encoding="utf-8", errors="replace")  # which undoes git's CRLF, too
    return text.encode() == signed(text.rpartition("<!-- lifeteach export")[0])


def site(lessons: list[Path]) -> dict[str, str]:
    """Return each page, by its name."""
    exporter = HTMLExporter(
        template_name="basic",
        template_file="export.html.j2",
        extra_template_paths=[str(HERE)],
        filters={"prose": lambda text: as_html(text, trusted=True), "has_widget": WIDGET.search},
    )
    style = (HERE / "export.css").read_text(encoding="utf-8")
    style += "\n".join(HtmlFormatter().get_token_style_defs(".highlight"))
    stems, pages, contents = [lesson.stem for lesson in lessons], {}, []

    def add(name: str, title: str, kind: str, cells: list[Any], links: dict[str, str]) -> None:
        notebook = new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})
        about = {"title": title, "kind": kind, "links": links, "style": style}
        text, _ = exporter.from_notebook_node(notebook, {"page": about})
        pages[name] = with_captions(with_links(text, stems, "../" if "/" in name else ""))

    for lesson in lessons:
        cells, name = for_reading(nbformat.read(lesson, 4).cells), f"{lesson.stem}.html"
        title = cells[0].source.partition("\n")[0].lstrip("# ")
        entry, links = f"**[{title}]({name})**", {"All lessons": "index.html"}
        if printed := sheet(cells):
            label, kind = ("Exam papers", "paper") if is_exam(cells) else ("Lab sheet", "sheet")
            heading = f"{label}: {title}"
            back = {"All lessons": "../index.html", "The lesson": f"../{name}"}
            add(
                f"sheets/{name}", heading, kind, [new_markdown_cell(f"# {heading}"), *printed], back
            )
            links[label] = f"sheets/{name}"
            entry += f" · [{label}](sheets/{name})"
        add(name, title, "lesson", cells, links)
        question = re.search(r"\*\*The question\.\*\* (.*)", cells[0].source)
        contents.append(f"- {entry}<br>{question[1] if question else ''}")
    parts = [new_markdown_cell(INTRODUCTION), map_cell(), new_markdown_cell("\n\n".join(contents))]
    add("index.html", "In-place updates and loop invariants", "index", parts, {})
    return pages


def for_reading(cells: list[Any]) -> list[Any]:
    """Drop what means something only in JupyterLab."""
    for before, cell in pairwise(cells):
        cell.source = cell.source.replace(UNWRITTEN, "*Write this in your notebook, or on paper.*")
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
            if is_answer(before) and cell.source.startswith("lt.check("):
                cell.outputs = []  # "not attempted"
    return cells


def map_cell() -> Any:
    data, metadata = course_map()._repr_mimebundle_()
    return new_code_cell(outputs=[new_output("display_data", data, metadata=metadata)])


def with_links(page: str, stems: list[str], root: str) -> str:
    """Point each link to a notebook at its page. One that leads to no page becomes plain words."""

    def link(found: re.Match[str]) -> str:
        stem = found[1].removesuffix(".ipynb")
        if stem in stems:
            return f'<a href="{root}{stem}.html">{found[2]}</a>'
        return found[0] if re.match(r"https?:|.*\.html$", found[1]) else found[2]

    return re.sub(r'<a href="([^"#]*)[^>]*>(.*?)</a>', link, page, flags=re.S)


def with_captions(page: str) -> str:
    """Put under each picture the first line of its description. The rest spells out its cells."""

    def figure(found: re.Match[str]) -> str:
        caption = html.escape(html.unescape(found[3]).partition("\n")[0])
        caption = re.sub("`([^`]+)`", r"<code>\1</code>", caption)
        return f"<figure>{found[1]}<figcaption>{caption}</figcaption></figure>"

    return re.sub(
        r"""(?:<p>)?(<img [^>]*?alt=(["'])(.*?)\2[^>]*>)(?:</p>)?""", figure, page, flags=re.S
    )
