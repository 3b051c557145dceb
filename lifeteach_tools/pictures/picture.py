"""A scene or a chart as a PNG, with a description in words."""

import base64
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Self

from lifeteach_tools.pictures.scene import SHARPNESS, Scene

# The browser's Python has no matplotlib. Both painters offer `scene_png`, `lines_png`, `bars_png`.
if sys.platform == "emscripten":
    from lifeteach_tools.pictures import painter_browser as painter
else:
    from lifeteach_tools.pictures import painter_matplotlib as painter

__all__ = ["Picture", "painter"]


class Picture:
    """Something to look at. `png` holds the image, and its repr says the same in text."""

    def __init__(self, paint: Callable[[], bytes], description: str, detail: str = "") -> None:
        self._paint = paint  # called only if the image is wanted, since painting is slow
        self.description = description
        self.detail = detail

    @classmethod
    def of(cls, scene: Scene) -> Self:
        return cls(lambda: painter.scene_png(scene), scene.description, scene.detail)

    @cached_property
    def png(self) -> bytes:
        return self._paint()

    @property
    def width(self) -> int:
        """The width in CSS pixels. Every PNG gives its own width in bytes 16 to 19."""
        return int.from_bytes(self.png[16:20]) // SHARPNESS

    def __repr__(self) -> str:
        # nbval never compares images, so this text is what tells it that a picture has changed.
        return f"{self.description}\n{self.detail}".strip()

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, object]]:
        data = {"image/png": base64.b64encode(self.png).decode(), "text/plain": repr(self)}
        return data, {"image/png": {"width": self.width, "alt": self.description}}
