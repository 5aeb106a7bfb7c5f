"""Inspect's scorer. It copies a task's artifact out of the machine, and runs the checker on this computer."""

import io
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path, PurePosixPath

from inspect_ai.scorer import Score, Scorer, Target, grouped, mean, scorer
from inspect_ai.solver import TaskState
from inspect_ai.util import OutputLimitExceededError, sandbox, subprocess

SUITE = Path(__file__).parent
ARCHIVE = ".artifact.tar"


def unpack(archive: bytes, folder: Path) -> None:
    """The agent's machine made the archive, so it is trusted with nothing but plain files and folders."""
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r:") as tar:
        for member in tar:
            path = PurePosixPath(member.name)
            if path.is_absolute() or ".." in path.parts or member.type not in (tarfile.REGTYPE, tarfile.DIRTYPE):
                raise tarfile.TarError(f"{member.name} is no plain file or folder of the home")
            if member.issparse():
                raise tarfile.TarError(f"{member.name} is sparse")
            if contents := tar.extractfile(member):
                (folder / path).write_bytes(contents.read())
            else:
                (folder / path).mkdir(exist_ok=True)


@scorer(metrics=[grouped(mean(), "task")])
def checker() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        task = SUITE / "tasks" / str(state.sample_id)
        config = tomllib.loads((task / "task.toml").read_text())
        seconds, [artifact] = config["verifier"]["timeout_sec"], config["artifacts"]
        commands = [["bash", "-c", hook["command"]] for hook in config["verifier"]["collect"]]
        for command in [*commands, ["tar", "-cf", ARCHIVE, "-C", artifact["source"], "."]]:
            done = await sandbox().exec(command, timeout=seconds)
            if not done.success:
                return Score(value=0, explanation=f"The home could not be copied: {done.stderr}")

        with tempfile.TemporaryDirectory() as home:
            try:
                unpack(await sandbox().read_file(ARCHIVE, text=False), Path(home))
            except (tarfile.TarError, OutputLimitExceededError) as error:
                return Score(value=0, explanation=f"The home could not be copied: {error}")
            judge = str(SUITE / "image/programs/judge.py")
            judged = await subprocess([sys.executable, judge, str(task / "tests"), home], timeout=seconds)
        if not judged.success:
            raise RuntimeError(f"The checker of {task.name} failed: {judged.stderr}")
        return Score(value=int(judged.stdout), explanation=judged.stderr.strip())

    return score
