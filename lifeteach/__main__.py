"""`python -m lifeteach` is the same as `lifeteach`."""

from lifeteach_tools.classroom.cli import main

raise SystemExit(main())
