"""The client, and the two kinds of client that come from it: a session and a lease."""

import os
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from json import dumps
from pathlib import Path
from typing import Any, Literal, Unpack, cast

from deskhand import _failure, _keeper, _wire
from deskhand import types as t
from deskhand._actions import Actions
from deskhand._async.administration import AsyncAdministration
from deskhand._codes import Unauthorized
from deskhand._errors import ApiError, CommandFailed, DeskhandError, LeaseLost
from deskhand._result import Result
from deskhand._secrets import SENT, marked_in
from deskhand._wire import route

# Otherwise pytest would print the arguments of these methods, which may hold secrets.
__tracebackhide__ = True


class AsyncClient(AsyncAdministration, Actions[Coroutine[Any, Any, Result]]):
    """Drives a machine in the token's default session. Each action is a method.

    `url`, `token` and `machine` default to DESKHAND_URL, DESKHAND_TOKEN (or DESKHAND_TOKEN_FILE) and DESKHAND_MACHINE.
    A `token` that is passed must not be empty or None.
    `timeout` is the seconds of silence, on top of a call's own timeoutMs, after which an answer counts as lost.
    """

    async def act(self, action: str, **fields: Any) -> Result:
        """Sends any action, even one that is newer than this client."""
        return Result(await self._json("POST", route("actions"), json={"action": action, **_wire.wire_names(fields)}))

    async def health(self) -> t.Health:
        return cast(t.Health, await self._json("GET", route("health")))

    async def exec(self, command: str, *, check: bool = False, **options: Unpack[t.ExecOptions]) -> Result:
        """Runs a shell command. With `check`, an exit code other than 0 raises CommandFailed."""
        result = Result(await self._json("POST", route("exec"), json={"command": command, **_wire.wire_names(options)}))
        if check and not result.ok:
            raise CommandFailed(result)
        return result

    async def job(self, id: str) -> t.Job:
        """A background command's state and output so far."""
        return cast(t.Job, await self._json("GET", route("exec", id)))

    async def cancel_job(self, id: str) -> t.Job:
        return cast(t.Job, await self._json("DELETE", route("exec", id)))

    async def read_file(self, path: str) -> bytes:
        response = await self.request("GET", route("files"), params={"path": path})
        if response.headers.get("content-type") == "application/json":
            raise IsADirectoryError(path)
        return response.content

    async def write_file(self, path: str, content: bytes | str) -> t.Stored:
        return cast(t.Stored, await self._json("PUT", route("files"), params={"path": path}, content=content))

    async def list_files(self, path: str = ".") -> list[t.FileEntry]:
        entries: list[t.FileEntry] = []
        while True:
            response = await self.request("GET", route("files"), params={"path": path, "offset": len(entries)})
            if response.headers.get("content-type") != "application/json":
                raise NotADirectoryError(path)
            page = _wire.json_of(response)
            entries += page["entries"]
            if not (page["truncated"] and page["entries"]):
                return entries

    async def delete_file(self, path: str, *, recursive: bool = False) -> None:
        await self.request("DELETE", route("files"), params={"path": path, "recursive": recursive})

    async def storage_state(self) -> t.StorageState:
        """The browser's cookies and local storage, in Playwright's format."""
        return cast(t.StorageState, await self._json("GET", route("storage-state")))

    async def add_storage_state(self, state: t.StorageState) -> t.Imported:
        return cast(t.Imported, await self._json("PUT", route("storage-state"), json=state))

    async def clean(self) -> t.Cleaned:
        """Closes all windows, and empties the browser, the Downloads folder and the clipboard. Other files stay."""
        return cast(t.Cleaned, await self._json("POST", route("clean"), json={}))

    @asynccontextmanager
    async def session(self, **options: Unpack[t.NewSession]) -> AsyncIterator["AsyncSession"]:
        """A session that ends with the block: as `passed`, or as `failed` with a note if the block raises."""
        async with await self.start_session(**options) as session:
            yield session

    async def start_session(self, **options: Unpack[t.NewSession]) -> "AsyncSession":
        return self.attach((await self._json("POST", route("sessions"), json=options))["id"])

    def attach(self, id: str) -> "AsyncSession":
        """A session that exists already."""
        return AsyncSession(self, id)

    def sessions(
        self, *, run: str | None = None, task: str | None = None, outcome: str | None = None, text: str | None = None
    ) -> AsyncIterator[t.SessionInfo]:
        """Newest first. `text` is a part of what describes a session or its failures; the others match exactly."""
        return self._pages(route("sessions"), "before", run=run, task=task, outcome=outcome, text=text)

    async def import_session(self, export: str | os.PathLike[str]) -> t.SessionInfo:
        """Adds an export's file to the journal, as an ended session with a new id."""
        path, headers = route("sessions", "import"), {"Content-Type": "application/zip"}
        return cast(t.SessionInfo, await self._json("POST", path, headers=headers, content=Path(export).read_bytes()))

    async def replay(self, export: str | os.PathLike[str] | None = None, **options: Unpack[t.Replay]) -> t.Replayed:
        """Runs the acts of an export's file again, or those of the session with the id `session`."""
        path, fields, seconds = route("replay"), _wire.wire_names(options), _wire.REPLAY_SECONDS
        SENT.add(*marked_in(fields))
        if export is None:
            return cast(t.Replayed, await self._json("POST", path, json=fields, timeout=seconds))
        with open(export, "rb") as file:
            form = {"options": (None, dumps(fields)), "export": ("export.zip", file)}
            return cast(t.Replayed, await self._json("POST", path, files=form, timeout=seconds))

    @asynccontextmanager
    async def lease(self, **options: Unpack[t.NewLease]) -> AsyncIterator["AsyncLease"]:
        """A clean machine for the block alone. If the lease was lost meanwhile, the block's end raises LeaseLost."""
        async with await self.start_lease(**options) as lease:
            yield lease

    async def start_lease(self, **options: Unpack[t.NewLease]) -> "AsyncLease":
        """It is renewed until `release`, or until the program ends."""
        order = _keeper.Order(self._http.base_url, self._headers, _wire.wire_names(options))
        try:
            granted = await self._json("POST", route("leases"), json=order.fields, headers=order.key_header)
        except ApiError:
            raise
        except BaseException:
            # The service may have granted it just as the wait was cancelled, or its answer was lost.
            await _keeper.async_wait_for(order.withdraw())
            raise
        return AsyncLease(self, granted, _keeper.Keeper(order, granted))

    def _with(self, headers: dict[str, str]) -> "AsyncClient":
        """A client that shares this one's connections, and never closes them."""
        client = AsyncBorrower(self)
        client._headers = self._headers | headers
        return client


