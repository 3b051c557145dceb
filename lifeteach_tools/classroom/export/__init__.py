"""`lifeteach export`: the course as a website. Start at export.py.

export.py   writes the site, and decides which files it may replace
pages.py    the lessons and the index as HTML
sheets.py   what goes on a lab sheet or an exam paper
live.py     the lessons running in the browser, which `--live` adds
browser/    all that live.py adds to JupyterLite, and the pins of its wheels
"""
