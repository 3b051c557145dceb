"""`lifeteach grade`: from a download of hand-ins to marks, feedback and a class report.

Open grade.py first, which calls the rest in this order:

    syllabus.py    which exercises and written questions are being marked
    collecting/    whose files are whose, and what is in each notebook
    executing/     running one notebook in a process of its own, and judging its answers
    written.py     finding what a student wrote under each question
    marks.py       one student's marks, from all of their notebooks
    reporting/     totals, sheets and pages, and putting them in the output folder

docs/maintainers/marker.md follows one hand-in all the way through.
"""
