"""Working a stepper as a user would, and reading what it shows."""


def press(stepper, label):
    """Press a button, and return the stepper."""
    next(b for b in stepper.box.children[0].children if b.description == label).click()
    assert stepper.problem.value == ""
    return stepper


def go_to(stepper, moment):
    stepper.slider.value = moment
    assert stepper.problem.value == ""
    return stepper


def moment_of(stepper):
    return stepper.view.moments[stepper.slider.value]


def texts(scene):
    return [shape["text"] for shape in scene.shapes if shape["kind"] == "text"]


def variables(stepper):
    """Return each variable that is drawn, in order, and whether it is drawn as stale."""
    drawn = texts(stepper.scene)
    found = stepper.view.variables.at(stepper.slider.value)
    assert all(any(text.endswith(str(each)) for text in drawn) for each in found.values())
    return {name: (each.value, each.is_stale) for name, each in found.items()}


def answers(stepper):
    """Return, for each clause that is drawn: True if it holds, False if not, None if unasked."""
    signs = {"✓ holds": True, "✗ broken": False, "–": None}
    shapes = [shape for shape in stepper.scene.shapes if shape.get("bold")]
    return [signs[shape["text"]] for shape in shapes if shape["text"] in signs]
