"""A client for deskhand, a Linux desktop and browser that agents drive over HTTP."""

from deskhand import types as types
from deskhand._async import AsyncClient as AsyncClient
from deskhand._async import AsyncSession as AsyncSession
from deskhand._codes import *  # noqa: F403
from deskhand._errors import ApiError as ApiError
from deskhand._errors import CommandFailed as CommandFailed
from deskhand._errors import DeskhandError as DeskhandError
from deskhand._errors import Unreachable as Unreachable
from deskhand._result import Result as Result
from deskhand._sync import Client as Client
from deskhand._sync import Session as Session
