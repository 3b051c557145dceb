"""Pictures and widgets, of any list or table. Open scene.py first.

A `Panel` (panel.py) is a grid and its marks, as plain data. grids.py draws panels into a `Scene`
(scene.py), which is a list of shapes, using the marks in style.py. One scene can then be painted in
two ways: as a still picture by picture.py and a painter, or live by widget.py and canvas.js.

results.py shows verdicts and proofs as cards, arrays.py draws the stepper's arrays, regions.py
draws the diagram of an invariant, and charts.py plots measurements.
"""
