"""The client that makes leases."""

import os
from pathlib import Path

from deskhand import AsyncClient


def connect() -> AsyncClient:
    """With the token that can only lease if there is one, and else with the usual one."""
    if token := os.environ.get("DESKHAND_LEASE_TOKEN"):
        return AsyncClient(token=token)
    if file := os.environ.get("DESKHAND_LEASE_TOKEN_FILE"):
        return AsyncClient(token=Path(file).read_text().strip())
    return AsyncClient()
