"""The provider that Inspect calls."""

from typing import Any, Literal, overload

import anyio
from inspect_ai.util import ExecResult, SandboxEnvironment, SandboxEnvironmentConfigType, sandboxenv

from deskhand import AsyncLease, AsyncSession
from deskhand import types as t
from deskhand.inspect import _computer
from deskhand.inspect._cleanup import require_cleanup
from deskhand.inspect._config import DeskhandConfig, connect, read_config
from deskhand.inspect._episode import Episode
from deskhand.inspect._shell import Shell


class DeskhandSandbox(SandboxEnvironment):
    """Commands and files have the lease's token, and computer() has the agent's."""

    def __init__(self, episode: Episode, health: t.Health) -> None:
        super().__init__()
        self.episode = episode
        self._shell, self._computer = Shell(episode.session, health), _computer.Computer(episode)

    @property
    def lease(self) -> AsyncLease:
        return self.episode.lease

    @property
    def session(self) -> AsyncSession:
        """For a set-up or a scorer that needs more than commands and files."""
        return self.episode.session

    @classmethod
    def config_files(cls) -> list[str]:
        return ["deskhand.yaml"]

    @classmethod
    def config_deserialize(cls, config: dict[str, Any]) -> DeskhandConfig:
        return DeskhandConfig.model_validate(config)

    @classmethod
    async def task_init(cls, task_name: str, config: SandboxEnvironmentConfigType | None) -> None:
        """A wrong address, token or configuration fails once here, and not in every sample."""
        read_config(config)
        async with connect() as client:
            await client.machines()

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        require_cleanup()
        episode = await Episode.start(task_name, read_config(config))
        try:
            async with episode.watched():
                return {"default": cls(episode, await episode.lease.health())}
        except BaseException:
            await episode.finish(interrupted=True)
            raise

    @classmethod
    async def sample_cleanup(
        cls,
        task_name: str,
        config: SandboxEnvironmentConfigType | None,
        environments: dict[str, SandboxEnvironment],
        interrupted: bool,
    ) -> None:
        for environment in environments.values():
            await environment.as_type(cls).episode.finish(interrupted)

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        if _computer.is_search(cmd):
            return ExecResult(True, 0, "", "")
        async with self.episode.watched():
            await self._shell.check_user(user)
            if not _computer.is_call(cmd):
                return await self._shell.run(cmd, input, cwd, env or {}, timeout)
            with anyio.fail_after(timeout):
                return ExecResult(True, 0, await self._computer.answer(cmd), "")

    async def write_file(self, file: str, contents: str | bytes, *, user: str | None = None) -> None:
        async with self.episode.watched():
            await self._shell.check_user(user)
            await self._shell.write(file, contents)

    @overload
    async def read_file(self, file: str, text: Literal[True] = True, *, user: str | None = None) -> str: ...

    @overload
    async def read_file(self, file: str, text: Literal[False], *, user: str | None = None) -> bytes: ...

    async def read_file(self, file: str, text: bool = True, *, user: str | None = None) -> str | bytes:
        async with self.episode.watched():
            await self._shell.check_user(user)
            contents = await self._shell.read(file)
        return contents.decode() if text else contents


# As a decorator, it would hide the class from type checkers.
sandboxenv(name="deskhand")(DeskhandSandbox)
