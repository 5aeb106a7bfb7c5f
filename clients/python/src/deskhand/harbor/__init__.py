"""Runs Harbor's trials on leased machines: `harbor run --env deskhand.harbor:DeskhandEnvironment`."""

from importlib.util import find_spec

if find_spec("harbor") is None:
    raise ImportError("deskhand.harbor needs Python 3.12 and the extra: pip install 'deskhand[harbor]'")

from deskhand.harbor._agent import ComputerAgent
from deskhand.harbor._environment import DeskhandEnvironment
from deskhand.harbor._errors import MachineLost, SetupFailed, UnsupportedTask

__all__ = ["ComputerAgent", "DeskhandEnvironment", "MachineLost", "SetupFailed", "UnsupportedTask"]
