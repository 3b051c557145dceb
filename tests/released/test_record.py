"""The record is well formed, and no input that it speaks of has gone missing."""

import re

import pytest
from support import DATA
from support.first_loops import LOOPS

from released import record


def sections(path):
    """Return each "## heading" in a file of inputs, with its text after the file's preamble."""
    preamble, *parts = re.split(r"^## +(.*)\n", path.read_text(encoding="utf-8"), flags=re.M)
    return [(name, preamble + text) for name, text in zip(parts[::2], parts[1::2], strict=True)]


@pytest.mark.parametrize("part", sorted(path.stem for path in record.RECORDS.iterdir()))
def test_every_difference_has_its_reason(part):
    for line in record.lines(part).values():
        assert ("now" in line) == bool(line.get("why")), line
        assert set(line.get("now", {})) <= set(line["was"]), line


def test_every_recorded_answer_is_still_among_the_inputs():
    texts = [text for path in DATA.glob("answers/*.txt") for _, text in sections(path)]
    present = {record.answer_key("", text).strip() for text in texts}
    assert [key for key in record.lines("answers") if key.split()[1] not in present] == []


def test_every_recorded_style_and_loop_is_still_among_the_inputs():
    present = {"styles": dict(sections(DATA / "styles/one_row.txt")), "loops": LOOPS}
    for part, inputs in present.items():
        assert [key for key in record.lines(part) if key.rpartition(": ")[0] not in inputs] == []
