"""The versions of Claude Code that the scenarios run."""

import re

TESTED: tuple[str, ...] = ("2.1.314", "2.1.358")
_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")


def is_newer_than_tested(version: str) -> bool:
    return _numbers(version) > max(map(_numbers, TESTED))


def _numbers(version: str) -> tuple[int, ...]:
    match = _VERSION.match(version)
    return tuple(map(int, match.groups())) if match else ()
