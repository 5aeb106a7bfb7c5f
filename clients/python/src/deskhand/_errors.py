"""What the client raises and warns of."""

import warnings
from typing import Any

from deskhand._result import Result


class DeskhandError(Exception):
    """The base of all the others."""


class Unreachable(DeskhandError):
    """No answer of deskhand's came, though the call was tried again."""


class LeaseLost(DeskhandError):
    """A lease ended before its release, or its machine could not be reached to release it. `__cause__` says how."""


class IncompleteList(UserWarning):
    """A gateway could not ask some machines, so their part of a list is missing. `unreachable` counts them."""

    def __init__(self, path: str, unreachable: int) -> None:
        super().__init__(path, unreachable)
        self.path, self.unreachable = path, unreachable

    def __str__(self) -> str:
        return f"The list {self.path} may be incomplete: {self.unreachable} of the machines could not be asked."


# By default Python would tell only of the first such list. Filters that the program sets come before this one.
warnings.filterwarnings("always", category=IncompleteList, append=True)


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


def is_infrastructure_failure(error: BaseException) -> bool:
    """Whether the machine or the lease was lost. A browser that crashed is not that, since an agent can cause it."""
    if isinstance(error, BaseExceptionGroup):
        return any(map(is_infrastructure_failure, error.exceptions))
    if not isinstance(error, ApiError):
        return isinstance(error, LeaseLost | Unreachable)
    component = error.details.get("component")
    match error.code:
        case "lease_expired" | "interrupted":
            return True
        case "unavailable":
            return "machine" in error.details or component in ("machine", "machines", "service", "journal")
        case "restarted":
            return component == "service"
        case "unauthorized" | "not_found":
            return bool(error.details.get("unreachable"))
    return False
