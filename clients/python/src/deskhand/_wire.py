"""What the blocking and the async client share: settings, requests, and when to try again."""

import base64
import enum
import ipaddress
import os
import re
import uuid
import warnings
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

import anyio
import httpx2

from deskhand import _codes
from deskhand._actions import READS
from deskhand._errors import ApiError, DeskhandError, IncompleteList, Unreachable
from deskhand._secrets import SENT

# Otherwise pytest would print the arguments of these functions, which may hold secrets.
__tracebackhide__ = True

USUAL_URL = "http://127.0.0.1:8722"
CONNECT_SECONDS = 10
IDLE_CONNECTIONS = 20
CHUNK_BYTES = 1 << 20
# A replay answers only at its end.
REPLAY_SECONDS = 6 * 3600
ERRORS: dict[str, type[ApiError]] = {kind.code: kind for kind in (getattr(_codes, name) for name in _codes.__all__)}


class Default(enum.Enum):
    """Tells a token that was left out from one that is None, as a failed look-up gives."""

    FROM_ENVIRONMENT = enum.auto()


def find_url(url: str | None) -> httpx2.URL:
    url = (url or os.environ.get("DESKHAND_URL") or USUAL_URL).strip()
    complaint = DeskhandError(f"The service's address must be like {USUAL_URL}.")
    try:
        parsed = httpx2.URL(url if "://" in url else f"http://{url}")
    except httpx2.InvalidURL:
        raise complaint from None
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.query:
        raise complaint
    return parsed


def find_token(given: str | Default) -> str:
    token: str | None
    if given is not Default.FROM_ENVIRONMENT:
        token = given
        if not isinstance(token, str) or not token.strip():
            raise DeskhandError("The given token is empty or not a string. Leave it out to use DESKHAND_TOKEN.")
    else:
        token, file = os.environ.get("DESKHAND_TOKEN"), os.environ.get("DESKHAND_TOKEN_FILE")
        if token and file:
            raise DeskhandError("DESKHAND_TOKEN and DESKHAND_TOKEN_FILE are both set; keep one.")
        try:
            token = Path(file).read_text("utf-8", "replace") if file else token
        except OSError as error:
            raise DeskhandError(f"DESKHAND_TOKEN_FILE: {error}") from None
    token = (token or "").removeprefix("\ufeff").strip()
    if not token:
        raise DeskhandError("There is no token. Set DESKHAND_TOKEN to what `deskhand token` prints, or pass token=.")
    SENT.add(token)
    if not re.fullmatch(r"[!-~]+", token):
        raise DeskhandError("The token must be ASCII without spaces.")
    return token


def is_loopback(url: httpx2.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


def route(*parts: str) -> str:
    return "/v1/" + "/".join(quote(part, safe="").replace(".", "%2E") for part in parts)


def wire_names(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords may also be spelt as Python would: from_, timeout_ms."""
    return {re.sub(r"_(.?)", lambda found: found[1].upper(), name): value for name, value in fields.items()}


def attachment_of(content: str | bytes | os.PathLike[str], name: str | None) -> dict[str, str]:
    if isinstance(content, os.PathLike):
        name, content = name or Path(content).name, Path(content).read_bytes()
        # The service masks secrets in a text, and not in data.
        if b"\0" not in content:
            with suppress(UnicodeDecodeError):
                content = content.decode()
    if isinstance(content, str):
        return {"name": name or "attachment", "text": content}
    return {"name": name or "attachment", "data": base64.b64encode(content).decode()}


def only_reads(method: str, path: str, body: Any) -> bool:
    def is_read(action: Any) -> bool:
        name, steps = (action.get("action"), action.get("steps")) if isinstance(action, dict) else (None, None)
        return all(map(is_read, steps)) if isinstance(steps, list) else isinstance(name, str) and name in READS

    return method in ("GET", "HEAD") or (path == "/v1/actions" and is_read(body))


def new_key() -> str:
    return uuid.uuid4().hex


def asked_seconds(body: Any) -> float:
    asked = [body.get("timeoutMs"), body.get("waitMs")] if isinstance(body, dict) else []
    return sum(min(max(each, 0), 2**31) / 1000 for each in asked if isinstance(each, int))


def json_of(response: httpx2.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise stranger(response)
    return body


def stranger(response: httpx2.Response) -> Unreachable:
    host = response.url.netloc.decode()
    start = response.text[:200]
    return Unreachable(f"{host} answered {response.status_code}, but not with a deskhand reply: {start!r}")


def error_of(response: httpx2.Response) -> DeskhandError:
    try:
        body = response.json()
        # MCP wraps the same error.
        body = {"error": body["error"]["data"]} if "jsonrpc" in body else body
        return ERRORS.get(body["error"]["code"], ApiError)(response.status_code, body)
    except (ValueError, LookupError, TypeError):
        return stranger(response)


def may_pass(status: int, error: DeskhandError) -> bool:
    """Whether the same call may yet succeed: the service was not ready, or a proxy lost it."""
    if isinstance(error, ApiError):
        return error.code in ("busy", "unavailable") and not error.details.get("sent")
    return status in (429, 502, 503, 504)


def waited_in_vain(path: str, body: Mapping[str, Any], error: DeskhandError) -> bool:
    """Another try would wait for a lease all over again."""
    return path == route("leases") and isinstance(error, _codes.Busy) and asked_seconds(body.get("json")) > 0


def warn_if_incomplete(response: httpx2.Response, path: str) -> None:
    count = response.headers.get("X-Deskhand-Unreachable", "")
    if count.isdecimal() and int(count):
        warnings.warn(IncompleteList(path, int(count)), stacklevel=4)


def pause(attempt: int) -> float:
    return 0.25 * 2.0 ** min(attempt, 4)


class FileBody:
    """A file that is sent piece by piece, and from its start at each try."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __iter__(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk


class AsyncFileBody:
    def __init__(self, path: Path) -> None:
        self._path = path

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async with await anyio.open_file(self._path, "rb") as file:
            while chunk := await file.read(CHUNK_BYTES):
                yield chunk


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """The file appears only once all of it is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{new_key()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
