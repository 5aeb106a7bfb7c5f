from harness.contract import ROOT

SUITE = ROOT / "examples/suite"
PROGRAMS = SUITE / "image/programs"
TASKS = {folder.name: folder for folder in sorted((SUITE / "tasks").glob("*/"))}
