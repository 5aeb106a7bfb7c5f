"""Inspect's own tests for providers, and what they leave open."""

import pytest
from inspect_ai.util import OutputLimitExceededError, SandboxUserUnsupportedError
from inspect_ai.util._sandbox.self_check import *  # noqa: F403

from deskhand.inspect import DeskhandConfig, DeskhandSandbox
from harness.service import DESKTOP_USER

pytestmark = pytest.mark.anyio

# They add an account as root. docs/inspect.md names them.
NEED_ROOT = ["test_exec_as_user", "test_read_file_as_user", "test_write_file_as_user"]


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def leased(anyio_backend):
    environments = await DeskhandSandbox.sample_init("conformance", DeskhandConfig(record=False), {})
    yield environments["default"]
    await DeskhandSandbox.sample_cleanup("conformance", None, environments, False)


@pytest.fixture
def sandbox_env(leased, request):
    if request.node.originalname in NEED_ROOT:
        request.applymarker(pytest.mark.xfail(raises=SandboxUserUnsupportedError, strict=True))
    return leased


async def test_the_desktops_own_user_may_be_named(sandbox_env):
    assert (await sandbox_env.exec(["whoami"], user=DESKTOP_USER)).stdout == f"{DESKTOP_USER}\n"


@pytest.mark.parametrize("options", [{}, {"cwd": "/usr"}, {"input": b"\0"}])
@pytest.mark.parametrize("argument", ["x", "x" * 40_000], ids=["short", "long"])
async def test_the_command_guard_holds_however_a_command_travels(sandbox_env, options, argument):
    with pytest.raises(PermissionError, match="denylist"):
        await sandbox_env.exec(["/nowhere/mkfs.none", argument], **options)


async def test_words_stay_text_and_no_temporary_file_is_left(sandbox_env):
    words = ["$(touch made)", "'", "a\nb", "é" * 20_000]
    result = await sandbox_env.exec(["sh", "-c", 'printf "%s|" "$PWD" "$BASH_ENV" "$@"', "sh", *words], cwd="/usr")
    assert result.stdout.split("|") == ["/usr", "", *words, ""]
    assert (await sandbox_env.exec(["A=1"])).returncode == 127
    for cwd in ["missing", "/missing"]:
        assert "missing" in (result := await sandbox_env.exec(["true"], cwd=cwd)).stderr and not result.success
    with pytest.raises(TimeoutError):
        await sandbox_env.exec(["sleep", "60"], input=b"\0", timeout=1)
    assert ".inspect-" not in (await sandbox_env.exec(["sh", "-c", 'ls -A "$TMPDIR"'])).stdout


async def test_output_that_was_cut_is_an_error(sandbox_env):
    with pytest.raises(OutputLimitExceededError):
        await sandbox_env.exec(["seq", "500000"])
