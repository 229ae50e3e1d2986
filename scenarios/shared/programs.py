"""The programs that have scenarios, and the versions to run them on."""

import importlib
import os
from pathlib import Path

NAMES = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/driver.py"))


def stage_class(program):
    return importlib.import_module(f"scenarios.{program}.driver").Stage


def variable(program):
    """The environment variable that names versions to run in place of the tested ones."""
    return f"LOOKOUT_TEST_{program.upper()}"


def versions(program):
    return os.environ.get(variable(program), "").split() or stage_class(program).tested
