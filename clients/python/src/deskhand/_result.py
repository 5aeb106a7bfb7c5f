"""What an action or a command answers."""

import base64
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from deskhand.types import Envelope, Report


@dataclass(frozen=True, repr=False)
class Result:
    """`result["url"]` is short for `result.data["url"]`, which is typed."""

    envelope: Envelope

    @property
    def data(self) -> Report:
        """What a program reads: the envelope's structuredContent."""
        return self.envelope["structuredContent"]

    @property
    def ok(self) -> bool:
        return self.data["ok"]

    @property
    def text(self) -> str:
        """What a model reads."""
        return "\n".join(block["text"] for block in self.envelope["content"] if block["type"] == "text")

    @property
    def images(self) -> list[bytes]:
        return [base64.b64decode(block["data"]) for block in self.envelope["content"] if block["type"] == "image"]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the last picture to a file."""
        if not (images := self.images):
            raise ValueError("This result has no picture. Ask for one with capture=True.")
        Path(path).write_bytes(images[-1])

    def get(self, field: str, default: Any = None) -> Any:
        return self.data.get(field, default)

    def __getitem__(self, field: str) -> Any:
        return cast(dict[str, Any], self.data)[field]

    def __contains__(self, field: str) -> bool:
        return field in self.data

    def __bool__(self) -> bool:
        """So that `assert session.exec(...)` checks the exit code."""
        return self.ok

    def __repr__(self) -> str:
        return f"<Result {self.text[:200]!r}>"
