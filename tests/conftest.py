import signal

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with interrupts ignored, and our tests of them would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def own_exercises():
    """Let a test add exercises and mistakes, which are gone again after it."""
    from lifeteach_tools.checker import registry
    from lifeteach_tools.classroom.homework.homework import DRAFTS

    lists = [registry.EXERCISES, registry.MISTAKES, registry.UNNAMED, registry.DIAGNOSES, DRAFTS]
    before = [entries.copy() for entries in lists]
    yield
    for entries, kept in zip(lists, before, strict=True):
        entries.clear()
        (entries.update if isinstance(entries, dict) else entries.extend)(kept)
