"""Every name that was promised can still be imported, and takes the parameters that it took."""

import inspect

import pytest
from support import ROOT

from released import names, record


def test_every_name_in_the_api_page_can_be_imported():
    found = names.documented((ROOT / "docs/api.md").read_text(encoding="utf-8"))
    assert len(found) >= 73  # as many as 1.1.0 had, so the page is still being understood
    for module, name in found:
        names.load(module, name)


@pytest.mark.parametrize("key", record.lines("names"))
def test_a_released_name_is_where_it_was(key):
    # These include each function's old `__module__`, from which a stored handout imports it.
    value = names.load(*key.split(":"))
    if released := record.lines("names")[key]["was"]["parameters"]:
        present = [name for name in inspect.signature(value).parameters if name in released]
        assert present == released
