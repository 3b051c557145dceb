"""Running a function that somebody else wrote, and looking at what it does.

Open `limits.py` first: every call of a student's code goes through it.

| To | Open |
|---|---|
| Call a function that may hang, print or exit | `limits.py`, and `watchdog.py` behind it |
| Find its source, its helpers and its loops | `source.py`, `loops.py` |
| Stop at each loop head | `heads.py` |
| Record a whole run | `trace.py`, with `outline.py` and `watched.py` |
| Copy, compare or describe a value | `values.py`, `compare.py`, `describe.py` |
| Make a failing input smaller | `shrink.py`, `preconditions.py` |
"""
