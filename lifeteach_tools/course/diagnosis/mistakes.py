"""What a student is told of each mistake that diagnosis.py can name, by the section to read."""

EXPLANATIONS = {
    "2.1 The rule": {
        "wrong-rule": """The count is right, but the cell's fate does not follow from it as the rule
            says. Go through the cases for a live cell and for a dead cell separately.""",
        "wrong-cell": """The count is right, but it is put with the state or the place of some other
            cell. Look at your indexes there, and at whether a loop has changed them.""",
    },
    "2.2 The window and the edges": {
        "out-of-bounds": """An index went past the end. The last index is one less than the length,
            so look at what yours becomes at the very edge.""",
        "wraps-around": """Your board wraps round: cells on one edge count cells on the opposite
            edge as neighbours. In this exercise everything beyond an edge is dead.""",
        "skips-edge": """Cells along an edge are not being counted as neighbours. The first and last
            rows and columns are there too, so look for a bound or a starting value that leaves one
            out.""",
        "window-too-small": """Your window is smaller than 3 x 3, so the neighbours on one side are
            never counted. Remember that a range or a slice stops just before its second number.""",
        "counts-centre": """A live cell is being counted as its own neighbour. The cell in the
            middle of the window has to be left out, or taken away afterwards.""",
        "misses-neighbours": """Some cells that should be counted make no difference to your result.
            Look for a test that leaves out too much, or a loop that ends too soon.""",
        "counts-twice": """Some cell goes into your count more than once. Look for two indexes, or
            two variables, that should stand for different cells and end up on the same one.""",
        "counts-far-cells": """Your count takes in cells from outside the window. Work out by hand
            which rows and columns your indexes reach, for the marked cell.""",
        "counts-dead-cells": """Neighbours that are dead go into your count. Look at your test of
            whether each is alive: which way round it is, and which cell it reads.""",
        "stops-counting": """Whether a neighbour is counted depends on the others. Look for an
            `elif`, `break` or `return` that ends the count, or a sum that does not add.""",
        "count-offset": """You count the right neighbours, but something else gets into the total.
            Look at what it starts from, and at what you add or take away afterwards.""",
    },
    "2.3 Index -1": {
        "negative-index": """Index -1 wrapped round to the bottom row or the last column. Python
            counts a negative index from the end and raises no error, so it takes more than a test
            of the upper bounds."""
    },
    "2.4 Slices and sums": {
        "empty-slice": """In the top row or the left column, a slice of your window is empty. A
            slice that starts at -1 starts at the far end, which is already past where it stops.""",
        "bool-addition": """Adding one NumPy boolean to another means "or", so the total never
            passes True, and subtracting one from another is an error. Your arithmetic has to be
            done on integers.""",
    },
    "2.5 Boards that catch faults": {
        "rows-columns-swapped": """Rows and columns are mixed up: the height is used for the width,
            or `[j][i]` for `[i][j]`. A square board can hide this, so try one that is wider than it
            is tall."""
    },
    "3.1 Two boards": {
        "never-writes": """Nothing that you work out is written to the result. Look for `==` where
            you mean `=`, or an assignment to a copy or a loop variable in place of a cell.""",
        "stops-early": """Only some of the cells get a result. Look for a `return` or `break` inside
            a loop, a line with the wrong indentation, or a loop that does not start again.""",
        "skips-border": """Cells along an edge of the board are not worked out at all. They have
            fewer neighbours than the others, but they are treated in the same way.""",
        "stale-cells": """Some cells end up with whatever was there before. A cell that should be
            dead has to be written, just as one that should be alive does.""",
    },
    "3.3 Overwriting as you go": {
        "mixed-generations": """Your code reads cells that it has already overwritten, so later
            counts mix the new generation with the old. Every count has to use the values from
            before the step began."""
    },
    "4.1 What do we still need?": {
        "marker-values": """You mark cells with numbers other than 0 and 1, but a boolean array
            turns each of those into True. The marks are lost, and if they were kept they would be a
            second board in disguise."""
    },
    "4.3 One row and three sums": {
        "saved-too-late": """Your saved row ends up holding new values, not old ones. The next row
            then counts the wrong generation, so look at what has happened to a cell by the time you
            save it.""",
        "sum-not-reset": """A count or a sum is carried on from earlier cells, when it should start
            again. Look at where it is set to 0: that has to happen inside the loop, each time.""",
    },
}
