"""What a student is told of each mistake that diagnosis.py can name, by the section to reread."""

EXPLANATIONS = {
    "2.1 The rule": {
        "wrong-rule": """Your count is correct, but the cell's fate does not follow from it as the
            rule says. Go through the cases for a live cell, and then for a dead one.""",
        "wrong-cell": """Your count is correct, but you use it with the state or the place of some
            other cell. Look at your indices there, and at whether a loop has changed them.""",
    },
    "2.2 The window and the edges": {
        "out-of-bounds": """An index went past the end. The last index is one less than the length,
            so work out what yours becomes at the very edge.""",
        "wraps-around": """Your board wraps round: cells on one edge count cells on the opposite
            edge as neighbours. In this exercise, everything beyond an edge is dead.""",
        "skips-edge": """Cells along an edge are not being counted as neighbours. Look for a bound
            or a starting value that leaves out the first or the last row or column.""",
        "window-too-small": """Your window is smaller than 3 x 3, so the neighbours on one side are
            never counted. Remember that a range or a slice stops just before its second number.""",
        "counts-centre": """A live cell is being counted as its own neighbour. Leave out the cell in
            the middle of the window, or take it away afterwards.""",
        "misses-neighbours": """Some cells that should be counted make no difference to your result.
            Look for a test that leaves out too much, or a loop that ends too soon.""",
        "counts-twice": """A cell goes into your count more than once. Look for two indices, or two
            variables, that should stand for different cells but end up on the same one.""",
        "counts-far-cells": """Your count takes in cells from outside the window. Work out by hand
            which rows and columns your indices reach for the marked cell.""",
        "counts-dead-cells": """Dead neighbours go into your count. Look at your test of whether a
            neighbour is alive: which way round is it, and which cell does it read?""",
        "stops-counting": """Whether you count a neighbour depends on the other neighbours. Look for
            an `elif`, `break` or `return` that ends the count early, or `=` in place of `+=`.""",
        "count-offset": """You count the correct neighbours, but something else gets into the total.
            Look at what the total starts from, and at what you add or take away afterwards.""",
    },
    "2.3 Index -1": {
        "negative-index": """Index -1 wrapped round to the bottom row or the last column. Python
            counts a negative index from the end and raises no error, so test that an index is at
            least 0 before you use it."""
    },
    "2.4 Slices and sums": {
        "empty-slice": """In the top row or the left column, your window is an empty slice. A slice
            that starts at -1 starts at the far end, which is already past where it stops.""",
        "bool-addition": """Adding two NumPy booleans means "or", so the total never gets past True,
            and subtracting one from another is an error. Turn the cells into integers before you
            do arithmetic with them.""",
    },
    "2.5 Boards that catch faults": {
        "rows-columns-swapped": """Rows and columns are mixed up: you use the height for the width,
            or `[j][i]` for `[i][j]`. A square board can hide this, so try one that is wider than it
            is tall."""
    },
    "3.1 Two boards": {
        "never-writes": """Nothing that you work out is written to the result. Look for `==` where
            you mean `=`, or an assignment to a copy or a loop variable in place of a cell.""",
        "stops-early": """Only some of the cells get a result. Look for a `return` or `break` inside
            a loop, a line with the wrong indentation, or a loop that does not start again.""",
        "skips-border": """Cells along an edge of the board are not worked out at all. They have
            fewer neighbours than the others, but the same rule applies to them.""",
        "stale-cells": """Some cells keep whatever was there before. A cell that should be dead has
            to be written, just like one that should be alive.""",
    },
    "3.3 Overwriting as you go": {
        "mixed-generations": """Your code reads cells that it has already overwritten, so later
            counts mix the new generation with the old. Every count has to use the values from
            before the step began."""
    },
    "4.1 What do we still need?": {
        "marker-values": """You mark cells with numbers other than 0 and 1, but a boolean array
            turns each of those into True, so the marks are lost. Even if it kept them, they would
            need as much room as a second board."""
    },
    "4.3 One row and three sums": {
        "saved-too-late": """Your saved row ends up holding new values, so the next row counts the
            wrong generation. Look at what has already happened to a cell by the time that you
            save it.""",
        "sum-not-reset": """A count or a sum is carried on from earlier cells, when it should start
            again. Find the line that sets it to 0, and see that it runs each time it is needed.""",
    },
}
