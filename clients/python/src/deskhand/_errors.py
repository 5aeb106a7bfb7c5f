"""What the client raises."""

from typing import Any

from deskhand._result import Result


class DeskhandError(Exception):
    """The base of all the others."""


class Unreachable(DeskhandError):
    """No answer of deskhand's came, though the call was tried again."""


class CommandFailed(DeskhandError):
    """A command that was run with check=True ended with another code than 0."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return self.result.text


class ApiError(DeskhandError):
    """The service refused or failed. Each known code has a subclass; a newer code raises this class itself."""

    code = ""

    def __init__(self, status: int, body: dict[str, Any]) -> None:
        super().__init__(status, body)
        error = body["error"]
        self.status = status
        self.code = error["code"]
        self.message: str = error.get("message", "")
        self.remedy: str = error.get("remedy", "")
        self.details: dict[str, Any] = error.get("details") or {}
        # An action's whole reply, with the steps that a batch completed and its picture.
        self.result = Result(body) if "structuredContent" in body else None  # type: ignore[arg-type]

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.remedy}".strip()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"
