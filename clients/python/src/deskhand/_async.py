"""The async client. After a change, scripts/generate-client makes _sync.py from it."""

import os
from collections.abc import AsyncIterator, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from json import dumps
from pathlib import Path
from typing import Any, Literal, Self, Unpack, cast

import httpx2
from anyio import sleep

from deskhand import _failure, _wire
from deskhand import types as t
from deskhand._actions import Actions
from deskhand._errors import CommandFailed, DeskhandError, Unreachable
from deskhand._result import Result
from deskhand._secrets import SENT, marked_in
from deskhand._wire import route

# Otherwise pytest would print the arguments of these methods, which may hold secrets.
__tracebackhide__ = True


class AsyncClient(Actions[Coroutine[Any, Any, Result]]):
    """Drives a machine in the token's default session. Each action is a method.

    `url`, `token` and `machine` default to DESKHAND_URL, DESKHAND_TOKEN (or DESKHAND_TOKEN_FILE) and DESKHAND_MACHINE.
    A `token` that is passed must not be empty or None.
    `timeout` is the seconds of silence, on top of a call's own timeoutMs, after which an answer counts as lost.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | _wire.Default = _wire.Default.FROM_ENVIRONMENT,
        *,
        machine: str | None = None,
        retries: int = 4,
        timeout: float = 600,
    ) -> None:
        root = _wire.find_url(url)
        self.url = str(root.copy_with(username=None, password=None)).rstrip("/")
        self.retries, self.timeout = retries, timeout
        # Routers that strip Authorization, or want it for themselves, let this header through.
        self._headers = {"X-Deskhand-Token": _wire.find_token(token)}
        if machine := machine or os.environ.get("DESKHAND_MACHINE"):
            self._headers["X-Deskhand-Machine"] = machine
        self._http = httpx2.AsyncClient(base_url=root, trust_env=not _wire.is_loopback(root))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def request(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = None,
        save_to: Path | None = None,
        **body: Any,
    ) -> httpx2.Response:
        """Calls any route; `body` is httpx2's json, content or files. A call that changes things never acts twice."""
        SENT.add(*marked_in(body.get("json")))
        method, sent = method.upper(), httpx2.Headers(self._headers)
        if not _wire.only_reads(method, path, body.get("json")):
            sent["Idempotency-Key"] = _wire.new_key()
        sent.update(headers or {})
        seconds = (timeout or self.timeout) + _wire.asked_seconds(body.get("json"))
        limits = httpx2.Timeout(seconds, connect=min(seconds, _wire.CONNECT_SECONDS))
        query = {name: value for name, value in (params or {}).items() if value is not None} or None
        request = self._http.build_request(method, path, params=query, headers=sent, timeout=limits, **body)
        attempt, may_have_arrived = 0, False
        while True:
            try:
                response = await self._exchange(request, save_to)
            except httpx2.RequestError as cause:
                may_have_arrived |= not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
                advice = "The call may have been done" if may_have_arrived else "Start it, or set DESKHAND_URL"
                error: DeskhandError = Unreachable(f"No answer came from {self.url}: {cause!r}. {advice}.")
            else:
                if response.is_success:
                    return response
                error = _wire.error_of(response)
                if not _wire.may_pass(response.status_code, error):
                    raise error
            if attempt >= self.retries:
                raise error
            await sleep(_wire.pause(attempt))
            attempt += 1

    async def _exchange(self, request: httpx2.Request, save_to: Path | None) -> httpx2.Response:
        response = await self._http.send(request, stream=True)
        try:
            if save_to and response.is_success:
                with _wire.whole_file(save_to) as file:
                    async for chunk in response.aiter_bytes():
                        file.write(chunk)
            else:
                await response.aread()
        finally:
            await response.aclose()
        return response

    async def _json(self, method: str, path: str, **options: Any) -> Any:
        return _wire.json_of(await self.request(method, path, **options))

    async def _pages(self, path: str, cursor: str, **query: Any) -> AsyncIterator[Any]:
        while True:
            page = await self._json("GET", path, params=query)
            for item in page[path.rpartition("/")[2]]:
                yield item
            if not page.get("next"):
                return
            query[cursor] = page["next"]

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


class AsyncSession(AsyncClient):
    """A client whose calls go to one session. It shares the connections of the client that it came from."""

    def __init__(self, client: AsyncClient, id: str) -> None:
        vars(self).update(vars(client))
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

    async def score(self, value: float) -> t.SessionInfo:
        """Sets or replaces the score, also after the end."""
        return cast(t.SessionInfo, await self._json("POST", route("sessions", self.id, "score"), json={"score": value}))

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

    async def export(self, path: str | os.PathLike[str]) -> Path:
        """Saves a zip that opens offline in a browser, and that `replay` takes."""
        await self.request("GET", route("sessions", self.id, "export"), save_to=Path(path))
        return Path(path)
