"""Looking after machines: their list, reset, snapshots, tokens and secrets."""

import os
from pathlib import Path
from typing import Unpack, cast

from deskhand import _wire
from deskhand import types as t
from deskhand._async.transport import AsyncTransport
from deskhand._secrets import SENT
from deskhand._wire import route

# Otherwise pytest would print the arguments of these methods, which may hold secrets.
__tracebackhide__ = True


class AsyncAdministration(AsyncTransport):
    """A list that lacks a machine's part comes with the warning IncompleteList."""

    async def machines(self) -> list[t.Machine]:
        return cast(list[t.Machine], (await self._page(route("machines")))["machines"])

    async def leases(self) -> list[t.Lease]:
        """Those that this token made, without their tokens."""
        return cast(list[t.Lease], (await self._page(route("leases")))["leases"])

    async def reset(self, snapshot: str | None = None) -> t.WasReset:
        """Ends all programs and empties the home, or restores the snapshot."""
        return cast(t.WasReset, await self._json("POST", route("reset"), json={"snapshot": snapshot}))

    async def snapshots(self) -> list[t.Snapshot]:
        return cast(list[t.Snapshot], (await self._page(route("snapshots")))["snapshots"])

    async def save_snapshot(self, name: str) -> t.Snapshot:
        """Saves the home, replacing any snapshot of that name."""
        return cast(t.Snapshot, await self._json("POST", route("snapshots"), json={"name": name}))

    async def download_snapshot(self, name: str, path: str | os.PathLike[str]) -> Path:
        """Saves it as a gzipped tar, which holds whatever logins the home had."""
        await self.request("GET", route("snapshots", name), save_to=Path(path))
        return Path(path)

    async def upload_snapshot(self, name: str, path: str | os.PathLike[str]) -> t.Snapshot:
        """Takes a gzipped tar."""
        headers = {"Content-Type": "application/gzip", "Content-Length": str(Path(path).stat().st_size)}
        content = _wire.AsyncFileBody(Path(path))
        return cast(t.Snapshot, await self._json("PUT", route("snapshots", name), headers=headers, content=content))

    async def delete_snapshot(self, name: str) -> None:
        await self.request("DELETE", route("snapshots", name))

    async def tokens(self) -> list[t.TokenInfo]:
        """Those that were made through the API, without their values."""
        return cast(list[t.TokenInfo], (await self._page(route("tokens")))["tokens"])

    async def make_token(self, name: str, features: list[t.Feature], *, ttlSeconds: int | None = None) -> t.MadeToken:
        """Only this answer has the `token`."""
        wanted = {"name": name, "features": features, "ttlSeconds": ttlSeconds}
        made = cast(t.MadeToken, await self._json("POST", route("tokens"), json=wanted))
        SENT.add(made["token"])
        return made

    async def revoke_token(self, id_or_name: str) -> None:
        await self.request("DELETE", route("tokens", id_or_name))

    async def list_secrets(self) -> list[t.SecretInfo]:
        """Without their values. `secrets` is the action, which words the list for a model."""
        return cast(list[t.SecretInfo], (await self._page(route("secrets")))["secrets"])

    async def set_secret(self, name: str, **secret: Unpack[t.NewSecret]) -> t.SecretInfo:
        """Sets or replaces what `fill` and `type` enter by that name."""
        SENT.add(secret.get("value") or "", secret.get("totp") or "")
        return cast(t.SecretInfo, await self._json("PUT", route("secrets", name), json=secret))

    async def delete_secret(self, name: str) -> None:
        await self.request("DELETE", route("secrets", name))
