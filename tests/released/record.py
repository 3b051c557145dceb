"""Comparing a result with the one that was recorded at a release. README.md gives the format."""

import hashlib
import json
from functools import cache
from pathlib import Path

RECORDS = Path(__file__).with_name("records")


@cache
def lines(part):
    """Return the lines of one part of the record, by their keys."""
    text = (RECORDS / f"{part}.jsonl").read_text(encoding="utf-8")
    return {line["key"]: line for line in map(json.loads, text.splitlines())}


def compare(part, key, found):
    """Fail unless a result is the recorded one. An input that is newer than the record passes."""
    line = lines(part).get(key)
    if line is None:
        return
    expected = line["was"] | line.get("now", {})
    assert found == expected, (
        f"{key!r} gives {json.dumps(found)}, but records/{part}.jsonl has {json.dumps(expected)}. "
        "If the change is meant, list it as tests/released/README.md says."
    )


def answer_key(exercise, source):
    """Name an answer by its text, so that it may be moved, and others added around it."""
    return f"{exercise} {hashlib.sha1(source.strip().encode()).hexdigest()[:8]}"


def of_verdict(verdict):
    return {"status": verdict.status, "mistake": verdict.mistake}


def of_proof(proof):
    return {"status": proof.status, "cause": proof.cause, "obligation": proof.obligation}


def of_marks(row):
    """Keep from a row of marks.csv the marks that were earned, and whether it has a note."""
    columns = [name for name in row if name not in ("student", "total", "note")]
    earned = {name: float(row[name]) for name in columns if float(row[name] or 0)}
    return {"total": float(row["total"]), "earned": earned, "flagged": bool(row["note"])}
