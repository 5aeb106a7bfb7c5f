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
def deadlocked(pid):
    """Holds the main thread as a debugger would, so that no signal but SIGKILL moves it."""
    is_over = threading.Event()

    def hold():
        libc = ctypes.CDLL(None)
        assert libc.ptrace(PTRACE_SEIZE, pid, None, None) == libc.ptrace(PTRACE_INTERRUPT, pid, None, None) == 0
        # Its parent learns of its end only after its tracer has. The thread's end lets it go.
        with contextlib.suppress(ChildProcessError):
            while not is_over.wait(0.02):
                os.waitpid(pid, os.WNOHANG)

    tracer = threading.Thread(target=hold)
    tracer.start()
    try:
        eventually(lambda: stat(pid)[0] == "t")
        yield
    finally:
        is_over.set()
        tracer.join()


@contextlib.contextmanager
def crawling(pid):
    """Its main thread answers nothing, but wakes now and then, as on a machine that is overloaded."""
    is_over = threading.Event()

    def creep():
        libc = ctypes.CDLL(None)
        assert libc.ptrace(PTRACE_SEIZE, pid, None, None) == libc.ptrace(PTRACE_INTERRUPT, pid, None, None) == 0
        os.waitpid(pid, 0)
        # One system call at a time. The thread's end lets it go.
        while not is_over.wait(1):
            libc.ptrace(PTRACE_SYSCALL, pid, None, None)
            libc.ptrace(PTRACE_INTERRUPT, pid, None, None)
            os.waitpid(pid, 0)

    tracer = threading.Thread(target=creep)
    tracer.start()
    try:
        eventually(lambda: stat(pid)[0] == "t")
        yield
    finally:
        is_over.set()
        tracer.join()
