"""A client for deskhand, a Linux desktop and browser that agents drive over HTTP."""

from deskhand import types as types
from deskhand._async.client import AsyncClient as AsyncClient
from deskhand._async.client import AsyncLease as AsyncLease
from deskhand._async.client import AsyncSession as AsyncSession
from deskhand._codes import *  # noqa: F403
from deskhand._errors import ApiError as ApiError
from deskhand._errors import CommandFailed as CommandFailed
from deskhand._errors import DeskhandError as DeskhandError
from deskhand._errors import IncompleteList as IncompleteList
from deskhand._errors import LeaseLost as LeaseLost
from deskhand._errors import Unreachable as Unreachable
from deskhand._errors import is_infrastructure_failure as is_infrastructure_failure
from deskhand._result import Result as Result
from deskhand._sync.client import Client as Client
from deskhand._sync.client import Lease as Lease
from deskhand._sync.client import Session as Session
