"""Inspect's commands and files, within the service's caps. What doesn't fit in a request goes by a temporary file."""

import errno
import os
import posixpath
import shlex
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from inspect_ai.util import (
    ExecResult,
    OutputLimitExceededError,
    SandboxEnvironmentLimits,
    SandboxTimeoutError,
    SandboxUserUnsupportedError,
)

from deskhand import AsyncSession, CommandDenied, InvalidRequest, NotFound, PathDenied, Result
from deskhand import types as t

LONGEST_COMMAND = 30_000
LONGEST_LABEL = 1000
# Even if JSON escapes every character, it fits in a request's body.
LONGEST_INLINE_INPUT = 100_000
FILE_SECONDS = 600
CANNOT_EXECUTE = 126
# As the C locale words them. Inspect shows the first three to the model.
FILE_ERRORS = {
    "No such file or directory": errno.ENOENT,
    "Permission denied": errno.EACCES,
    "Is a directory": errno.EISDIR,
    "Not a directory": errno.ENOENT,
    "Read-only file system": errno.EACCES,
    "Operation not permitted": errno.EPERM,
}


class Shell:
    def __init__(self, session: AsyncSession, health: t.Health) -> None:
        self._session, self._limits, self._folders = session, health["limits"], health["grantedFolders"]
        self._home, self._temporary = self._folders[:2]
        self._own_user: list[str] = []

    async def check_user(self, user: str | None) -> None:
        if user is None:
            return
        # Inspect asks about root for every sample, and that needs no step in the recording.
        if user not in ("root", "0") and not self._own_user:
            self._own_user = (await self._session.exec("id -un; id -u", check=True))["stdout"].split()
        if user not in self._own_user:
            raise SandboxUserUnsupportedError(f"deskhand runs commands only as the desktop's user, not as {user!r}.")

    async def run(
        self, words: list[str], stdin: str | bytes | None, cwd: str | None, env: dict[str, str], seconds: int | None
    ) -> ExecResult[str]:
        if not words:
            raise ValueError("The command is empty.")
        if any("\0" in text for text in [*words, cwd or "", *env, *env.values()]):
            # Inspect knows this error by its words.
            raise ValueError("embedded null byte")
        # Quoted even if it needs no quotes, so that bash takes it for no keyword or assignment.
        program = "'" + words[0].replace("'", "'\\''") + "'"
        arguments, prelude = shlex.join(words[1:]), []
        if cwd and not self._is_granted(cwd):
            prelude.append(f"cd -- {shlex.quote(posixpath.join(self._home, cwd))} || exit")
            cwd = None
        async with AsyncExitStack() as files:
            redirection = ""
            if isinstance(stdin, bytes) or len(stdin or "") > LONGEST_INLINE_INPUT:
                path = await files.enter_async_context(self._staged(stdin))
                redirection, stdin = f" < {shlex.quote(path)}", None
            if len(f"{program} {arguments}{redirection}".encode()) > LONGEST_COMMAND:
                prelude.append(f"set -- {arguments}")
                arguments = '"$@"'
            if prelude:
                # bash reads this file first. So the program stays the first word, which the command guard checks.
                prelude.append(f"BASH_ENV={shlex.quote(env['BASH_ENV'])}" if "BASH_ENV" in env else "unset BASH_ENV")
                env = env | {"BASH_ENV": await files.enter_async_context(self._staged("\n".join(prelude)))}
            command = f"{program} {arguments}".rstrip() + redirection
            milliseconds = max(round(seconds * 1000), 1) if seconds is not None else self._limits["maxExecMs"]
            try:
                result = await self._session.exec(command, stdin=stdin, cwd=cwd, env=env, timeoutMs=milliseconds)
            except (CommandDenied, PathDenied) as error:
                raise PermissionError(errno.EACCES, error.message.rstrip(".")) from error
            except (NotFound, InvalidRequest) as error:
                # Such as a cwd that is missing, for which other sandboxes also give a failed command.
                return ExecResult(False, 1, "", error.message)
        return self._outcome(words[0], result)

    def _outcome(self, program: str, result: Result) -> ExecResult[str]:
        stdout, stderr = result["stdout"], result["stderr"]
        if result["timedOut"]:
            raise SandboxTimeoutError("The command timed out.", stdout + stderr, reason="command")
        if result["truncated"]:
            raise OutputLimitExceededError(f"{self._limits['maxOutputBytes']} bytes", stdout + stderr)
        if result["exitCode"] == CANNOT_EXECUTE and stderr.endswith(f"{program}: Permission denied\n"):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), program)
        return ExecResult(result.ok, result["exitCode"], stdout, stderr)

    def _is_granted(self, folder: str) -> bool:
        whole = posixpath.normpath(posixpath.join(self._home, folder))
        return any(f"{whole}/".startswith(f"{granted}/") for granted in self._folders)

    # The file routes know only the granted folders, and replace a file even if it is read-only. Inspect writes its
    # set-up to /tmp, and expects a user's rights. So the shell does the copying, to and from a granted folder.

    async def write(self, file: str, contents: str | bytes) -> None:
        async with self._staged(contents) as staged:
            folder = shlex.quote(posixpath.dirname(file) or ".")
            await self._copy(f"mkdir -p -- {folder} && cat {shlex.quote(staged)} > {shlex.quote(file)}", "Write", file)

    async def read(self, file: str) -> bytes:
        limit = SandboxEnvironmentLimits.MAX_READ_FILE_SIZE
        async with self._staged(None) as staged:
            await self._copy(f"head -c {limit + 1} < {shlex.quote(file)} > {shlex.quote(staged)}", "Read", file)
            contents = await self._session.read_file(staged)
        if len(contents) > limit:
            raise OutputLimitExceededError(SandboxEnvironmentLimits.MAX_READ_FILE_SIZE_STR, None)
        return contents

    async def _copy(self, script: str, verb: str, file: str) -> None:
        if "\0" in file:
            raise ValueError("embedded null byte")
        label, env = f"{verb} {file}"[:LONGEST_LABEL], {"LC_ALL": "C"}
        result = await self._session.exec(script, label=label, env=env, timeoutMs=FILE_SECONDS * 1000)
        if result["timedOut"]:
            raise TimeoutError(f"{label}: not done after {FILE_SECONDS} s.")
        if not result.ok:
            cause = result["stderr"].strip().rpartition(": ")[2]
            raise OSError(FILE_ERRORS.get(cause, errno.EIO), cause, file)

    @asynccontextmanager
    async def _staged(self, contents: str | bytes | None) -> AsyncIterator[str]:
        """Gives a temporary file's path. After a cancellation, the lease's end removes the file."""
        path = f"{self._temporary}/.inspect-{uuid.uuid4().hex}"
        if contents is not None:
            await self._session.write_file(path, contents)
        try:
            yield path
        except OSError:
            await self._session.exec(f"rm -f -- {shlex.quote(path)}")
            raise
        with suppress(NotFound):
            await self._session.delete_file(path)
