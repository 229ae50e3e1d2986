"""Which version of a program runs, and whether the scenarios have tested it."""

import re
from collections.abc import Collection
from pathlib import Path

from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.system.files import read_json
from tmux_lookout.system.processes import Process

_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")
_DEEPEST_IN_PACKAGE = 5


def from_npm(process: Process, package: str) -> str | None:
    """The version of the npm package that holds its program or script, if the name starts so."""
    script = next((word for word in (process.command() or [])[1:] if word[:1] != "-"), "")
    for path in filter(None, (process.program(), script)):
        for folder in Path(process.cwd() or "/", path).resolve().parents[:_DEEPEST_IN_PACKAGE]:
            match read_json(folder / "package.json"):
                case {"name": str(name), "version": str(version)} if name.startswith(package):
                    return (found := _VERSION.match(version)) and found[0]
    return None


def finding(name: str, version: str | None, tested: Collection[str]) -> Finding:
    """What `lookout doctor` says of a program that runs."""
    if version in tested:
        return Grade.OK, f"{name} {version} is running, a tested version"
    if version and min(map(_numbers, tested)) < _numbers(version) < max(map(_numbers, tested)):
        return Grade.OK, f"{name} {version} is running, between two tested versions"
    those = f"those tested ({', '.join(tested)})"
    if not (version and _numbers(version)):
        return Grade.NOTE, f"{name} is running, in a version that may not be among {those}"
    is_newer = _numbers(version) >= max(map(_numbers, tested))
    return Grade.NOTE, f"{name} {version} is {'newer' if is_newer else 'older'} than {those}"


def _numbers(version: str) -> tuple[int, ...]:
    match = _VERSION.match(version)
    return tuple(map(int, match.groups())) if match else ()
