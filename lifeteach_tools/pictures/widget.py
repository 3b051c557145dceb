"""What every widget shares: controls, a canvas, a caption, and a picture for when it cannot run.

All of a widget's state is in Python. canvas.js sends each click, key and tick here, the widget
changes its state, and the whole scene is drawn again and sent back.
"""

import html
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict, TypeVar

import anywidget
import ipywidgets
import traitlets

from lifeteach_tools.pictures.panel import Cell
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.scene import FAINT, MARGIN, NARROWEST, PAPER, Scene

ARROWS = {"ArrowLeft": (0, -1), "ArrowRight": (0, 1), "ArrowUp": (-1, 0), "ArrowDown": (1, 0)}
PRESS = ("Enter", " ")
Action = Callable[[], object]
Control = TypeVar("Control", bound=ipywidgets.Widget)


class CanvasEvent(TypedDict):
    """A message from canvas.js. A key has `key` and `shift`; a click or a drag has `x` and `y`."""

    kind: Literal["tick", "key", "click", "drag"]
    key: str
    shift: bool
    x: float
    y: float


def menu(label: str, options: Sequence[str]) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(description=label, options=options, layout={"width": "max-content"})


class Canvas(anywidget.AnyWidget):
    # Read as text: given a path, anywidget would watch the file for changes.
    _esm = "".join(
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("shapes.js", "canvas.js")
    )
    _css = Path(__file__).with_name("canvas.css").read_text(encoding="utf-8")
    scene = traitlets.Dict().tag(sync=True)


class Explorer:
    """A widget. A subclass makes its controls, calls `lay_out`, and says how to `draw` its state.

    It overrides `moved`, `pressed`, `tick` or `key` to hear what the user does on the canvas.
    """

    help = "Click a cell to switch it, or move with the arrow keys and press Enter."  # on screen
    keys: Sequence[str] = (*ARROWS, *PRESS)  # those that are sent to `key`
    shape: Cell = (1, 1)  # where the cursor may go
    cursor: Cell = (0, 0)
    pause: int | None = None  # milliseconds between calls of `tick`, while playing
    dragged_from: Cell | None = None  # the last cell of a drag, unless it was outside the grid
    _dragging = False
    _busy = True  # while this is so, it is our own code that is setting the controls
    _frames = 0

    def draw(self) -> Scene:
        raise NotImplementedError

    def moved(self) -> None:
        """The cursor is on another cell."""

    def pressed(self, dragging: bool) -> None:
        """The cursor's cell was clicked or dragged over, or Enter or Space was pressed."""

    def tick(self) -> None:
        """It is time for the next frame."""

    def key(self, key: str, shift: bool) -> None:
        """One of `keys` was pressed. An arrow moves the cursor, by ten cells with Shift."""
        if key in ARROWS:
            distance = 10 if shift else 1
            i, j = (
                min(max(index + way * distance, 0), length - 1)
                for index, way, length in zip(self.cursor, ARROWS[key], self.shape, strict=True)
            )
            self.cursor = (i, j)
            self.moved()
        elif key in PRESS:
            self.pressed(dragging=False)

    def button(self, label: str, action: Action, tip: str = "") -> ipywidgets.Button:
        """Make a button that does `action`, and then redraws."""
        button = ipywidgets.Button(description=label, tooltip=tip or label)
        button.on_click(lambda _: self.act(action))
        return button

    def control(self, control: Control, action: Action = lambda: None) -> Control:
        """Redraw, after `action`, whenever the control's value changes."""
        control.observe(lambda _: self.act(action), "value")
        control.style.description_width = "initial"
        return control

    def lay_out(
        self, *rows: list[ipywidgets.Widget], below: Sequence[ipywidgets.Widget] = ()
    ) -> None:
        """Put rows of controls over the canvas, and perhaps one under it."""
        self.canvas = Canvas()
        self.canvas.on_msg(self._receive)
        self.problem = ipywidgets.HTML().add_class("lifeteach-problem")  # canvas.css places it
        last_row = ipywidgets.HBox(below).add_class("lifeteach-below")
        parts = [*map(ipywidgets.HBox, rows), self.problem, self.canvas, last_row]
        self.box = ipywidgets.VBox(parts).add_class("lifeteach")
        self.redraw()
        self._busy = False

    def act(self, action: Action, by_user: bool = True) -> None:
        """Do something and redraw. Jupyter shows a callback's error nowhere, so show it here."""
        if self._busy:
            return
        self._busy = True
        try:
            if by_user:
                self.problem.value = ""
            for step in (action, self.redraw):
                try:
                    step()
                except Exception as error:
                    self.alert(str(error) or repr(error))
        finally:
            self._busy = False

    def alert(self, text: str) -> None:
        """Show a message until the user next does something."""
        self.problem.value = f"<span role='alert'>{html.escape(text)}</span>"

    def redraw(self) -> None:
        """Draw the state, and send canvas.js everything that it needs to show it."""
        self.scene = scene = self.draw()
        self._frames += 1
        self.canvas.scene = {
            "frame": self._frames,  # so that an unchanged drawing is still sent, and play goes on
            "width": round(scene.width),
            "height": round(scene.height),
            "paper": PAPER,
            "shapes": scene.shapes,
            "description": scene.description,
            "detail": scene.detail,
            "help": f"{self.help} Escape leaves.",
            "keys": list(self.keys),
            "pause": self.pause,
        }

    def _receive(self, _canvas: Canvas, event: CanvasEvent, _buffers: object) -> None:
        if event["kind"] == "tick":
            self.act(self.tick, by_user=False)
        elif event["kind"] == "key":
            self.act(lambda: self.key(event["key"], event["shift"]))
        else:
            self.act(lambda: self._follow_mouse(event))

    def _follow_mouse(self, event: CanvasEvent) -> None:
        """A drag may start outside the grid, and then the first cell that it touches is clicked."""
        if event["kind"] == "click":
            self._dragging = False
        cell = self.scene.cell_at(event["x"], event["y"])
        if cell:
            self.cursor = cell
            self.moved()
            self.pressed(self._dragging)
            self._dragging = True
        self.dragged_from = cell

    def __repr__(self) -> str:
        return repr(Picture.of(self.scene))

    def _repr_mimebundle_(self, **_: object) -> tuple[Mapping[str, object], object]:
        """Offer the live widget, and the same drawing as a picture for wherever it cannot run."""
        if ipywidgets.__version__.startswith("7."):  # as in Colab
            return self._captioned_picture()._repr_mimebundle_()
        data, metadata = Picture.of(self.scene)._repr_mimebundle_()
        return self.box._repr_mimebundle_() | data, metadata

    def _captioned_picture(self) -> Picture:
        scene = self.draw()
        width = max(scene.width, NARROWEST)
        y = scene.paragraph(MARGIN, scene.height + 6, scene.description.replace("`", ""), width)
        note = "This is only a picture. The widget that you can operate needs ipywidgets 8."
        scene.paragraph(MARGIN, y, note, width, 12, FAINT)
        return Picture.of(scene)
