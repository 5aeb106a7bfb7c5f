"""Harbor's environment over leases."""

import asyncio
import inspect
import shlex
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from harbor.environments.base import BaseEnvironment, EnvironmentPath, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities, EnvironmentResourceCapabilities
from harbor.environments.options import EnvironmentOptions
from harbor.models.task.config import MCPServerConfig
from harbor.trial.hooks import TrialEvent, TrialHookEvent
from harbor.trial.trial import Trial
from pydantic import Field

from deskhand import AsyncLease, DeskhandError, NotFound, is_infrastructure_failure
from deskhand import types as t
from deskhand.harbor import _report, _task
from deskhand.harbor._connection import connect
from deskhand.harbor._errors import MachineLost, SetupFailed, UnsupportedTask
from deskhand.harbor._machine import Machine

# The longest that the service allows. The task's build_timeout_sec usually ends the wait sooner.
WAIT_MS = 3_600_000
REPORT_SECONDS = 120
# A lost machine may never answer, and the retry waits for this.
LOSS_REPORT_SECONDS = 10
SETUP_SCRIPT = "setup.sh"
MCP_COMMAND = "/runtime/deskhand-mcp"
# MCP clients hand their servers few variables, so the command carries its own.
WRITE_MCP_COMMAND = (
    '{ echo "#!/bin/bash"; declare -p DESKHAND_URL DESKHAND_TOKEN DESKHAND_SESSION && '
    f'printf "exec %q mcp\\n" "$(command -v deskhand)"; }} > {MCP_COMMAND} && chmod 700 {MCP_COMMAND}'
)


class Options(EnvironmentOptions):
    record: bool = Field(default=True, description="Film each trial, and keep a picture of each act.")
    mcp: bool = Field(default=True, description="Give the desktop to an agent that takes MCP servers.")
    accept_guard: bool = Field(
        default=False, description="Run a task that limits the network even where a program could ignore the limit."
    )


