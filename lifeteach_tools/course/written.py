"""Help with the written exercises, which an instructor marks.

Their model answers are only in the worked notebooks. Lesson 09 is an exam, so what is said here of
its questions gives no part of an answer.
"""

from collections.abc import Sequence
from typing import NamedTuple


class WrittenHelp(NamedTuple):
    hints: Sequence[str]
    checklist: Sequence[str]  # what a full answer does


WRITTEN_EXERCISES = {
    "5C": WrittenHelp(
        hints=[
            "Untick just one clause at a time. Which row of the table of obligations says `fails`?",
            "Look at the “Before” state. Which cell or variable holds something that it could "
            "never hold in a real run?",
            "Go through the written proof, and find each sentence that relies on the clause that "
            "you dropped. One clause is needed only at the very end.",
        ],
        checklist=[
            "It names the obligation that fails without clause 1, and the one without clause 4. "
            "They are different: one clause is the goal, and the other supports the cell step.",
            "It says what is impossible in each “Before” state. That is exactly what the missing "
            "clause would have ruled out.",
            "It quotes, for each clause, the sentence of the proof that gave it as a reason.",
        ],
    ),
    "8E": WrittenHelp(
        hints=[
            "Begin with your answer to 8D, in English: one clause for each region. Say which "
            "region entry `k` is in.",
            "In the step, the loop reads two entries. Which clause tells you that each is old? "
            "Then show that both clauses hold again for the next value of `k`, which is `k - 1`.",
            "Now imagine going forwards. Which region is entry `k - 1` in when it is read?",
        ],
        checklist=[
            "It has a clause for the done region and one for the untouched region, and puts entry "
            "`k` in the untouched one.",
            "It shows the start, where the done region is empty, and the exit, where `k` is 0.",
            "It gives the clause that makes entries `k` and `k - 1` old when the step reads them.",
            "It shows that both clauses hold for `k - 1` after the turn.",
            "It says which of those two entries has already been overwritten, going forwards.",
        ],
    ),
    "9C": WrittenHelp(
        hints=[
            "Draw your board half done, with your saved row and every variable that you carry "
            "from one turn to the next. Each of them needs a clause.",
            "List the six neighbours. Beside each, write where your code reads it, and which "
            "clause says that the value there is old.",
        ],
        checklist=[
            "It has a clause for each region of the board, and for everything that you save.",
            "It shows that the clauses hold at the start, and at the start of every row.",
            "It gives a reason for each of the six neighbours, at the edges too.",
            "It shows that every clause holds again after a turn.",
            "It gets from one row to the next, and from the exit to the result.",
        ],
    ),
    "9E": WrittenHelp(
        hints=[
            "Divide the number of cells by the size of a word. What does the remainder tell you?",
            "Draw the last word with its bits numbered, and put its leftmost cell in first. A mask "
            "has a 1 wherever a bit is to be kept.",
        ],
        checklist=[
            "It gives the number of words.",
            "It says which bits of the last word hold no cell, in this machine's order.",
            "It gives the mask, in any notation.",
        ],
    ),
    "9F": WrittenHelp(
        hints=[
            "For each value that a turn reads, ask which clause of the invariant speaks of it, and "
            "what that clause says.",
            "A faulty proof does not settle whether the function works. Try short rows by hand, "
            "and compare each result with what it should be.",
        ],
        checklist=[
            "It names the false claim, with a row and a `k` that show it.",
            "It names the claim that does not follow, and gives the clause that mends it.",
            "It says whether the function is correct, and backs that with a row or an argument.",
        ],
    ),
}
