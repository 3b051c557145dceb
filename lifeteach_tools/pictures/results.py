"""Verdicts and proofs as HTML, for the notebook and for the marker's pages."""

import base64
import re
from collections.abc import Sequence
from html import escape
from typing import Any

from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.style import GREEN, ORANGE, RED

GOOD, BAD = ("passed", "proved", "holds"), ("failed", "refuted", "fails")


def sign(status: str) -> str:
    return "✓" if status in GOOD else "✗" if status in BAD else "○"


def prose(text: str) -> str:
    """Turn lines into paragraphs, `backticks` into code, and a quoted line of code into a block."""
    parts = []
    for line in text.splitlines():
        if place := re.fullmatch(r"((?:At|Called from) line \d+, in [^:]+): (.*)", line):
            parts.append(f"<p>{escape(place[1])}:</p>{block(place[2])}")
        else:
            parts.append(f"<p>{with_code(line)}</p>")
    return "".join(parts)


def with_code(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def block(text: str) -> str:
    return f"<pre style='white-space: pre-wrap; margin: 0.3em 1.2em 0.8em'>{escape(text)}</pre>"


def image(picture: Picture) -> str:
    data = base64.b64encode(picture.png).decode()
    attributes = f'width="{picture.width}" alt="{escape(repr(picture))}"'
    return f'<p><img {attributes} src="data:image/png;base64,{data}"></p>'


def drawn(panels: Sequence[Panel]) -> str:
    return image(Picture.of(side_by_side(panels, tallest=300))) if panels else ""


def card(status: str, heading: str, body: str) -> str:
    colour = GREEN if status in GOOD else RED if status in BAD else ORANGE
    style = f"border-left: 5px solid {colour}; padding: 2px 0 2px 12px; max-width: 820px"
    # The class keeps JupyterLab from typesetting a student's dollar signs as mathematics.
    title = f"<p><b>{sign(status)} {escape(heading)}</b></p>"
    return f"<div class='tex2jax_ignore mathjax_ignore' style='{style}'>{title}{body}</div>"


def table(rows: Sequence[tuple[str, str, str]]) -> str:
    left = "style='text-align: left'"
    body = "".join(
        f"<tr><td {left}>{sign(status)}&nbsp;{status}</td><th {left}>{escape(name)}</th>"
        f"<td {left}>{with_code(words)}</td></tr>"
        for name, words, status in rows
    )
    return f"<table style='margin-left: 0'>{body}</table>" if body else ""


def verdict_html(result: Any, picture: str) -> str:
    """Lay out a verdict or a proof, round a picture that has been drawn already."""
    body = prose(result.message) + picture + table(getattr(result, "table", ()))
    for field, lead in (("printed", "It printed:"), ("example", "To see it yourself, run:")):
        if text := getattr(result, field, ""):
            body += f"<p>{lead}</p>{block(text)}"
    return card(result.status, result.heading, body)


def as_html(result: Any) -> str:
    return verdict_html(result, drawn(result.panels))
