"""No two students are merged, and none is split."""

from contextlib import ExitStack

import pytest
from support import STUDENT, WORKED
from support.classes import GOOD, edited, lay_out, old_lesson, zipped

from lifeteach_tools.classroom.marking.collecting import download
from lifeteach_tools.classroom.marking.collecting.layouts import collect

WHEN = "attempt_2026-03-01-09-30-00"
LAYOUTS = [
    ("plain", "ann.ipynb|Zoë b.c.ipynb|cy.pdf|ann.pdf|ann_proof.pdf|notes.txt", "ann|cy|Zoë b.c"),
    ("plain", "ann/x.ipynb|ann/deep/y.ipynb|bo/x.docx", "ann|bo"),
    ("plain", "in/02_ann.ipynb|in/02_bo.ipynb|readme.pdf", "02_ann|02_bo"),
    ("plain", "ann/02_the_neighbour_rule (1).ipynb", "ann"),
    ("plain", "class/ann.ipynb|class/bo.ipynb|__MACOSX/class/._ann.ipynb|.DS_Store", "ann|bo"),
    ("plain", "a/b/ann/x.ipynb|a/b/bo/x.ipynb|a/b/.ipynb_checkpoints/c.ipynb", "ann|bo"),
    ("plain", "class/ann.zip|class/bo.zip", "ann|bo"),
    ("plain", "ann.ipynb|ann/x.ipynb", "ann|ann.ipynb"),
    ("plain", "lab_6_2023_ann.ipynb|lab_6_2024_bo.ipynb", "lab_6_2023_ann|lab_6_2024_bo"),
    ("plain", "lab_6_23_a.ipynb|lab_7_24_b.ipynb|cy.ipynb", "cy|lab_6_23_a|lab_7_24_b"),
    ("plain", "cs_101_1_a.ipynb|cs_101_2_b.ipynb", "cs_101_1_a|cs_101_2_b"),
    ("plain", "l_6_1_a.ipynb|l_6_2_b.ipynb|hw_7_3_c.ipynb", "hw_7_3_c|l_6_1_a|l_6_2_b"),
    ("plain", "lab_06_1_a.ipynb|lab_06_2_b.pdf", "lab_06_1_a|lab_06_2_b"),
    ("canvas", "lee_12_345_x.ipynb|lee_12_346_x-1.ipynb|bo_7_8_x.ipynb", "bo=7|lee=12"),
    ("canvas", "a_1_5_x.ipynb|a_1_6_y.ipynb|b_2_7_x.ipynb|c_3_8_x.ipynb", "a=1|b=2|c=3"),
    ("plain", "ann_6_2026_x.ipynb|bo_6_2026_x.ipynb", "ann_6_2026_x|bo_6_2026_x"),
    (
        "moodle",
        "Ann Lee_12_assignsubmission_file_/x.ipynb|Ann Lee_12_assignsubmission_onlinetext_/t.html"
        "|Bo_3_assignsubmission_file_y.ipynb|Bo_4_assignsubmission_file/y.ipynb",
        "Ann Lee=12|Bo 3=3|Bo 4=4",
    ),
    ("moodle", "week/Participant_7_assignsubmission_file/x.ipynb", "Participant 7=7"),
    (
        "canvas",
        "leeann_120_345_one.ipynb|leeann_120_346_two-1.ipynb|bo_LATE_7_8_lab_6_2_x.ipynb"
        "|2023_55_66_x.ipynb|cy_9_text.html|cy_9_10_proof.pdf",
        "2023=55|bo=7|cy=9|leeann=120",
    ),
    (
        "canvas",
        "anon_11_1_x.ipynb|anon_11_2_x.pdf|LATE_anon_12_3_x.ipynb|anon_k3Fz9_4_x.ipynb",
        "anon 11=11|anon 12=12|anon k3Fz9=k3Fz9",
    ),
    (
        "blackboard",
        f"Lab_6_a_lee_{WHEN}_x.ipynb|Lab_6_a_lee_{WHEN}_p.pdf|Lab_6_a_lee_{WHEN}.txt"
        f"|Lab_6_b_lee_{WHEN}_x.ipynb|Lab_6_b_lee_{WHEN[:-1]}9_x.ipynb|Lab_6_cy_{WHEN}.txt",
        "a_lee=a_lee|b_lee=b_lee|cy=cy",
    ),
    (
        "github",
        "wk-6-submissions/wk-6-a-lee/x.ipynb|wk-6-submissions/wk-6-a-wu/x.ipynb",
        "a-lee=a-lee|a-wu=a-wu",
    ),
    ("github", "w-ann/x.ipynb|w-ann/pyproject.toml|w-bo/pyproject.toml", "ann=ann|bo=bo"),
]


