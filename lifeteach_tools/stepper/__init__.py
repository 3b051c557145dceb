"""The stepper: a real run of any function, shown one line at a time. It knows nothing of Life.

A *moment* is the state just before one line runs, and is known by its place in the trace. A `View`
draws any moment, and the `Stepper` widget moves between them. Start at loop_view.py.

    loop_view.py    the view of any function: its arrays, its variables and each loop's clauses
    view.py         what every view shares: the source, the caption, and where the buttons stop
    variables.py    the plain variables at each moment, and which are left over from earlier turns
    checks.py       asking a clause at one moment, and showing the answer
    widget.py       the slider, the buttons and the keys

`lt.stepper` itself is in course/figures/stepper.py, because a step of Life has a view of its own.
"""