class AsyncBorrower(AsyncClient):
    """A client with the connections of another. If that is a lease's, it raises the lease's loss too."""

    def __init__(self, client: AsyncClient) -> None:
        self.url, self.retries, self.timeout = client.url, client.retries, client.timeout
        self._headers, self._http = client._headers, client._http
        self._lease: AsyncLease | None = client._lease if isinstance(client, AsyncBorrower) else None

    def _check_before_sending(self) -> None:
        if self._lease:
            self._lease._keeper.standing.check()

    async def _check_refusal(self, error: DeskhandError) -> None:
        if self._lease and not self._lease._keeper.standing.is_released:
            self._lease._keeper.standing.check(error)
            # A token of a lease that was ended gets this, but so does a call that names another machine.
            if isinstance(error, Unauthorized):
                await self._lease.renew()

    async def aclose(self) -> None:
        """The connections are not its own."""


class AsyncSession(AsyncBorrower):
    """A client whose calls go to one session. It shares the connections of the client that it came from."""

    def __init__(self, client: AsyncClient, id: str) -> None:
        super().__init__(client)
        self.id, self._has_ended = id, False
        self._headers = client._headers | {"X-Deskhand-Session": id}

    async def __aexit__(self, kind: object = None, error: object = None, *_: object) -> None:
        if kind is None:
            await self.end("passed")
            return
        # The block's own exception matters more than any from here.
        if isinstance(error, Exception) and not self._has_ended:
            with suppress(Exception):
                await self.note("failure", **_failure.describe(error))
        with suppress(DeskhandError):
            await self.end("failed")

    async def aclose(self) -> None:
        await self.end()

    async def end(self, outcome: str | None = None, *, score: float | None = None) -> None:
        """Only the first call counts."""
        if not self._has_ended:
            await self.request("POST", route("sessions", self.id, "end"), json={"outcome": outcome, "score": score})
            self._has_ended = True

    async def score(self, value: float, *, outcome: str | None = None) -> t.SessionInfo:
        """Sets or replaces the score, also after the end. `outcome` replaces that of a session that has ended."""
        verdict = {"score": value} if outcome is None else {"score": value, "outcome": outcome}
        return cast(t.SessionInfo, await self._json("POST", route("sessions", self.id, "score"), json=verdict))

    async def note(
        self,
        kind: Literal["thought", "failure", "info"],
        text: str,
        *,
        traceback: str | None = None,
        source: t.SourceLine | None = None,
        attachment: str | bytes | os.PathLike[str] | None = None,
        name: str | None = None,
    ) -> t.Step:
        """Adds a step, also after the end. `attachment` is a text, bytes or a file's Path, and `name` is its name."""
        note: dict[str, Any] = {"kind": kind, "text": text, "traceback": traceback, "source": source}
        if attachment is not None:
            note["attachment"] = _wire.attachment_of(attachment, name)
        return cast(t.Step, await self._json("POST", route("sessions", self.id, "notes"), json=note))

    async def info(self) -> t.SessionInfo:
        return cast(t.SessionInfo, await self._json("GET", route("sessions", self.id)))

    def steps(self, *, failed: bool = False) -> AsyncIterator[t.Step]:
        """Oldest first."""
        return self._pages(route("sessions", self.id, "steps"), "after", failed=failed)

    async def export(self, path: str | os.PathLike[str], *, format: Literal["atif"] | None = None) -> Path:
        """Saves a zip that opens offline in a browser, and that `replay` takes. With `atif`, it has a trajectory."""
        await self.request("GET", route("sessions", self.id, "export"), params={"format": format}, save_to=Path(path))
        return Path(path)


