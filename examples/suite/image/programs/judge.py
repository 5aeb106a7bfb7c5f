#!/usr/bin/python3
"""`judge.py TESTS HOME` runs a task's checker on a copy of the home. It prints 1 or 0, and the reason to stderr.

A fault of the checker itself gives a traceback and no score, so that it is never taken for the agent's.
"""

import runpy
import sys
from pathlib import Path

from judging import Files, Wrong, read_home, require

STANDARD_FOLDERS: Files = {"Desktop": None, "Documents": None, "Downloads": None}


def judge(tests: Path, home: Path) -> None:
    fixtures = tests / "before"
    before = STANDARD_FOLDERS | (read_home(fixtures) if fixtures.is_symlink() or fixtures.exists() else {})
    require(home.is_dir(), "the copy of the home is missing")
    runpy.run_path(str(tests / "check.py"))["check"](before, read_home(home))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("Usage: judge.py TESTS HOME")
    try:
        judge(Path(sys.argv[1]), Path(sys.argv[2]))
    except Wrong as wrong:
        print(wrong, file=sys.stderr)
        print(0)
    else:
        print("The task is done.", file=sys.stderr)
        print(1)
