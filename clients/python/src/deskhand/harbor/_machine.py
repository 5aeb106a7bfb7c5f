"""A leased machine with an open session: its commands, its files, and whether it was lost."""

import asyncio
import os
import shlex
import tempfile
import uuid
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, cast

from harbor.environments import tar_transfer

from deskhand import ApiError, AsyncLease, AsyncSession, DeskhandError, _wire, is_infrastructure_failure
from deskhand import types as t
from deskhand._wire import route
from deskhand.harbor._errors import MachineLost, UnsupportedTask
from deskhand.harbor._packing import pack

FIXED_PATHS = ("/logs", "/tests", "/solution", "/installed-agent", "/runtime")
# A machine that is well answers these calls at once.
CALL_SECONDS = 30
FIRST_POLL_SECONDS, LAST_POLL_SECONDS = 0.01, 0.5
HOUSEKEEPING_SECONDS = 600
# Of one download, since the agent decides how large its files are.
MAX_DOWNLOAD_KIB = 2 * 1024 * 1024
# An agent can cause other refusals, as by deleting its folder, and must not escape its reward that way.
NOT_THE_AGENTS_DOING = ("aborted", "approval_required", "busy", "human_active", "internal", "unavailable")


class Machine:
    def __init__(self, lease: AsyncLease, session: AsyncSession) -> None:
        self.lease, self.session = lease, session
        # Harbor ignores a failure to fetch an artifact, so a loss has to be remembered.
        self.loss: MachineLost | None = None
        self.user = self.uid = self.temp = ""
        self.workdir: str | None = None
        self._links: dict[str, str] = {}

    async def prepare(self, workdir: str | None) -> None:
        """Makes the folders that Harbor's fixed paths lead to."""
        links = "; ".join(f"readlink {path} || echo" for path in FIXED_PATHS)
        facts = await self.check(f'id -un; id -u; echo "$HOME"; echo "${{TMPDIR:-/tmp}}"; {links}')
        self.user, self.uid, home, self.temp, *targets = facts.splitlines()
        self._links = dict(zip(FIXED_PATHS, targets, strict=True))
        for path, target in self._links.items():
            if not any(PurePosixPath(os.path.normpath(target)).is_relative_to(it) for it in (home, self.temp)):
                raise UnsupportedTask(
                    f"On the machine {self.lease.machine}, {path} must be a link into {home} or {self.temp}, which a "
                    "reset empties. deskhand's image has Harbor's links."
                )
        logs = [f"/logs/{name}" for name in ("agent", "user-agent", "verifier", "artifacts")]
        await self.check(shlex.join(["mkdir", "-p", *targets, *logs]))
        if workdir:
            made = await self.run(f"mkdir -p -- {shlex.quote(self.real(workdir))}")
            if not made["ok"]:
                raise UnsupportedTask(f"{self.user} can't make the task's workdir: {made['stderr'].strip()}")
            self.workdir = workdir

    def real(self, path: object) -> str:
        """Harbor would remove a link where it expects a folder."""
        whole = PurePosixPath(str(path))
        top = "/" + whole.parts[1] if whole.is_absolute() and whole.parts[1:] else ""
        return str(PurePosixPath(self._links[top], *whole.parts[2:])) if top in self._links else str(whole)

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[None]:
        """Turns whatever a loss looks like into MachineLost."""
        self.raise_loss()
        try:
            yield
        except MachineLost:
            raise
        except DeskhandError as error:
            if is_infrastructure_failure(error):
                self.lose(error)
            else:
                # After a restart of the service, a running command is merely unknown.
                await self.look_for_loss()
            if self.loss:
                raise MachineLost(str(self.loss)) from error
            raise

    def raise_loss(self) -> None:
        if self.loss:
            raise MachineLost(str(self.loss))

    def lose(self, cause: object) -> None:
        self.loss = self.loss or MachineLost(f"The trial lost the machine {self.lease.machine}: {cause}")

    async def look_for_loss(self) -> None:
        """A machine that was restarted or reset goes on answering, and only its session tells."""
        if self.loss:
            return
        try:
            info = await self._json("GET", route("sessions", self.session.id))
        except DeskhandError as error:
            self.lose(error)
        else:
            if cause := info.get("infrastructureFailure"):
                self.lose(cause)

    async def run(
        self, command: str, *, cwd: str | None = None, env: dict[str, str] | None = None, seconds: float | None = None
    ) -> t.Job:
        """It runs in the background, since the service would finish any other call after Harbor has cancelled it."""
        # The service lowers a longer time to its cap.
        milliseconds = int((seconds or 365 * 24 * 3600) * 1000)
        async with self.watched():
            started = await self.session.exec(
                command, cwd=cwd or self.workdir, env=env, timeoutMs=milliseconds, background=True
            )
            path, pause = route("exec", started["id"]), FIRST_POLL_SECONDS
            try:
                while (job := await self._json("GET", path))["running"]:
                    await asyncio.sleep(pause)
                    pause = min(pause * 1.5, LAST_POLL_SECONDS)
            except asyncio.CancelledError:
                with suppress(DeskhandError):
                    await self._json("DELETE", path)
                raise
        return cast(t.Job, job)

    async def check(self, command: str, *, env: dict[str, str] | None = None) -> str:
        job = await self.run(command, env=env, seconds=HOUSEKEEPING_SECONDS)
        if not job["ok"]:
            raise RuntimeError(f"{command!r} ended with {job.get('exitCode')}: {job['stderr'].strip()}")
        return job["stdout"]

    async def upload_file(self, source: Path, target: str) -> None:
        staged, mode = await self._put(source), f"{source.stat().st_mode & 0o777:o}"
        install = shlex.join(["install", "-D", "-T", "-m", mode, "--", staged, self.real(target)])
        await self.check(_removing(staged, install))

    async def upload_dir(self, source: Path, target: str, *, task_dir: Path) -> None:
        with _scratch_file() as archive:
            await asyncio.to_thread(pack, source, archive, task_dir)
            staged = await self._put(archive)
        await self.check(_removing(staged, tar_transfer.remote_unpack_command(staged, self.real(target))))

    async def download_file(self, source: str, target: Path) -> None:
        staged, quoted = self.new_temp_path(), shlex.quote(source)
        # Copying a pipe would never end.
        job = await self._stage(f"test -f {quoted} || exit 66; cat -- {quoted}", staged)
        if not job["ok"]:
            if job.get("exitCode") == os.EX_NOINPUT:
                raise FileNotFoundError(f"The machine has no file {source}.")
            raise RuntimeError(f"{source} could not be read: {job['stderr'].strip()}")
        await self._get(staged, target)

    async def download_dir(self, source: str, target: Path, exclude: Sequence[str] = ()) -> None:
        staged = self.new_temp_path()
        tar = shlex.join(["tar", "-cf", "-", *(f"--exclude={it}" for it in exclude), "-C", source, "."])
        job = await self._stage(f"LC_ALL=C {tar}", staged)
        if not tar_transfer.tar_pack_succeeded(job.get("exitCode"), stderr=job["stderr"]):
            raise RuntimeError(f"{source} could not be packed: {job['stderr'].strip()}")
        with _scratch_file() as archive:
            await self._get(staged, archive)
            await asyncio.to_thread(tar_transfer.extract_dir_from_file, archive, target)

    def new_temp_path(self) -> str:
        return f"{self.temp}/harbor-{uuid.uuid4().hex}"

    async def _stage(self, command: str, staged: str) -> t.Job:
        """Keeps the command's output where the routes for files reach it."""
        limited = f"ulimit -f {MAX_DOWNLOAD_KIB}; ({command}) > {shlex.quote(staged)}"
        with self._losing_on_refusal():
            return await self.run(limited, seconds=HOUSEKEEPING_SECONDS)

    async def _put(self, source: Path) -> str:
        staged, headers = self.new_temp_path(), {"Content-Length": str(source.stat().st_size)}
        async with self.watched():
            body = _wire.AsyncFileBody(source)
            await self.session.request("PUT", route("files"), params={"path": staged}, headers=headers, content=body)
        return staged

    async def _get(self, staged: str, target: Path) -> None:
        with self._losing_on_refusal():
            async with self.watched():
                query = {"path": staged}
                await self.session.request("GET", route("files"), params=query, save_to=target, timeout=CALL_SECONDS)
                await self.session.delete_file(staged)

    @contextmanager
    def _losing_on_refusal(self) -> Iterator[None]:
        """Otherwise the verifier would take an artifact that the service withheld for one that was never made."""
        try:
            yield
        except ApiError as error:
            if error.code in NOT_THE_AGENTS_DOING:
                self.lose(error)
            raise

    async def _json(self, method: str, path: str) -> Any:
        return (await self.session.request(method, path, timeout=CALL_SECONDS)).json()


def _removing(path: str, command: str) -> str:
    return f"trap {shlex.quote(shlex.join(['rm', '-f', path]))} EXIT; {command}"


@contextmanager
def _scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="deskhand-") as folder:
        yield Path(folder, "archive")
