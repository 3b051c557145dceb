"""What a saved notebook holds: pictures in place of widgets, verdicts, and which edition it is.

The browser's Python imports this file and has no nbformat, so that is needed only for its types.
"""

from __future__ import annotations

import hashlib
import json
import re
from html.parser import HTMLParser
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nbformat import NotebookNode

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
VARYING = Path(__file__).with_name("varying.cfg")
# The first line of a cell for a written answer. It gives the label and the marks.
WRITTEN = re.compile(r"\*\*Your answer to (\w+)\*\* \((\d+) marks?\)")
UNWRITTEN = "*Double-click here, and replace this line with your answer.*"


def without_widgets(notebook: NotebookNode) -> None:
    """Drop each widget view that has a picture beside it.

    A stored view outlives its kernel, and JupyterLab then shows "model not found" for it.
    """
    has_other_widgets = False
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data:
                data.pop(WIDGET_VIEW, None)
            has_other_widgets |= WIDGET_VIEW in data
    if not has_other_widgets:  # a student's own widgets may need their saved state
        notebook.get("metadata", {}).pop("widgets", None)


def pre_save_hook(model: NotebookNode, **_: object) -> None:
    """Called by the Jupyter server that `lifeteach lab` starts, whenever a file is saved."""
    if model.get("type") == "notebook" and model.get("content"):
        without_widgets(model["content"])


class StoredVerdicts(HTMLParser):
    """The verdicts in a cell's output, read from the `data-` attributes of their HTML."""

    def __init__(self, cell: NotebookNode) -> None:
        super().__init__()
        self.statuses: dict[str, str | None] = {}  # by the name of the exercise
        self.has_html = False
        for output in cell.get("outputs", []):
            if lines := output.get("data", {}).get("text/html"):
                self.feed("".join(lines))
                self.has_html = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if exercise := attributes.get("data-exercise"):
            self.statuses[exercise] = attributes.get("data-status")


def fingerprint(notebook: NotebookNode) -> str:
    """Digest the text of the cells, and nothing that running them changes."""
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def edition(path: Path) -> str | None:
    """Return the fingerprint that a lesson had when it was built, if the file still says."""
    try:
        return str(json.loads(path.read_bytes())["metadata"]["lifeteach"]["edition"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def steady(text: str) -> str:
    """Blank out what differs from run to run, such as timings, just as nbval is told to."""
    rules = VARYING.read_text(encoding="utf-8")
    for regex, replacement in re.findall(r"^regex: (.*)\nreplace: (.*)$", rules, re.MULTILINE):
        text = re.sub(regex, replacement, text)
    return text
