"""Model-written answers, each held to its verdict.

In answers/NAME.txt, a line "## LABEL" starts an answer, and what comes before the first is run
before each. A label is `passed`, a mistake, `unnamed`, or alternatives joined by |.
"""

import re

import pytest
from released import record
from support import DATA, define, sample

import lifeteach as lt
from lifeteach_tools.course.exercises import EXERCISES, MISTAKES


def answers():
    for path in sorted((DATA / "answers").glob("*.txt")):
        preamble, *parts = re.split(r"^## +(\S+).*\n", path.read_text(encoding="utf-8"), flags=re.M)
        for k, (label, source) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            # In a file for a whole lesson, the exercise is the last function defined.
            name = (
                path.stem if path.stem in EXERCISES else re.findall(r"^def (\w+)", source, re.M)[-1]
            )
            yield pytest.param(
                name, preamble + source, label.split("|"), id=f"{path.stem}-{k}-{label}"
            )


ANSWERS = list(answers())


@pytest.mark.parametrize("name, source, labels", sample(ANSWERS, 5))
def test_answer(name, source, labels):
    verdict = lt.check(define(source, name), name)
    assert ("passed" if verdict else verdict.mistake or "unnamed") in labels, verdict
    record.compare("answers", record.answer_key(name, source), record.of_verdict(verdict))


def test_every_mistake_has_several_answers():
    labels = [label for answer in ANSWERS for label in answer.values[2]]
    assert {mistake.name for mistake in MISTAKES if labels.count(mistake.name) < 2} == set()
