"""Sending a call, and sending it again."""

import os
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any, Self

import httpx2
from anyio import sleep

from deskhand import _wire
from deskhand._errors import DeskhandError, Unreachable
from deskhand._secrets import SENT, marked_in

# Otherwise pytest would print the arguments of these methods, which may hold secrets.
__tracebackhide__ = True


class AsyncTransport:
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
        # Calls that wait for a lease must not keep those of the running leases from a connection.
        pool = httpx2.Limits(max_connections=None, max_keepalive_connections=_wire.IDLE_CONNECTIONS)
        self._http = httpx2.AsyncClient(base_url=root, trust_env=not _wire.is_loopback(root), limits=pool)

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
            self._check_before_sending()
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
                await self._check_refusal(error)
                if not _wire.may_pass(response.status_code, error) or _wire.waited_in_vain(path, body, error):
                    raise error
            if attempt >= self.retries:
                raise error
            await sleep(_wire.pause(attempt))
            attempt += 1

    def _check_before_sending(self) -> None:
        """May refuse a call."""

    async def _check_refusal(self, error: DeskhandError) -> None:
        """May raise an error that says more."""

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

    async def _page(self, path: str, **query: Any) -> Any:
        response = await self.request("GET", path, params=query)
        _wire.warn_if_incomplete(response, path)
        return _wire.json_of(response)

    async def _pages(self, path: str, cursor: str, **query: Any) -> AsyncIterator[Any]:
        while True:
            page = await self._page(path, **query)
            for item in page[path.rpartition("/")[2]]:
                yield item
            if not page.get("next"):
                return
            query[cursor] = page["next"]
