"""An agent that lets a model drive the desktop with its vendor's own computer tool."""

from contextlib import aclosing
from importlib import import_module, metadata
from typing import Any

from harbor.agents.base import BaseAgent
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import AgentSafetyRefusalError
from harbor.agents.options import AgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext, ModelUsage
from pydantic import Field

from deskhand._wire import route
from deskhand.harbor._environment import DeskhandEnvironment
from deskhand.harbor._machine import Machine
from deskhand.harbor.vendors.conversation import Conversation

VENDORS = ("anthropic", "openai", "gemini")
# A model may ask for several waits of 300 s in one turn.
TURN_SECONDS = 900


class Options(AgentOptions):
    max_turns: int = Field(default=50, ge=1, description="The most requests to the model.")
    kept_pictures: int = Field(default=10, ge=1, description="A request has fewer than twice as many pictures.")
    max_output_tokens: int = Field(default=8192, ge=1, description="Of one answer, thinking included.")
    tool: str | None = Field(default=None, description="The vendor's tool, or for Gemini its environment.")
    acknowledge_safety_checks: bool = Field(default=False, description="Agree whenever the model asks to confirm.")


class ComputerAgent(BaseAgent):
    """It runs in Harbor's process, so the vendor's key never reaches the machine."""

    capabilities = AgentCapabilities(atif=True)
    options_model = Options
    options: Options

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._vendor, _, self._model = (self.model_name or "").partition("/")
        if self._vendor not in VENDORS or not self._model:
            forms = ", ".join(f"{vendor}/MODEL" for vendor in VENDORS)
            raise ValueError(f"--model must be one of {forms}, and is {self.model_name!r}.")
        # Only the one that is needed, since each SDK takes long to import.
        self._conversation: type[Conversation] = import_module(f"deskhand.harbor.vendors.{self._vendor}").Chat

    @staticmethod
    def name() -> str:
        return "deskhand-computer"

    def version(self) -> str | None:
        try:
            return metadata.version("deskhand")
        except metadata.PackageNotFoundError:
            return None

    async def setup(self, environment: BaseEnvironment) -> None:
        _machine_of(environment)
        self._conversation.find_key(self._get_env)

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        machine, options = _machine_of(environment), self.options
        declared = await self._call(machine, "GET", params={self._conversation.TOOL_QUERY: options.tool})
        chat = self._conversation(self._model, instruction, declared, options.max_output_tokens, self._get_env)
        async with aclosing(chat):
            for turns in range(1, options.max_turns + 1):
                chat.forget_pictures(options.kept_pictures)
                turn = await chat.ask()
                # After each turn, since a time-out may end the run.
                self._count(context, chat.usage)
                context.metadata = {"turns": turns, "finished": False}
                if not chat.answer(await self._carry_out(machine, turn)):
                    context.metadata["finished"] = True
                    return

    async def _carry_out(self, machine: Machine, turn: dict[str, Any]) -> dict[str, Any]:
        if self.options.acknowledge_safety_checks:
            turn = turn | {"acknowledge": True}
        results = await self._call(machine, "POST", json=turn)
        if error := results["deskhand"].get("error"):
            details = error.get("details") or {}
            if "safetyChecks" in details or "blocked" in details:
                raise AgentSafetyRefusalError(error["message"])
            # A turn answers 200 even if its machine broke, and the model should not be paid to look at that.
            await machine.look_for_loss()
            machine.raise_loss()
        return results

    async def _call(self, machine: Machine, method: str, **options: Any) -> dict[str, Any]:
        async with machine.watched():
            path = route("providers", self._vendor)
            return dict((await machine.lease.agent.request(method, path, timeout=TURN_SECONDS, **options)).json())

    def _count(self, context: AgentContext, usage: ModelUsage) -> None:
        context.n_input_tokens, context.n_cache_tokens = usage.n_input_tokens, usage.n_cache_tokens
        context.n_output_tokens, context.model_usage = usage.n_output_tokens, {self._model: usage}


def _machine_of(environment: BaseEnvironment) -> Machine:
    if not isinstance(environment, DeskhandEnvironment):
        raise ValueError("ComputerAgent needs --env deskhand.harbor:DeskhandEnvironment.")
    return environment.machine
