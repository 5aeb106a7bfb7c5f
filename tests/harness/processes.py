"""Looking at processes through /proc, and freezing them."""

import contextlib
import ctypes
import os
import threading
from pathlib import Path

from harness.waiting import eventually

PTRACE_SYSCALL, PTRACE_SEIZE, PTRACE_INTERRUPT = 24, 0x4206, 0x4207


def stat(pid):
    """The fields after the program's name, or none if the process is gone."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1].split()
    return []


def is_alive(pid):
    return stat(int(pid))[:1] not in ([], ["Z"])


def program(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/comm").read_text().strip()


def thread_named(pid, name):
    (thread,) = [int(path.name) for path in Path(f"/proc/{pid}/task").iterdir() if program(path.name) == name]
    return thread


def command_line(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text()
    return ""


def signal_all(pids, number):
    """Some may have ended since they were listed."""
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def descendants(pid):
    parents = {int(path.name): int(fields[1]) for path in Path("/proc").glob("[0-9]*") if (fields := stat(path.name))}
    found = [pid]
    for ancestor in found:
        found.extend(child for child, parent in parents.items() if parent == ancestor)
    return found[1:]


def peak_memory(pid):
    """In bytes."""
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


@contextlib.contextmanager
def held(pid, meanwhile):
    """Holds the thread `pid` as a debugger would, and calls `meanwhile(ptrace, is_over)` on the tracer's thread."""
    is_over = threading.Event()

    def trace():
        def ptrace(request):
            assert ctypes.CDLL(None).ptrace(request, pid, None, None) == 0

        ptrace(PTRACE_SEIZE)
        ptrace(PTRACE_INTERRUPT)
        # The thread's end lets it go.
        meanwhile(ptrace, is_over)

    tracer = threading.Thread(target=trace)
    tracer.start()
    try:
        eventually(lambda: stat(pid)[0] == "t")
        yield
    finally:
        is_over.set()
        tracer.join()


def deadlocked(pid):
    """No signal but SIGKILL moves it."""

    def reap(_, is_over):
        # Its parent learns of its end only after its tracer has.
        with contextlib.suppress(ChildProcessError):
            while not is_over.wait(0.02):
                os.waitpid(pid, os.WNOHANG)

    return held(pid, reap)


def crawling(pid, seconds_per_call=1):
    """It wakes now and then for one system call, as on a machine that is overloaded."""

    def allow_calls(ptrace, is_over):
        os.waitpid(pid, 0)
        while not is_over.wait(seconds_per_call):
            ptrace(PTRACE_SYSCALL)
            ptrace(PTRACE_INTERRUPT)
            os.waitpid(pid, 0)

    return held(pid, allow_calls)