class DeskhandEnvironment(BaseEnvironment):
    """Each trial has a lease and a session. A separate verifier gets another lease, after the agent's has ended."""

    options_model = Options
    options: Options

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._trial = _calling_trial()
        self._machine: Machine | None = None
        self._held = AsyncExitStack()
        self._is_agent_running = False
        # The trial has its agent's environment already when it makes a verifier's.
        self._main: DeskhandEnvironment = getattr(self._trial, "agent_environment", self)
        self._machines: list[Machine] = []
        if self._main is self:
            self._trial.add_hook(TrialEvent.AGENT_START, self._on_agent_event)
            self._trial.add_hook(TrialEvent.AGENT_END, self._on_agent_event)
            self._trial.add_hook(TrialEvent.END, self._on_end)

    @staticmethod
    def type() -> str:
        return "deskhand"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities(
            disable_internet=True,
            network_allowlist=True,
            network_allowlist_hostnames=True,
            network_allowlist_wildcard_hostnames=True,
            network_allowlist_ipv4_addresses=True,
            network_allowlist_ipv6_addresses=True,
        )

    @classmethod
    def resource_capabilities(cls) -> EnvironmentResourceCapabilities:
        """A machine has the size that it was started with."""
        return EnvironmentResourceCapabilities(fractional_cpus=True)

    @classmethod
    def preflight(cls, kwargs: dict[str, Any] | None = None) -> None:
        super().preflight(kwargs)
        try:
            connect()
        except (DeskhandError, OSError) as error:
            raise SystemExit(f"Set DESKHAND_URL and DESKHAND_LEASE_TOKEN. {error}") from None

    def _validate_definition(self) -> None:
        """`start` does that, since an exception from here would cancel the job's other trials."""

    @property
    def machine(self) -> Machine:
        if self._machine is None:
            raise RuntimeError("The trial has no machine.")
        return self._machine

    async def start(self, force_build: bool) -> None:
        is_verifier = self._main is not self
        if loss := self._main._loss():
            raise MachineLost(str(loss))
        if self._host_mounts:
            raise UnsupportedTask("A leased machine can't mount the folders of this computer.")
        wanted = _task.lease_for(self._trial.task, self.network_policy, is_verifier=is_verifier)
        self._machine = machine = await self._take_machine(wanted)
        self._main._machines.append(machine)
        await machine.prepare(self.task_env_config.workdir)
        _task.check_users(self._trial.task, machine.user, machine.uid)
        if "allowHosts" in wanted:
            await self._check_boundary()
        if not is_verifier:
            await self._set_up()
            await self._offer_mcp()

    async def _take_machine(self, wanted: t.NewLease) -> Machine:
        client = await self._held.enter_async_context(connect())
        try:
            wanted["waitMs"] = WAIT_MS
            lease = await client.start_lease(**wanted)
            self._held.push_async_callback(_release, lease)
            if self._main is not self:
                return Machine(lease, await lease.start_session(label=f"Verifier of {self._trial.config.trial_name}"))
            described = _report.session_for(self._trial)
            described["record"] = self.options.record
            session = await lease.start_session(**described)
        except DeskhandError as error:
            if is_infrastructure_failure(error):
                raise MachineLost(f"The trial got no machine: {error}") from error
            if isinstance(error, NotFound):
                raise UnsupportedTask(
                    f"No machine has what the task {self._trial.task.name} asks for: {error}"
                ) from None
            raise
        _report.write_link(self._trial, session, lease.machine)
        return Machine(lease, session)

    async def _check_boundary(self) -> None:
        async with self.machine.watched():
            network = (await self.machine.lease.health())["network"]
        if network["enforcement"] != "boundary" and not self.options.accept_guard:
            raise UnsupportedTask(
                f"The task limits the network, but on the machine {self.machine.lease.machine} a program can go around "
                "the limit. Start the machines with enforce_hosts, or pass --ek accept_guard=true."
            )

    async def _set_up(self) -> None:
        if not (self.environment_dir / SETUP_SCRIPT).is_file():
            return
        copy = self.machine.new_temp_path()
        await self.upload_dir(self.environment_dir, copy)
        done = await self.exec(f"bash ./{SETUP_SCRIPT}", cwd=copy)
        if done.return_code != 0:
            output = f"{done.stdout}{done.stderr}".strip()[-_report.MAX_NOTE_CHARACTERS :]
            raise SetupFailed(f"environment/{SETUP_SCRIPT} ended with {done.return_code}: {output}")
        await self.machine.check(f"chmod -R u+w {shlex.quote(copy)} && rm -r {shlex.quote(copy)}")

    async def _offer_mcp(self) -> None:
        agent = self._trial.agent
        if self.options.mcp and agent.capabilities.mcp_servers:
            await self.machine.check(WRITE_MCP_COMMAND, env=self._agent_variables())
            if all(server.name != "deskhand" for server in agent.mcp_servers):
                server = MCPServerConfig(name="deskhand", transport="stdio", command=MCP_COMMAND)
                agent.mcp_servers = [*agent.mcp_servers, server]

    def _agent_variables(self) -> dict[str, str]:
        """Never the lease's own token: the agent could read it from a process, and score itself."""
        return {"DESKHAND_TOKEN": self.machine.lease.agent_token, "DESKHAND_SESSION": self.machine.session.id}

    async def stop(self, delete: bool) -> None:
        """The lease ends even without `delete`, since nothing would renew it."""
        async with self._held:
            if (machine := self._machine) is None:
                return
            self._machine = None
            await machine.look_for_loss()
            if self._main is self and not machine.loss:
                try:
                    await machine.session.end()
                    await _report.save_trajectory(self._trial, machine.session)
                except DeskhandError as error:
                    self.logger.warning("The trajectory of %s was not saved: %s", self.session_id, error)

    def _loss(self) -> MachineLost | None:
        return next((machine.loss for machine in self._machines if machine.loss), None)

    async def _on_agent_event(self, event: TrialHookEvent) -> None:
        self._is_agent_running = event.event == TrialEvent.AGENT_START

    async def _on_end(self, _: TrialHookEvent) -> None:
        """It runs before the job's own hooks, which count the result."""
        if loss := self._loss():
            _report.blame_machine(self._trial, loss)
        if not self._machines or self._trial.config.is_regrade:
            return
        try:
            async with connect() as client, asyncio.timeout(LOSS_REPORT_SECONDS if loss else REPORT_SECONDS):
                await _report.send_result(self._trial, client.attach(self._machines[0].session.id))
        except (DeskhandError, TimeoutError) as error:
            if not loss:
                self.logger.warning("The result of %s is not in its session: %r", self.session_id, error)

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        """Harbor asks for root even to read or chmod files that the desktop's user owns, so `user` is ignored."""
        variables = (self._agent_variables() if self._is_agent_running else {}) | (self._merge_env(env) or {})
        job = await self.machine.run(command, cwd=cwd, env=variables, seconds=timeout_sec)
        if job["timedOut"]:
            raise RuntimeError(f"Command timed out after {timeout_sec} seconds")
        if job["truncated"]:
            self.logger.warning("The middle of a command's output is missing: it is over max_output_bytes.")
        if callback := self._output_callback():
            await callback(job["stdout"], "stdout")
            await callback(job["stderr"], "stderr")
        code = job.get("exitCode")
        return ExecResult(stdout=job["stdout"], stderr=job["stderr"], return_code=-1 if code is None else code)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        await self.machine.upload_file(Path(source_path), target_path)

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        await self.machine.upload_dir(Path(source_dir), target_dir, task_dir=self._trial.task.task_dir)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        await self.machine.download_file(source_path, Path(target_path))

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        # Harbor asks for the logs of a trial that could not start, too.
        if self._machine:
            await self._machine.download_dir(source_dir, Path(target_dir))

    async def download_dir_with_exclusions(
        self, *, source_dir: str, target_dir: Path | str, exclude: list[str]
    ) -> None:
        """Harbor's own gives up the whole folder over one link that leads out of it."""
        await self.machine.download_dir(source_dir, Path(target_dir), exclude)

    async def empty_dirs(self, dirs: Sequence[EnvironmentPath], *, chmod: bool = True) -> ExecResult | None:
        return await super().empty_dirs([self.machine.real(it) for it in dirs], chmod=False)

    async def ensure_dirs(self, dirs: Sequence[EnvironmentPath], *, chmod: bool = True) -> ExecResult | None:
        return await super().ensure_dirs([self.machine.real(it) for it in dirs], chmod=False)


async def _release(lease: AsyncLease) -> None:
    """A loss that comes after the last look at the session takes nothing from the trial."""
    with suppress(DeskhandError):
        await lease.release()


def _calling_trial() -> Trial:
    """Harbor gives an environment neither its task, nor the agent, nor the reward. The trial that makes it has them."""
    frame = inspect.currentframe()
    while frame:
        if isinstance(trial := frame.f_locals.get("self"), Trial):
            return trial
        frame = frame.f_back
    raise DeskhandError("DeskhandEnvironment works only inside a trial, such as one of `harbor run`.")
