"""The `lifeteach` command, and all that an instructor does with it. Start at cli.py.

handout.py     `copy` and `lab`: finds the lessons, and gives a student their own
connection.py  what `lab` adds to a Jupyter server
progress.py    `lt.progress()`
build.py       `build`: runs a worked notebook, and writes both its editions
editions.py    the text of those editions, and whether it agrees with the package
stored.py      what a saved notebook holds; varying.cfg lists what may differ between two runs
prose.py       Markdown as HTML
export/        `export`: the website
homework/      an instructor's own exercises
marking/       `grade`
"""
