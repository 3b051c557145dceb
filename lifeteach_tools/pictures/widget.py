"""What every widget shares: controls, a canvas, a caption, and a picture for when it is off."""

import html
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import anywidget
import ipywidgets
import numpy as np
import traitlets

from lifeteach import guards
from lifeteach.board import AnyBoard, Board, Cell
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.scene import PAPER, Scene

ARROWS = {"ArrowLeft": (0, -1), "ArrowRight": (0, 1), "ArrowUp": (-1, 0), "ArrowDown": (1, 0)}
PRESS = ("Enter", " ")
Control = TypeVar("Control", bound=ipywidgets.Widget)


def small_copy(board: AnyBoard, most: int = 24) -> Board:
    if max(guards.require_board(board)) > most:
        raise ValueError(f"This widget takes a board of up to {most} x {most}.")
    return np.array(board)


def menu(label: str, options: Any, **more: Any) -> ipywidgets.Dropdown:
    layout = {"width": "max-content"}
    return ipywidgets.Dropdown(description=label, options=options, layout=layout, **more)


class Canvas(anywidget.AnyWidget):
    # Read as text: given a path, anywidget would watch the file for changes.
    _esm = "".join(
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("shapes.js", "canvas.js")
    )
    _css = Path(__file__).with_name("canvas.css").read_text(encoding="utf-8")
    scene = traitlets.Dict().tag(sync=True)


class Explorer:
    """A subclass makes its controls, calls `lay_out`, and says how to `draw` its state."""

    help = "Click a cell to switch it, or move with the arrow keys and press Enter."  # on screen
    keys: Sequence[str] = (*ARROWS, *PRESS)  # what the canvas takes; JupyterLab keeps the rest
    shape: Cell = (1, 1)  # where the cursor may go
    cursor: Cell = (0, 0)
    pause: int | None = None  # milliseconds between calls of `tick`, while playing
    pen: Cell | None = None  # the cell that a drag has just come from
    _busy, _frames, _dragging = True, 0, False

    def draw(self) -> Scene:
        raise NotImplementedError

    def moved(self) -> None:
        """The cursor is on another cell."""

    def pressed(self, dragging: bool) -> None:
        """The cursor's cell was clicked or dragged over, or Enter or Space was pressed."""

    def tick(self) -> None:
        """It is time for the next frame."""

    def key(self, key: str, shift: bool) -> None:
        if key in ARROWS:
            (i, j), (down, across), far = self.cursor, ARROWS[key], 10 if shift else 1
            self.cursor = (
                min(max(i + down * far, 0), self.shape[0] - 1),
                min(max(j + across * far, 0), self.shape[1] - 1),
            )
            self.moved()
        elif key in PRESS:
            self.pressed(dragging=False)

    def button(self, label: str, action: Callable[[], Any], tip: str = "") -> ipywidgets.Button:
        button = ipywidgets.Button(description=label, tooltip=tip or label)
        button.on_click(lambda _: self.act(action))
        return button

    def control(self, control: Control, action: Callable[[], Any] = lambda: None) -> Control:
        """Redraw, after `action`, whenever the control's value changes."""
        control.observe(lambda _: self.act(action), "value")
        control.style.description_width = "initial"
        return control

    def lay_out(
        self, *rows: list[ipywidgets.Widget], below: Sequence[ipywidgets.Widget] = ()
    ) -> None:
        """Put rows of controls over the canvas, and perhaps one under it."""
        self.canvas = Canvas()
        self.canvas.on_msg(
            lambda _, event, __: self.act(lambda: self._handle(event), event["kind"] != "tick")
        )
        self.problem = ipywidgets.HTML().add_class("lifeteach-problem")
        # A message goes last: above the canvas, it would move the cells from under the mouse.
        under = [ipywidgets.HBox(below), self.problem]
        self.box = ipywidgets.VBox([*map(ipywidgets.HBox, rows), self.canvas, *under])
        self.box.add_class("lifeteach")
        self._redraw()
        self._busy = False

    def act(self, action: Callable[[], Any], by_user: bool = True) -> None:
        """Do something and redraw. Jupyter shows a callback's error nowhere, so show it here."""
        if self._busy:  # a control was set by our own code, which will redraw
            return
        self._busy = True
        try:
            if by_user:
                self.problem.value = ""
            for part in (action, self._redraw):
                try:
                    part()
                except Exception as error:
                    self.alert(str(error) or repr(error))
        finally:
            self._busy = False

    def alert(self, text: str) -> None:
        """Show a message until the user next does something."""
        self.problem.value = f"<span role='alert'>{html.escape(text)}</span>"

    def _handle(self, event: dict[str, Any]) -> None:
        if event["kind"] == "tick":
            self.tick()
        elif event["kind"] == "key":
            self.key(event["key"], event["shift"])
        else:
            self._point(self.scene.cell_at(event["x"], event["y"]), event["kind"])

    def _point(self, cell: Cell | None, kind: str) -> None:
        """Follow the mouse. A drag begins at the first cell that it touches."""
        if kind == "click":
            self._dragging = False
        if cell:
            self.cursor = cell
            self.moved()
            self.pressed(self._dragging)
            self._dragging = True
        self.pen = cell

    def _redraw(self) -> None:
        self.scene = scene = self.draw()
        self._frames += 1
        self.canvas.scene = {
            "frame": self._frames,  # so that an unchanged drawing is still sent, and play goes on
            "width": round(scene.width),
            "height": round(scene.height),
            "paper": PAPER,
            "shapes": scene.shapes,
            "description": scene.description,
            "help": f"{self.help} Escape leaves.",
            "keys": list(self.keys),
            "pause": self.pause,
        }

    def __repr__(self) -> str:
        return repr(Picture.of(self.scene))

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Offer the live widget, and the same drawing as a picture for wherever it cannot run."""
        data, metadata = Picture.of(self.scene)._repr_mimebundle_()
        return {**self.box._repr_mimebundle_(), **data}, metadata
