"""The lessons, sheets and index as web pages that need no kernel, script or network.

Each page is one file, with its style and pictures inside it.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import nbformat
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from pygments.formatters import HtmlFormatter

from lifeteach_tools.classroom import handout
from lifeteach_tools.classroom.export import live as live_site
from lifeteach_tools.classroom.export.sheets import is_answer, is_exam, sheet
from lifeteach_tools.classroom.prose import as_html
from lifeteach_tools.classroom.stored import UNWRITTEN
from lifeteach_tools.course.figures.draw import course_map

HERE = Path(__file__).parent
WIDGET_CALL = re.compile(r"\b(explore\.\w+|lt\.live|lt\.stepper)\(")
QUESTION = re.compile(r"\*\*The question\.\*\* (.*)")
LINK = re.compile(r'<a href="(?P<address>[^"#]*)[^>]*>(?P<text>.*?)</a>', re.S)
IMAGE = re.compile(
    r"""(?:<p>)?(?P<tag><img [^>]*?alt=(["'])(?P<alt>.*?)\2[^>]*>)(?:</p>)?""", flags=re.S
)
TITLE = "In-place updates and loop invariants"
INTRODUCTION = f"""# {TITLE}

A short course for first-year programmers, taught through Conway's Game of Life. How do you
advance a board of a million cells without making a second one? And how do you *prove* that you got
it right?

These pages are for reading. Open a guess to see what comes of it. In the notebooks, the pictures
also move, and your answers to the exercises are checked.
"""
ABOUT_LIVE = """**Run it in your browser** opens a notebook with nothing to install. The first start
can take a minute or two. Your work is kept only in that browser, and clearing the browser's data
loses it, so keep a copy with **File > Download**.
"""
RUN_IT = "Run it in your browser"


@dataclass
class Page:
    name: str  # its path from the top of the site
    title: str
    kind: str  # its CSS class: "index", "lesson", "sheet" or "paper"
    cells: list[NotebookNode]
    links: dict[str, str]  # the navigation bar: each link's text, and its address


def site_pages(lessons: list[Path], live: bool) -> dict[str, str]:
    """Return the HTML of each page, by its name. With `live`, each links to its notebook."""
    pages: list[Page] = []
    practical = []
    course = []
    for lesson in lessons:
        page, *printable = lesson_pages(lesson, live)
        pages += [page, *printable]
        if handout.lesson_of(lesson) == handout.PRACTICAL:
            practical = [new_markdown_cell(f"## In two hours\n\n{index_entry(page)}")]
        else:
            course.append(index_entry(page))
    index = [new_markdown_cell(INTRODUCTION + (f"\n{ABOUT_LIVE}" if live else "")), *practical]
    if course:
        index += [new_markdown_cell("## The lessons"), map_cell()]
        index.append(new_markdown_cell("\n\n".join(course)))
    pages.append(Page("index.html", TITLE, "index", index, {}))

    exporter = HTMLExporter(
        template_name="basic",
        template_file="export.html.j2",
        extra_template_paths=[str(HERE)],
        filters={
            "prose": lambda text: as_html(text, trusted=True),
            "has_widget": WIDGET_CALL.search,
        },
    )
    style = (HERE / "export.css").read_text(encoding="utf-8")
    style += "\n".join(HtmlFormatter().get_token_style_defs(".highlight"))
    rendered = {}
    for page in pages:
        notebook = new_notebook(cells=page.cells, metadata={"language_info": {"name": "python"}})
        text, _ = exporter.from_notebook_node(notebook, {"page": page, "style": style})
        top = "../" if "/" in page.name else ""
        rendered[page.name] = with_captions(with_links(text, lessons, top))
    return rendered


def lesson_pages(lesson: Path, live: bool) -> Iterator[Page]:
    """Yield the lesson's page, and then its sheet or exam paper if it has exercises."""
    cells = for_reading(nbformat.read(lesson, 4).cells)
    name = f"{lesson.stem}.html"
    title = cells[0].source.splitlines()[0].lstrip("# ")
    links = {"All lessons": "index.html"}
    if live:
        links[RUN_IT] = live_site.address(lesson)
    links_from_sheet = {text: f"../{to}" for text, to in {**links, "The lesson": name}.items()}

    worked = nbformat.read(lesson.parent / "solutions" / lesson.name, 4)
    printed = sheet(cells, worked.cells)
    label = "Exam papers" if is_exam(cells) else "Lab sheet"
    if printed:
        links[label] = f"sheets/{name}"
    yield Page(name, title, "lesson", cells, links)
    if printed:
        heading = f"{label}: {title}"
        kind = "paper" if is_exam(cells) else "sheet"
        printed.insert(0, new_markdown_cell(f"# {heading}"))
        yield Page(links[label], heading, kind, printed, links_from_sheet)


def index_entry(page: Page) -> str:
    """Return a lesson's item in the index: its title, its other forms and its question."""
    links = [f"**[{page.title}]({page.name})**"]
    links += [f"[{text}]({to})" for text, to in page.links.items() if to != "index.html"]
    question = QUESTION.search(page.cells[0].source)
    return f"- {' · '.join(links)}<br>{question[1] if question else ''}"


def for_reading(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Drop what means something only in JupyterLab."""
    for before, cell in pairwise(cells):
        cell.source = cell.source.replace(UNWRITTEN, "*Write this in your notebook, or on paper.*")
        if cell.cell_type == "code":
            # A folded cell starts with an empty output: see build.py.
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
            if is_answer(before) and cell.source.startswith("lt.check("):
                cell.outputs = []  # it could only say "not attempted"
    return cells


def map_cell() -> NotebookNode:
    data, metadata = course_map()._repr_mimebundle_()
    output = new_output("display_data", data, metadata=metadata)
    cell: NotebookNode = new_code_cell(outputs=[output])
    return cell


def with_links(page: str, lessons: list[Path], top: str) -> str:
    """Point each link to a notebook at its page. One that leads to no page becomes plain words."""
    pages = {lesson.name: f"{top}{lesson.stem}.html" for lesson in lessons}

    def relink(link: re.Match[str]) -> str:
        if link["address"] in pages:
            return f'<a href="{pages[link["address"]]}">{link["text"]}</a>'
        is_web_page = re.match(r"https?:|.*\.html\b", link["address"])
        return link[0] if is_web_page else link["text"]

    return LINK.sub(relink, page)


def with_captions(page: str) -> str:
    """Put under each picture the first line of its description. The rest spells out its cells."""

    def figure(image: re.Match[str]) -> str:
        first_line, _, _ = html.unescape(image["alt"]).partition("\n")
        caption = re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(first_line))
        return f"<figure>{image['tag']}<figcaption>{caption}</figcaption></figure>"

    return IMAGE.sub(figure, page)
