"""Operating a widget without a browser, by sending it the events that canvas.js would send."""


def send(widget, **event):
    widget.canvas._handle_custom_msg(event, [])


def press(widget, *keys):
    for key in keys:
        send(widget, kind="key", key=key, shift=False)


def drag(widget, *cells):
    """Put the mouse down on the first cell, and move it through the rest."""
    area = widget.scene.click_areas[0]
    for number, (i, j) in enumerate(cells):
        x = area.x + (j + 0.5) * area.size
        y = area.y + (i + 0.5) * area.size
        send(widget, kind="drag" if number else "click", x=x, y=y)


def click(widget, label):
    rows = [getattr(row, "children", ()) for row in widget.box.children]
    (button,) = [control for row in rows for control in row if control.description == label]
    button.click()
