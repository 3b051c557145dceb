"""Our sheets after a trip through a real spreadsheet, set up as in Germany."""

import os
import subprocess

import pytest
from support import program
from support.classes import enter_marks, grade, lay_out, old_lesson
from support.classes import without_workers as without_workers

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="only CI installs LibreOffice")

# LibreOffice's own numbers for the options of its CSV filter.
COMMA, SEMICOLON, QUOTE = b',;"'
UTF_8 = 76
WINDOWS_1252 = 1
ENGLISH = 2057
WORKSHEET = """Identifier,Full name,Grade,Maximum Grade
Participant 7,Zoë Müller,,10.5
Participant 8,"Ng, José",,10.5
"""


def resave(paths, scratch):
    """Open CSV files, save them as .ods, and save those as CSV again in a German LibreOffice."""

    def convert(form, files, *options):
        command = [program("soffice"), f"-env:UserInstallation={(scratch / 'profile').as_uri()}"]
        command += ["--headless", *options, "--convert-to", form, "--outdir", scratch, *files]
        environment = os.environ | {"LC_ALL": "de_DE.UTF-8", "LANG": "de_DE.UTF-8"}
        subprocess.run(command, env=environment, check=True, capture_output=True, timeout=300)

    convert("ods", paths, f"--infilter=CSV:{COMMA},{QUOTE},{UTF_8},1,,{ENGLISH}")
    books = [scratch / f"{path.stem}.ods" for path in paths]
    convert(f"csv:Text - txt - csv (StarCalc):{SEMICOLON},{QUOTE},{WINDOWS_1252}", books)
    for path in paths:
        path.write_bytes((scratch / path.name).read_bytes())


def test_marks_and_comments_survive_a_spreadsheet(tmp_path, in_process):
    lesson = old_lesson("student/09", "1.1.0").replace(b"*Double-click here", b"Mine. *Double")
    folders = ["Zoë Müller_7", "Ng, José_8", "=1+1_9"]
    files = {f"{folder}_assignsubmission_file/09.ipynb": lesson for folder in folders}
    written = grade(tmp_path, files).out / "written-marks.csv"
    enter_marks(written, "9C", {"Zoë Müller": ("7.5", "Très bien; schön"), "Ng, José": ("2", "")})
    worksheet = lay_out(tmp_path, {"worksheet.csv": WORKSHEET}) / "worksheet.csv"

    resave([written, worksheet], tmp_path / "office")
    saved = written.read_text(encoding="cp1252")
    assert ";7,5;" in saved and "=1+1" in saved  # a decimal comma, and no formula worked out
    result = grade(tmp_path, {}, "--gradebook", worksheet)
    assert [result.rows[name]["total"] for name in ("Zoë Müller", "Ng, José")] == ["7.5", "2"]
    assert "Très bien; schön" in result.page("students/Zoë_Müller.html").text
    assert "has changed" not in result.text("marks.csv")
    assert "Zoë Müller;7,5;10,5" in (result.out / "gradebook.csv").read_text(encoding="cp1252")
