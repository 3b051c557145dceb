"""What a notebook holds on disk: pictures in place of widgets, and which edition it is."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
VARYING = Path(__file__).with_name("varying.cfg")
# The first line of a cell for a written answer. It gives the label and the marks.
WRITTEN = re.compile(r"\*\*Your answer to (\w+)\*\* \((\d+) marks?\)")
UNWRITTEN = "*Double-click here, and replace this line with your answer.*"


def without_widgets(notebook: Any) -> None:
    """Drop each widget view that has a picture beside it.

    A stored view outlives its kernel, and JupyterLab then shows "model not found" for it.
    """
    others = False
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "image/png" in data:
                data.pop(WIDGET_VIEW, None)
            others |= WIDGET_VIEW in data
    if not others:  # a student's own widgets may need their saved state
        notebook.get("metadata", {}).pop("widgets", None)


def pre_save_hook(model: Any, **_: Any) -> None:
    """Called by the Jupyter server that `lifeteach lab` starts, whenever a file is saved."""
    if model.get("type") == "notebook" and model.get("content"):
        without_widgets(model["content"])


def fingerprint(notebook: Any) -> str:
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def edition(path: Path) -> str | None:
    """Return the fingerprint that a lesson had when it was built, if the file still says."""
    try:
        return str(json.loads(path.read_bytes())["metadata"]["lifeteach"]["edition"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def steady(text: str) -> str:
    """Blank out what differs from run to run, just as nbval is told to."""
    rules = VARYING.read_text(encoding="utf-8")
    for regex, replacement in re.findall(r"^regex: (.*)\nreplace: (.*)$", rules, re.MULTILINE):
        text = re.sub(regex, replacement, text)
    return text
