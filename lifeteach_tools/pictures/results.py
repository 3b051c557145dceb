"""Verdicts and proofs as cards of HTML, for the notebook and for the marker's pages.

A message has two kinds of markup, both as in Markdown: `backticks` round code, and four spaces
before each line of a block of code. Everything else is escaped, since it may be a student's text.
"""

import base64
import re
from collections.abc import Sequence
from html import escape
from itertools import groupby
from textwrap import dedent

from lifeteach_tools.pictures.grids import side_by_side
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.style import GREEN, ORANGE, RED


class Rich:
    """A result that is text at a prompt, and a card with a picture or a table in Jupyter."""

    status: str
    message: str
    panels: list[Panel]
    table: Sequence[tuple[str, str, str]] = ()  # a proof's obligations: name, meaning, status
    printed: str = ""  # what a function printed when it failed
    example: str = ""  # a line of Python that repeats a failure

    @property
    def heading(self) -> str:
        return self.status

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return verdict_html(self, drawn(self.panels))


def verdict_html(result: Rich, picture: str) -> str:
    """Lay out a verdict or a proof, round a picture that has been `drawn` already."""
    sign, colour = badge(result.status)
    body = f"<p><b>{sign} {escape(result.heading)}</b></p>"
    body += prose(result.message) + picture + table(result.table)
    if result.printed:
        body += f"<p>It printed:</p>{block(result.printed)}"
    if result.example:
        body += f"<p>To see it yourself, run:</p>{block(result.example)}"
    style = f"border-left: 5px solid {colour}; padding: 2px 0 2px 12px; max-width: 820px"
    # The classes keep JupyterLab from typesetting a student's dollar signs as mathematics.
    return f"<div class='tex2jax_ignore mathjax_ignore' style='{style}'>{body}</div>"


def badge(status: str) -> tuple[str, str]:
    """Return the sign and the colour for the status of a verdict, a proof or an obligation."""
    if status in ("passed", "proved", "holds"):
        return "✓", GREEN
    if status in ("failed", "refuted", "fails"):
        return "✗", RED
    return "○", ORANGE


def prose(text: str) -> str:
    """Turn a message into HTML. Each line is a paragraph, unless it is indented as code."""
    html = ""
    for is_code, lines in groupby(text.splitlines(), lambda line: line.startswith("    ")):
        if is_code:
            html += block(dedent("\n".join(lines)))
        else:
            html += "".join(f"<p>{with_code(line)}</p>" for line in lines)
    return html


def with_code(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def block(text: str) -> str:
    return f"<pre style='white-space: pre-wrap; margin: 0.3em 1.2em 0.8em'>{escape(text)}</pre>"


def drawn(panels: Sequence[Panel]) -> str:
    """Draw the panels side by side, as an image that needs no file of its own."""
    if not panels:
        return ""
    # Loading the painter is slow, and most checks and proofs need no picture.
    from lifeteach_tools.pictures.picture import Picture

    picture = Picture.of(side_by_side(panels, tallest=300))
    address = f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"
    return f'<p><img width="{picture.width}" alt="{escape(repr(picture))}" src="{address}"></p>'


def table(obligations: Sequence[tuple[str, str, str]]) -> str:
    left = "style='text-align: left'"
    rows = "".join(
        f"<tr><td {left}>{badge(status)[0]}&nbsp;{status}</td><th {left}>{escape(name)}</th>"
        f"<td {left}>{with_code(meaning)}</td></tr>"
        for name, meaning, status in obligations
    )
    return f"<table style='margin-left: 0'>{rows}</table>" if rows else ""
