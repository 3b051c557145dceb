"""Running a student's notebook, and judging the answers in it.

Open supervise.py first. It runs in the marker's own process, and starts a *worker* process for
each notebook, by way of sandbox.py. protocol.py holds what the two processes say to each other.

The rest runs in the worker. worker.py is its entry point, and session.py runs the notebook. For
that, cells.py compiles the cells, kernel.py stands in for Jupyter, and magics.py starts IPython if
a cell needs it.
"""
