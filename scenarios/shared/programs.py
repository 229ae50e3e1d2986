"""The programs that have scenarios, and the versions to run them on."""

import importlib
import os
from pathlib import Path

NAMES = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/driver.py"))


def stage_class(program):
    return importlib.import_module(f"scenarios.{program}.driver").Stage


def versions(program):
    """Those in LOOKOUT_TEST_<PROGRAM>, or else the tested ones."""
    return (
        os.environ.get(f"LOOKOUT_TEST_{program.upper()}", "").split() or stage_class(program).tested
    )