class AsyncLease(AsyncBorrower):
    """A client with a lease's token. A thread renews the lease, so a blocked event loop can't lose it."""

    def __init__(self, maker: AsyncClient, granted: t.Lease, keeper: _keeper.Keeper) -> None:
        super().__init__(maker)
        self.id, self.machine, self.granted = granted["id"], granted["machine"], granted
        self.token, self.agent_token = granted.get("token") or "", granted.get("agentToken") or ""
        SENT.add(self.token, self.agent_token)
        self._headers, self._lease, self._keeper = {"X-Deskhand-Token": self.token}, self, keeper
        self.agent = self._with({"X-Deskhand-Token": self.agent_token})
        self._maker = maker._with({"X-Deskhand-Machine": self.machine})

    async def __aexit__(self, kind: object = None, error: object = None, *_: object) -> None:
        try:
            await self.release()
        except DeskhandError as failure:
            if kind is None:
                raise
            # The block's own exception matters more, but the loss may be what caused it.
            if isinstance(error, BaseException) and not isinstance(error, LeaseLost):
                error.add_note(str(failure))

    async def aclose(self) -> None:
        await self.release()

    @property
    def lost(self) -> LeaseLost | None:
        """Why the lease is gone, if a renewal or a call has found that it is."""
        return self._keeper.standing.loss

    async def renew(self) -> None:
        """Renews it now, which shows that its machine still has it."""
        self._keeper.standing.check()
        try:
            await self._maker.request("POST", route("leases", self.id, "renew"), **self._keeper.renewal)
        except DeskhandError as error:
            self._keeper.standing.check_renewal(error)
            raise

    async def release(self) -> None:
        """Ends it, even if the caller is cancelled meanwhile. Only the first call raises LeaseLost, if it was lost."""
        await _keeper.async_wait_for(self._keeper.stop())
        self._keeper.report()

    async def set_secret(self, name: str, **secret: Unpack[t.NewSecret]) -> t.SecretInfo:
        """It lasts until the lease ends."""
        # Otherwise it would go to whoever has the machine now.
        await self.renew()
        return await self._maker.set_secret(name, **secret)

    async def delete_secret(self, name: str) -> None:
        await self.renew()
        await self._maker.delete_secret(name)
