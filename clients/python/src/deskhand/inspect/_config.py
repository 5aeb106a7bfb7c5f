"""What a task asks of its machines, and where the token comes from."""

import os
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field

from deskhand import AsyncClient, DeskhandError
from deskhand import types as t

# Inspect tells every model that the screen of its computer tool has this size.
COMPUTER_SCREEN = "1366x768"
LONGEST_WAIT_MS = 3_600_000
TOKEN_VARIABLES = ("DESKHAND_LEASE_TOKEN", "DESKHAND_LEASE_TOKEN_FILE", "DESKHAND_TOKEN", "DESKHAND_TOKEN_FILE")


class DeskhandConfig(BaseModel):
    """The names are those of a lease and a session. Inspect writes it to the log, so it has no token."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    labels: dict[str, str] | None = None
    snapshot: str | None = None
    allowHosts: list[str] | None = None
    agentFeatures: list[t.Feature] | None = None
    screen: str = COMPUTER_SCREEN
    waitMs: int = Field(default=LONGEST_WAIT_MS, ge=0, le=LONGEST_WAIT_MS)
    ttlSeconds: int | None = None
    record: bool = True
    run: str | None = None
    passScore: float = 1

    def __hash__(self) -> int:
        """Inspect uses it as a key, and lists and dictionaries have no hash."""
        return hash((self.snapshot, self.screen, self.run))

    def new_lease(self) -> t.NewLease:
        return {
            "labels": self.labels,
            "snapshot": self.snapshot,
            "allowHosts": self.allowHosts,
            "agentFeatures": self.agentFeatures,
            "screen": self.screen,
            "waitMs": self.waitMs,
            "ttlSeconds": self.ttlSeconds,
        }


def read_config(given: BaseModel | str | None) -> DeskhandConfig:
    """A text is the path of a YAML or JSON file, or else JSON itself."""
    if isinstance(given, str):
        text = given if given.lstrip().startswith("{") else Path(given).read_text("utf-8")
        return DeskhandConfig.model_validate(yaml.safe_load(text) or {})
    if given is None or isinstance(given, DeskhandConfig):
        return given or DeskhandConfig()
    raise TypeError(f"The sandbox deskhand takes a DeskhandConfig, not a {type(given).__name__}.")


def has_token() -> bool:
    return any(map(os.environ.get, TOKEN_VARIABLES))


def connect() -> AsyncClient:
    """With the lease token if there is one, since no more is needed."""
    if not has_token():
        raise DeskhandError("The sandbox deskhand has no token. Set DESKHAND_LEASE_TOKEN, and DESKHAND_URL.")
    if token := os.environ.get("DESKHAND_LEASE_TOKEN"):
        return AsyncClient(token=token)
    if file := os.environ.get("DESKHAND_LEASE_TOKEN_FILE"):
        return AsyncClient(token=Path(file).read_text("utf-8"))
    return AsyncClient()
