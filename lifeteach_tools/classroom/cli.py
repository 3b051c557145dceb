"""The `lifeteach` command. A command's module is imported only when that command is run."""

import argparse
import io
import math
import signal
import sys
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

from lifeteach_tools.classroom import handout

OUR_LAB_OPTIONS = ("-h", "--help", "--lessons")
JUPYTER_FLAGS = ("--no-browser", "--allow-root", "--debug", "--collaborative", "-y")  # no value
WARNING = (
    "Marking runs students' code. On Linux, bubblewrap keeps it from your files and the network. "
    "Without that it is not a sandbox: the code has your permissions, so use a throwaway account. "
    "The solutions are public, so marks suit practice and not an exam. A zip may hold 50,000 files "
    "and 4 GiB unpacked, and a notebook or a sheet may be 50 MiB."
)


# argparse puts the name of each of these in its message, as in "invalid count value: '0'".
def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def lessons(text: str) -> list[handout.Lesson]:
    """Read a list such as `3,4` or `practical,5`."""
    parts = [part.strip().lower() for part in text.split(",")]
    return [part if part == handout.PRACTICAL else int(part) for part in parts]


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="lifeteach", description="A Jupyter course on in-place updates and loop invariants."
    )
    top.add_argument("--version", action="version", version=version("lifeteach"))
    commands = top.add_subparsers(dest="command", required=True)

    def command(
        name: str, summary: str, epilog: str | None = None, default_lessons: str = "all"
    ) -> argparse.ArgumentParser:
        subparser = commands.add_parser(
            name, help=summary, description=summary, epilog=epilog, allow_abbrev=False
        )
        subparser.add_argument(
            "--lessons",
            metavar="N,N",
            type=lessons,
            action="extend",
            default=[],
            help=f"such as 3,4 or practical (default: {default_lessons})",
        )
        return subparser

    lab = command("lab", "Copy the lessons and open JupyterLab.", "Other options go to JupyterLab.")
    add_folder(lab, handout.DEFAULT_FOLDER)

    copy = command("copy", "Put the lessons in a folder. Nothing is ever overwritten.")
    add_folder(copy, handout.DEFAULT_FOLDER)

    build = command(
        "build", "Run the worked lessons in DIR/solutions, and write the student edition in DIR."
    )
    add_folder(build, "notebooks")
    add_exercises(build)
    build.add_argument(
        "--check",
        action="store_true",
        help="run and write nothing; fail if the editions or the package have drifted apart",
    )
    build.add_argument(
        "--force",
        action="store_true",
        help="redraw every picture, and replace a student edition that has been edited",
    )

    export = command(
        "export", "Write the course as web pages and lab sheets that need no kernel or network."
    )
    export.add_argument(
        "folder", metavar="DIR", type=Path, help="where to write index.html and the rest"
    )
    export.add_argument(
        "--live",
        action="store_true",
        help="add DIR/live/, where the lessons run in the browser (needs npm and the extra `live`)",
    )

    grade = command(
        "grade", "Mark a folder or a zip of hand-ins.", WARNING, "those that anyone has worked on"
    )
    grade.add_argument("submissions", metavar="SUBMISSIONS", type=Path)
    grade.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        required=True,
        help="where to write marks.csv, report.html and students/",
    )
    add_exercises(grade)
    add_marking_options(grade)
    return top


def add_folder(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=default, help=f"default: {default}"
    )


def add_exercises(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--exercises", metavar="FILE.py", type=Path, help="the module of your own homework"
    )


def add_marking_options(grade: argparse.ArgumentParser) -> None:
    grade.add_argument(
        "--layout",
        choices=["moodle", "canvas", "blackboard", "github", "plain"],
        help="how the download is named (default: decided from the whole of it)",
    )
    grade.add_argument(
        "--gradebook",
        metavar="FILE",
        type=Path,
        help="your Moodle worksheet or Canvas export, to be filled in as gradebook.csv",
    )
    grade.add_argument(
        "--column", metavar="NAME", help="which column of it to fill, if there are several"
    )
    grade.add_argument(
        "--isolate",
        choices=["auto", "yes", "no"],
        default="auto",
        const="yes",
        nargs="?",
        help="require or refuse bubblewrap (default: auto, which uses it where it works)",
    )
    grade.add_argument(
        "--timeout",
        metavar="S",
        type=positive,
        default=15,
        help="seconds of work, or of sleep, before a statement or check is killed (default: 15)",
    )
    grade.add_argument(
        "--handin-timeout",
        metavar="S",
        type=positive,
        default=300,
        help="the same for one student's whole hand-in (default: 300)",
    )
    grade.add_argument(
        "--memory",
        metavar="MiB",
        type=count,
        default=2048,
        help="for each hand-in, where the system can limit it (default: 2048)",
    )
    grade.add_argument(
        "--jobs", metavar="N", type=count, help="hand-ins at once (default: one for each core)"
    )


def split_lab_options(words: list[str]) -> tuple[list[str], list[str]]:
    """Separate our words from JupyterLab's, so that the 9999 of `--port 9999` is not a folder."""
    ours: list[str] = []
    theirs: list[str] = []
    for before, word in pairwise(["", *words]):
        if word.startswith("-"):
            is_ours = word.split("=")[0] in OUR_LAB_OPTIONS
        elif before.startswith("-") and "=" not in before and before not in JUPYTER_FLAGS:
            is_ours = before in OUR_LAB_OPTIONS  # a value goes with its option
        else:
            is_ours = True
        (ours if is_ours else theirs).append(word)
    return ours, theirs


def run_command(words: list[str]) -> None:
    lab_options: list[str] = []
    if words[:1] == ["lab"]:
        words, lab_options = split_lab_options(words)
    options = vars(parser().parse_args(words))
    match options.pop("command"):
        case "copy" | "lab" as command:
            folder = options["folder"]
            handout.copy(folder, options["lessons"])
            if folder == Path(handout.DEFAULT_FOLDER):
                handout.point_to_other_folders(folder)
            if command == "lab":
                handout.lab(folder, lab_options, options["lessons"])
        case "build":
            from lifeteach_tools.classroom.build import build

            build(**options)
        case "export":
            from lifeteach_tools.classroom.export.export import export

            export(**options)
        case "grade":
            from lifeteach_tools.classroom.marking.grade import GradeOptions, grade

            signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up as for Ctrl+C
            grade(GradeOptions(**options))


def main(argv: list[str] | None = None) -> int:
    """Run a command, and return its exit status. Bad input gets a sentence, not a traceback."""
    for stream in (sys.stdout, sys.stderr):  # a name may hold letters that the console lacks
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        run_command(sys.argv[1:] if argv is None else argv)
    except (ValueError, OSError) as error:
        print(f"lifeteach: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nlifeteach: interrupted. No file is half written.", file=sys.stderr)
        return 130
    return 0
