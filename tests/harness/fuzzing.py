"""How much generated or repeated input a run takes, and which."""

import os

SCALE = int(os.environ.get("FUZZ_SCALE", 1))
SEED = os.environ.get("FUZZ_SEED", "1")
