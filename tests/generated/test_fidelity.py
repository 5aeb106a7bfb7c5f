"""A short run of scripts/fidelity: one form of each toolkit."""

import os
import subprocess
import sys

import pytest

from harness.contract import ROOT
from harness.fuzzing import SCALE, SEED
from harness.service import BINARY


@pytest.mark.timeout(600 * SCALE)
def test_no_reply_is_false_on_generated_forms():
    # Six forms from a multiple of nine on have each toolkit once.
    options = [f"--binary={BINARY}", f"--acts={150 * SCALE}", f"--seed={9 * int(SEED)}", "--machines=1"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    run = subprocess.run([sys.executable, "-m", "trials", *options], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
