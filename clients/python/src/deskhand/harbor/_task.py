"""What a task asks of its machine, and what it can't have."""

from collections.abc import Iterator

from harbor.environments.definition import COMPOSE_FILE_NAME, DOCKERFILE_NAME
from harbor.models.task.config import NetworkMode, NetworkPolicy, StepConfig, TaskConfig
from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import task_has_any_separate_verifier
from pydantic import BaseModel, ConfigDict, ValidationError

from deskhand import types as t
from deskhand.harbor._errors import UnsupportedTask


class Wishes(BaseModel):
    """The table [metadata.deskhand] of task.toml."""

    model_config = ConfigDict(extra="forbid")

    labels: dict[str, str] | None = None
    screen: str | None = None
    snapshot: str | None = None
    agent_features: list[t.Feature] | None = None


def lease_for(task: Task, network: NetworkPolicy, *, is_verifier: bool) -> t.NewLease:
    if causes := list(_obstacles(task)):
        raise UnsupportedTask(f"The task {task.name} can't run on deskhand. {' '.join(causes)}")
    try:
        wishes = Wishes.model_validate(task.config.metadata.get("deskhand", {}))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors())
        raise UnsupportedTask(f"[metadata.deskhand] of the task {task.name} is wrong. {faults}") from None
    lease: t.NewLease = {}
    if wishes.labels:
        lease["labels"] = wishes.labels
    if wishes.screen:
        lease["screen"] = wishes.screen
    if network.network_mode != NetworkMode.PUBLIC:
        lease["allowHosts"] = network.allowed_hosts
    # On a verifier's machine, a snapshot would bring back the files that the agent had deleted.
    if wishes.snapshot and not is_verifier:
        lease["snapshot"] = wishes.snapshot
    if wishes.agent_features and not is_verifier:
        lease["agentFeatures"] = wishes.agent_features
    return lease


def check_users(task: Task, name: str, uid: str) -> None:
    """Every command runs as the desktop's user."""
    parts: list[TaskConfig | StepConfig] = [task.config, *(task.config.steps or [])]
    for part in parts:
        for user in (part.agent.user, part.verifier.user, *(hook.user for hook in part.verifier.collect)):
            if user is not None and str(user) not in (name, uid):
                raise UnsupportedTask(
                    f"The task {task.name} asks for the user {user}, but commands can only run as {name}. "
                    "Put what needs root into the machines' image."
                )


def _obstacles(task: Task) -> Iterator[str]:
    config, paths, steps = task.config, task.paths, task.config.steps or []
    remedy = "Start machines from an image that has what it needs, and ask for them by [metadata.deskhand] labels."
    has_own_verifier = task_has_any_separate_verifier(config)
    folders = [paths.environment_dir]
    if has_own_verifier:
        folders += [paths.tests_dir, *(paths.step_tests_dir(step.name) for step in steps)]
    for file in (folder / name for folder in folders for name in (DOCKERFILE_NAME, COMPOSE_FILE_NAME)):
        if file.exists():
            yield f"It has {file.relative_to(paths.task_dir)}, and a lease builds nothing. {remedy}"
    for environment in (config.environment, config.verifier.environment):
        if environment and environment.docker_image:
            yield f"It names the docker_image {environment.docker_image}, and a lease starts no container. {remedy}"
    if config.verifier.environment and (config.verifier.environment.gpus or config.verifier.environment.tpu):
        yield "Its verifier asks for a GPU or a TPU."
    if steps and has_own_verifier:
        yield (
            "It has steps and a separate verifier, so each trial would hold one machine while it waits for another, "
            "and the trials could block each other for good."
        )