def opened(source, layout=None):
    with ExitStack() as stack:
        return {handin.student: handin.open() for handin in collect(source, stack, layout).handins}


@pytest.mark.parametrize("layout, names, students", LAYOUTS)
@pytest.mark.parametrize("as_zip", [False, True])
def test_layouts(layout, names, students, as_zip, tmp_path):
    files = {n: zipped({"x.ipynb": GOOD}) if ".zip" in n else GOOD for n in names.split("|")}
    lay_out(tmp_path, {"all.zip": zipped(files)} if as_zip else files)
    with ExitStack() as stack:
        found = collect(tmp_path / "all.zip" if as_zip else tmp_path, stack)
    named = [f"{handin.student}={handin.id}".rstrip("=") for handin in found.handins]
    assert (found.layout, named) == (layout, students.split("|"))
    assert len({handin.key for handin in found.handins}) == len(named)


def test_the_layout_can_be_overridden(tmp_path):
    lay_out(tmp_path, dict.fromkeys(["ann_10_1_x.ipynb", "bo_11_2_x.ipynb"], GOOD))
    assert list(opened(tmp_path)) == ["ann", "bo"]
    assert list(opened(tmp_path, "plain")) == ["ann_10_1_x", "bo_11_2_x"]


@pytest.mark.parametrize("encoding", ["cp850", "utf-8"])
def test_names_in_a_zip_that_does_not_say_how_they_are_encoded(encoding, tmp_path):
    name = "Søren".encode(encoding)
    data = zipped({f"{'X' * len(name)}.ipynb": GOOD}).replace(b"X" * len(name), name)
    assert list(opened(lay_out(tmp_path, {"all.zip": data}) / "all.zip")) == ["Søren"]


def test_clones_hold_our_lessons_and_solutions_as_well_as_the_work(tmp_path):
    clone = {f"notebooks/{path.name}": path.read_bytes() for path in STUDENT}
    clone |= {f"notebooks/solutions/{path.name}": path.read_bytes() for path in WORKED}
    clone |= dict.fromkeys(["pyproject.toml", "README.md", "lifeteach/life.py", ".git/HEAD"], "")
    clone["notebooks/solutions/old.ipynb"] = edited(old_lesson("worked/02"), {"draw.rule": ["1"]})
    files = {f"w-{who}/{name}": data for who in ("a", "b", "c") for name, data in clone.items()}
    files |= {"w-a/my-lessons/02.ipynb": GOOD, "w-b/solutions/02.ipynb": GOOD, "w-b/proof.pdf": ""}
    found = opened(lay_out(tmp_path, files))
    assert {
        who: [b.name for b in books if not b.is_untouched] for who, (books, _) in found.items()
    } == {"a": ["my-lessons/02.ipynb"], "b": ["solutions/02.ipynb"], "c": []}
    assert found["a"][1] == [] and found["b"][1] == ["Also handed in, and not marked: proof.pdf."]
    assert "committed and pushed" in found["c"][1][0]


def test_what_is_wrong_with_a_hand_in_is_said(tmp_path):
    files = {"a/1.ipynb": GOOD, "a/2.ipynb": GOOD, "b.ipynb": GOOD[:-9], "c/x.zip": "", "d.pdf": ""}
    notes = {who: " ".join(notes) for who, (_, notes) in opened(lay_out(tmp_path, files)).items()}
    assert "2 notebooks are lesson 02" in notes["a"]
    assert "b.ipynb is corrupt" in notes["b"] and "x.zip is corrupt" in notes["c"]
    assert "No notebook" in notes["d"] and "d.pdf" in notes["d"]


def test_zip_limits(tmp_path, monkeypatch):
    lay_out(tmp_path, {"all.zip": zipped({"big.ipynb": " " * 5000, "small.ipynb": GOOD})})
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 1000)
    found = opened(tmp_path / "all.zip")
    assert "over the limit" in found["big"][1][0] and found["small"][1] == []
    monkeypatch.setattr(download, "MAX_ZIP_FILES", 1)
    with pytest.raises(ValueError, match="over the limit"):
        opened(tmp_path / "all.zip")
