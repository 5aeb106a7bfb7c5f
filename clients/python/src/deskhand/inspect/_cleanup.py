"""Refusing an eval that skips the sandboxes' clean-up, of which only a hook can learn."""

from inspect_ai.hooks import Hooks, TaskEnd, TaskStart, hooks

from deskhand import DeskhandError
from deskhand.inspect import _sample
from deskhand.inspect._config import has_token

_evals_without_cleanup: set[str] = set()


@hooks(name="cleanup", description="Checks that samples will give their deskhand machines back.")
class CleanupWatch(Hooks):
    def enabled(self) -> bool:
        return has_token()

    async def on_task_start(self, data: TaskStart) -> None:
        if data.spec.config.sandbox_cleanup is False:
            _evals_without_cleanup.add(data.eval_id)

    async def on_task_end(self, data: TaskEnd) -> None:
        _evals_without_cleanup.discard(data.eval_id)


def require_cleanup() -> None:
    if _sample.eval_id() in _evals_without_cleanup:
        raise DeskhandError(
            "The sandbox deskhand can't run with --no-sandbox-cleanup: its clean-up checks that a sample kept its"
            " machine, and frees that machine for the next. To see what happened, open the sample's recording."
        )
