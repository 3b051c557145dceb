"""Turning a download into one hand-in for each student. No student's code is run here.

Open layouts.py first: it lists the files (download.py) and decides whose they are. handin.py then
picks out one student's notebooks, and notebooks.py reads each of them.
"""
