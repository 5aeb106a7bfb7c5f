"""The sandbox "deskhand" for Inspect AI: each sample gets a leased desktop and a recorded session."""

from deskhand.inspect._config import DeskhandConfig as DeskhandConfig
from deskhand.inspect._episode import InfrastructureFailure as InfrastructureFailure
from deskhand.inspect._machine_use import machine_use as machine_use
from deskhand.inspect._sandbox import DeskhandSandbox as DeskhandSandbox
