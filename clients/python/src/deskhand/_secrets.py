"""Keeping the secrets that this process has sent out of a test's report."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any

MASK = "•" * 8
# Masking anything shorter would wreck the report.
MIN_CHARACTERS = 3
# pytest cuts the middle out of a long value. This much of a secret on either side of the cut is taken for it.
MIN_CUT_CHARACTERS = 6


def marked_in(body: Any) -> Iterator[str]:
    """What a request marks as secret: in an action, in its steps, or for a replay."""
    if isinstance(body, dict):
        if body.get("secret"):
            value = body.get("text", body.get("value", ""))
            yield from map(str, value if isinstance(value, list | tuple) else [value])
        if isinstance(secrets := body.get("secrets"), dict):
            yield from map(str, secrets.values())
        if isinstance(steps := body.get("steps"), list | tuple):
            for step in steps:
                yield from marked_in(step)


def without_start_of(secret: str, text: str) -> str:
    """Masks the start of `secret` that `text` ends with, if any."""
    at = text.find(secret[:MIN_CUT_CHARACTERS], max(len(text) - len(secret) + 1, 0))
    while at >= 0 and not secret.startswith(text[at:]):
        at = text.find(secret[:MIN_CUT_CHARACTERS], at + 1)
    return text if at < 0 else text[:at] + MASK


class SentSecrets:
    """It has no room until the pytest plugin gives it some, so other programs keep no secret here."""

    def __init__(self) -> None:
        self._spellings: deque[str] = deque(maxlen=0)

    def keep(self, count: int) -> None:
        self._spellings = deque(self._spellings, maxlen=count)

    def add(self, *secrets: str) -> None:
        for part in (part for secret in secrets for part in re.split(r"[\n\r\t]", secret)):
            if len(part.strip()) >= MIN_CHARACTERS:
                spellings = {part, repr(part)[1:-1], ascii(part)[1:-1], repr(part.encode())[2:-1]}
                self._spellings.extend(spellings.difference(self._spellings))

    def masked(self, text: str) -> str:
        """Only whole words, since masking `pass` in `passed` would give it away."""
        for secret in sorted((it for it in self._spellings if it in text), key=len, reverse=True):
            start = r"(?:(?<!\w)|(?<=\\[nrt]))" if re.match(r"\w", secret) else ""
            end = r"(?!\w)" if re.match(r"\w", secret[-1]) else ""
            text = re.sub(start + re.escape(secret) + end, MASK, text)
        pieces = text.split("...")
        for secret in self._spellings:
            pieces[:-1] = [without_start_of(secret, piece) for piece in pieces[:-1]]
            pieces[1:] = [without_start_of(secret[::-1], piece[::-1])[::-1] for piece in pieces[1:]]
        return "...".join(pieces)


SENT = SentSecrets()
