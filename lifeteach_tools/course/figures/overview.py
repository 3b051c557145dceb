"""The map of the course."""

from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.scene import FAINT, PAPER, Scene

THE_COURSE = [
    ("01  Allocating the board", "Where do a million cells live?"),
    ("02  The neighbour rule", "What happens at the edges?"),
    ("03  The mixed-generation bug", "Why not overwrite as you go?"),
    ("04  One saved row", "How little need we keep?"),
    ("05  Proving the invariant", "How can we be sure?"),
    ("06  Bit indexing", "Can a cell take one bit?"),
]
PRACTICAL = [("The practical", "The same ideas, in two hours")]
GOING_FURTHER = [
    ("07  A word at a time", "How fast can it go?"),
    ("08  Find your own invariant", "Why does my loop work?"),
    ("09  The exam", "Can I do it on paper?"),
]
# Each part's heading and lessons, the top left corner of its first box, and its colour.
PARTS = [
    ("The course", THE_COURSE, 46, 44, style.PALE_BLUE),
    ("Short of time?", PRACTICAL, 386, 44, style.PALE_ORANGE),
    ("Going further", GOING_FURTHER, 386, 224, style.PALE_GREY),
]
ROW = 60  # from the top of one lesson's box to the top of the next


def course_map() -> Picture:
    """Draw the lessons, and which builds on which."""
    scene = Scene(
        "A map of the lessons. 01 to 06 are the course: 01 to 05 follow in order, and 06 needs "
        "only 01. Lessons 07 to 09 go further: 07 needs 04 and 06, 08 needs 05, and the exam, 09, "
        "needs 06 and 08. The practical covers the course's main ideas in two hours, and needs no "
        "other lesson."
    )
    for heading, lessons, x, top, colour in PARTS:
        scene.box(x - 32, top - 32, 306, ROW * len(lessons) + 26, stroke=None, fill=colour)
        scene.text(x, top - 16, heading, 14, bold=True)
        for row, (name, question) in enumerate(lessons):
            y = top + ROW * row
            scene.box(x, y, 260, 44, stroke=FAINT, fill=PAPER)
            scene.text(x + 12, y + 14, name, bold=True)
            scene.text(x + 12, y + 31, question, 12, FAINT)
            scene.detail += f"{name}: {question}\n"

    for y in (88, 148, 208, 268):  # from 01 down to 05
        scene.arrow((176, y), (176, y + 15))
    for y in (246, 306, 366):  # from 04, 05 and 06 across to 07, 08 and 09
        scene.arrow((306, y), (385, y))
    scene.path([(46, 66), (26, 66), (26, 366)], weight=1.3)  # from 01 round to 06
    scene.arrow((26, 366), (45, 366))
    scene.arrow((306, 354), (385, 258))  # from 06 to 07
    scene.arrow((516, 328), (516, 343))  # from 08 to 09
    scene.text(14, 412, "An arrow means “is needed for”.", 12, FAINT)
    return Picture.of(scene)
