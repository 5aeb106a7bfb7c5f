"""What the vendors have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from harbor.agents.installed import base as errors
from harbor.models.agent.context import ModelUsage

Json = dict[str, Any]
Variables = Callable[[str], str | None]


class Conversation(ABC):
    KEY_VARIABLE: ClassVar[str]
    # The query of GET /v1/providers/VENDOR that chooses the tool.
    TOOL_QUERY: ClassVar[str] = "tool"

    def __init__(self, model: str, instruction: str, declared: Json, max_tokens: int, variables: Variables) -> None:
        self.model, self.declared, self.max_tokens = model, declared, max_tokens
        self.usage = ModelUsage()
        # Parts of the history, oldest first.
        self.pictures: list[Json] = []
        self.begin(instruction, self.find_key(variables), variables)

    @classmethod
    def find_key(cls, variables: Variables) -> str:
        if key := variables(cls.KEY_VARIABLE):
            return key
        raise errors.AgentAuthenticationError(f"Set {cls.KEY_VARIABLE}.")

    def forget_pictures(self, kept: int) -> None:
        """Many go at a time, so that a cached prompt lasts."""
        if len(self.pictures) >= 2 * kept:
            for picture in self.pictures[:-kept]:
                self.blank(picture)
            del self.pictures[:-kept]

    def count(self, *, read: int | None, cached: int | None, written: int | None) -> None:
        """`read` includes `cached`."""
        self.usage.n_input_tokens += read or 0
        self.usage.n_cache_tokens += cached or 0
        self.usage.n_output_tokens += written or 0

    @abstractmethod
    def begin(self, instruction: str, key: str, variables: Variables) -> None: ...

    @abstractmethod
    async def ask(self) -> Json:
        """The model's next turn, as POST /v1/providers/VENDOR takes it."""

    @abstractmethod
    def answer(self, results: Json) -> bool:
        """Adds what that route returned to the history. False if the model had called nothing."""

    @abstractmethod
    def blank(self, picture: Json) -> None: ...

    @abstractmethod
    async def aclose(self) -> None: ...


def failure(status: int | None, cause: Exception) -> Exception:
    """Harbor counts the reward after any exception that it doesn't know, which would blame the agent for an outage."""
    kinds: dict[int | None, type[Exception]] = {
        None: errors.NetworkConnectionError,
        401: errors.AgentAuthenticationError,
        403: errors.AgentAuthenticationError,
        404: errors.ModelNotFoundError,
        429: errors.ApiRateLimitError,
    }
    return kinds.get(status, errors.UnknownApiError)(f"The request to the model failed: {cause}")
