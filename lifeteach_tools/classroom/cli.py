"""The `lifeteach` command."""

import argparse
import io
import signal
import sys
from importlib.metadata import version
from pathlib import Path

from lifeteach_tools.classroom import handout

LAB_FLAGS = ("--no-browser", "--allow-root", "--debug", "--collaborative", "-y")  # take no value
WARNING = (
    "Marking runs students' code. On Linux, bubblewrap keeps it from your files and the network. "
    "Without that it is not a sandbox: the code has your permissions, so use a throwaway account. "
    "The solutions are public, so marks suit practice and not an exam. A zip may hold 50,000 files "
    "and 4 GiB unpacked, and a notebook may be 50 MiB."
)


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    return int(positive(str(int(text))))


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

    def command(name: str, text: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=text, description=text, epilog=epilog, allow_abbrev=False
        )

    lab = command("lab", "Copy the lessons and open JupyterLab.", "Other options go to JupyterLab.")
    copy = command("copy", "Put the lessons in a folder. Nothing is ever overwritten.")
    build = command(
        "build", "Run the worked lessons in DIR/solutions, and write the student edition in DIR."
    )
    for each, name in (
        (lab, handout.DEFAULT_FOLDER),
        (copy, handout.DEFAULT_FOLDER),
        (build, "notebooks"),
    ):
        each.add_argument(
            "folder", metavar="DIR", type=Path, nargs="?", default=name, help=f"default: {name}"
        )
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

    grade = command("grade", "Mark a folder or a zip of hand-ins.", WARNING)
    grade.add_argument("submissions", metavar="SUBMISSIONS", type=Path)
    grade.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        required=True,
        help="where to write marks.csv, report.html and students/",
    )
    for each in (build, grade):
        each.add_argument(
            "--exercises", metavar="FILE.py", type=Path, help="the module of your own homework"
        )
    for each in (lab, copy, build, export, grade):
        default = "those that anyone has worked on" if each is grade else "all"
        each.add_argument(
            "--lessons",
            metavar="N,N",
            type=lessons,
            action="extend",
            default=[],
            help=f"such as 3,4 or practical (default: {default})",
        )
    add_marking_options(grade)
    return top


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
        help="seconds before one statement or check is killed (default: 15)",
    )
    grade.add_argument(
        "--handin-timeout",
        metavar="S",
        type=positive,
        default=300,
        help="seconds for one student's whole hand-in (default: 300)",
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
    ours, theirs = list[str](), list[str]()
    for before, word in zip(["", *words], words, strict=False):
        is_value = before.startswith("-") and "=" not in before and before not in LAB_FLAGS
        option = before if is_value and not word.startswith("-") else word.split("=")[0]
        is_theirs = option.startswith("-") and option not in ("-h", "--help", "--lessons")
        (theirs if is_theirs else ours).append(word)
    return ours, theirs


def main(argv: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):  # a name may hold letters that the console lacks
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if argv is None else argv
    words, lab_options = split_lab_options(words) if words[:1] == ["lab"] else (words, [])
    options = vars(parser().parse_args(words))
    try:
        match options.pop("command"):
            case "copy" | "lab" as command:
                handout.copy(options["folder"], options["lessons"])
                if options["folder"] == Path(handout.DEFAULT_FOLDER):
                    handout.point_to_other_folders(options["folder"])
                if command == "lab":
                    handout.lab(options["folder"], lab_options, options["lessons"])
            case "build":
                from lifeteach_tools.classroom.build import build

                build(**options)
            case "export":
                from lifeteach_tools.classroom.export.export import export

                export(**options)
            case "grade":
                from lifeteach_tools.classroom.marking.grade import Options, grade

                signal.signal(signal.SIGTERM, signal.default_int_handler)
                grade(Options(**options))
    except (ValueError, OSError) as error:
        print(f"lifeteach: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nlifeteach: interrupted. No file is half written.", file=sys.stderr)
        return 130
    return 0
