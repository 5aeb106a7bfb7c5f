"""An exception as a failure note: its message, the caller's own failing statement, and its traceback."""

import ast
import linecache
import sysconfig
import textwrap
from pathlib import Path
from traceback import TracebackException, walk_tb
from types import FrameType
from typing import NotRequired, TypedDict

from deskhand import types as t
from deskhand._secrets import SENT

# The service keeps no more of a text, and refuses a body that is far larger.
MAX_CHARACTERS = 32_000
# Their frames lead to the caller's code or away from it, and explain nothing.
PLUMBING = ("deskhand", "_pytest", "pluggy", "contextlib")


class Failure(TypedDict):
    text: str
    traceback: NotRequired[str]
    source: NotRequired[t.SourceLine]


def describe(error: BaseException, root: Path | None = None) -> Failure:
    """A file under `root`, which defaults to the working folder, is named relative to it."""
    frames = list(walk_tb(error.__traceback__))
    summary = TracebackException.from_exception(error)
    plumbing = {frame.f_code.co_filename for frame, _ in frames if is_plumbing(frame)}
    summary.stack[:] = [entry for entry in summary.stack if entry.filename not in plumbing]
    failure: Failure = {"text": fit_to_store(message_of(error)), "traceback": fit_to_store("".join(summary.format()))}

    shown = [(frame, line) for frame, line in frames if not is_plumbing(frame) and not is_hidden(frame)]
    # A program may itself be installed as a library.
    if candidates := [(frame, line) for frame, line in shown if not is_library(frame)] or shown:
        frame, line = candidates[-1]
        file, root = Path(frame.f_code.co_filename), root or Path.cwd()
        name = file.relative_to(root) if file.is_relative_to(root) else file
        line, code = statement_at(linecache.getlines(str(file), frame.f_globals), line)
        failure["source"] = {"file": fit_to_store(name.as_posix()), "line": line, "code": fit_to_store(code)}
    return failure


def message_of(error: BaseException) -> str:
    name, message = type(error).__name__, str(error)
    # pytest's explanation of an assertion needs no heading.
    if isinstance(error, AssertionError) and message.startswith("assert "):
        return message
    return f"{name}: {message}" if message else name


def fit_to_store(text: str) -> str:
    """Masked before it is cut, since half a secret would not be found. JSON can't carry a lone surrogate."""
    return SENT.masked(text).encode("utf-8", "backslashreplace").decode()[:MAX_CHARACTERS]


def is_plumbing(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in PLUMBING


def is_hidden(frame: FrameType) -> bool:
    """pytest's convention, by which a helper passes the blame to its caller."""
    return bool(frame.f_locals.get("__tracebackhide__", frame.f_globals.get("__tracebackhide__")))


def is_library(frame: FrameType) -> bool:
    file = Path(frame.f_code.co_filename)
    is_installed = "site-packages" in file.parts or "dist-packages" in file.parts
    return is_installed or file.name.startswith("<") or file.is_relative_to(sysconfig.get_path("stdlib"))


def statement_at(lines: list[str], line: int) -> tuple[int, str]:
    """The first line and the text of the statement that `line` is in. Of a block, only its heading."""
    try:
        nodes = list(ast.walk(ast.parse("".join(lines))))
    except (SyntaxError, ValueError):
        nodes = []
    statements = [node for node in nodes if isinstance(node, ast.stmt)]
    first = last = line
    if around := [it for it in statements if it.lineno <= line <= (it.end_lineno or it.lineno)]:
        innermost = max(around, key=lambda it: (it.lineno, it.col_offset))
        inner_starts = [it.lineno for it in ast.walk(innermost) if isinstance(it, ast.stmt) and it is not innermost]
        end = min(inner_starts) - 1 if inner_starts else innermost.end_lineno or line
        # Otherwise it is a later heading of the block, such as an `except`.
        if line <= end:
            first, last = innermost.lineno, end
    return first, textwrap.dedent("".join(lines[first - 1 : last])).rstrip()
