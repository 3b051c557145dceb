"""Everything that the marker writes, and the sheets that it reads from the instructor.

Open results.py first: it adds up each student's total. pages.py fills in templates/, gradebook.py
fills in a learning system's sheet, and written_marks.py reads the marks given to written answers.
sheets.py reads and writes CSV for them all, and outbox.py puts the finished files in place.
"""
