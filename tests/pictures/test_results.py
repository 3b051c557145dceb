"""Verdicts and proofs as cards of HTML."""

from bs4 import BeautifulSoup
from support import define

import lifeteach as lt
from lifeteach_tools.pictures.results import prose


def elements(html, *tags):
    return [(found.name, found.text) for found in BeautifulSoup(html, "html.parser")(tags)]


def test_a_message_s_markup_decides_what_is_code_whatever_its_words():
    message = "Look at `a < b`:\n    if a < b:\n        a = `b`\nAt line 3, in f: no code"
    assert elements(prose(message), "p", "code", "pre") == [
        ("p", "Look at a < b:"),
        ("code", "a < b"),
        ("pre", "if a < b:\n    a = `b`"),
        ("p", "At line 3, in f: no code"),
    ]


def test_a_student_s_text_stays_text_in_a_card():
    line = "raise ValueError('<i>raised</i>')"
    source = f"def lives(alive, n):\n    print('<i>printed</i>')\n    {line}"
    card = lt.check(define(source, "lives"))._repr_html_()
    assert elements(card, "i") == []
    blocks = [text.strip() for _, text in elements(card, "pre")]
    assert "<i>printed</i>" in blocks
