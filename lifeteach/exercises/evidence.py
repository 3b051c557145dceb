"""What the test for an added mistake, and the judge of an added exercise, are given."""

from lifeteach_tools.checker.evidence import Evidence
from lifeteach_tools.checker.trial import Fault, Trial

__all__ = ["Evidence", "Fault", "Trial"]
