"""What the checkers share. It knows no task's answer."""

import csv
import io
import json
from pathlib import Path

# The contents of each file, by its path in the home. A folder's are None.
Files = dict[str, bytes | None]

MAX_BYTES = 50_000_000
MAX_ENTRIES = 1000


class Wrong(Exception):
    """Says why the task is not done."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Wrong(otherwise)


def require_equal(what: str, found: object, expected: object) -> None:
    require(found == expected, f"{what}: expected {expected!r}, found {found!r:.1000}")


def read_home(home: Path) -> Files:
    """Without LibreOffice's locks on open documents."""
    files: Files = {}
    folders, size = [home], 0
    while folders:
        for path in folders.pop().iterdir():
            name = path.relative_to(home).as_posix()
            if path.name.startswith(".~lock."):
                continue
            size += path.lstat().st_size
            require(size <= MAX_BYTES and len(files) < MAX_ENTRIES, "the home holds far more than it should")
            require(not path.is_symlink() and (path.is_dir() or path.is_file()), f"{name} is no plain file or folder")
            files[name] = None if path.is_dir() else path.read_bytes()
            if path.is_dir():
                folders.append(path)
    return files


def require_files(found: Files, expected: Files) -> None:
    require(not (names := sorted(expected.keys() - found.keys())), f"missing: {names}")
    require(not (names := sorted(found.keys() - expected.keys())), f"should not be there: {names}")
    require(not (names := [name for name in expected if found[name] != expected[name]]), f"wrong contents: {names}")


def take(files: Files, name: str) -> str:
    """Removes a file from `files`, so that the rest can be compared, and returns its text."""
    contents = files.pop(name, None)
    if contents is None:
        raise Wrong(f"missing: {name}")
    try:
        return contents.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Wrong(f"{name} is not UTF-8") from None


def take_csv(files: Files, name: str) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(take(files, name), newline=""), strict=True))
    except csv.Error as error:
        raise Wrong(f"{name} is not CSV: {error}") from None


def take_back_office_changes(files: Files) -> object:
    try:
        return json.loads(take(files, "back-office.json"))
    except (ValueError, RecursionError):
        raise Wrong("back-office.json is not JSON") from None
