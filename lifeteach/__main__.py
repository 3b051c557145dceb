"""`python -m lifeteach` is the same as `lifeteach`."""

from lifeteach.cli import main

raise SystemExit(main())
