"""The conditions that an agent runs under, in a form that can be stored and compared later."""

import functools
import hashlib
import os
import re
import shutil
from collections.abc import Mapping, Sequence

import psutil

from tmux_lookout.restore.session_file import Conditions, resuming
from tmux_lookout.system import confinement, machine
from tmux_lookout.system.processes import UNREADABLE, Process
from tmux_lookout.system.secrets import mask

_FOR_ANY_PROGRAM = re.compile("HOME|LD_PRELOAD|DYLD_INSERT_LIBRARIES|(?i:(https?|all|no)_proxy)")
_SALT = os.urandom(16).hex()


def read(
    program: str, process: Process, cwd: str, started_by: int, salt: str = _SALT
) -> Conditions | None:
    """None if the process cannot be read. `started_by` is the ancestor that is no wrapper of it."""
    limits = confinement.limits(process.pid, started_by)
    command, environment = process.command(), process.environment()
    try:
        files = [psutil.Process(process.pid).exe()]
    except UNREADABLE:
        return None
    if not command or not environment:
        return None
    named = named_in(command, program)
    files += (os.path.realpath(word) for word in named if os.path.isabs(word))
    on_path = shutil.which(program, path=environment.get("PATH", ""))
    folder = os.path.dirname(on_path or "".join(named[:1]))
    return Conditions(
        limits=tuple(sorted(mask(each) if each.isprintable() else ascii(each) for each in limits)),
        salt=salt,
        variables=tuple(
            (name, _check_value(salt, name, value))
            for name, value in sorted(_variables(program, environment, cwd).items())
            if value and name.isprintable()
        ),
        files=tuple(filter(str.isprintable, files)),
        found_in=folder if os.path.isabs(folder) and folder.isprintable() else None,
    )


def named_in(command: Sequence[str], program: str) -> list[str]:
    """The words that are that program: the first, or a script after its interpreter's flags."""
    words = [word for word in command if not word.startswith("-")][:2]
    return [word for word in words if os.path.basename(word) == program]


def differences(then: Conditions, now: Conditions) -> list[str]:
    """The reasons why `now` will not do. More limits than before are none."""
    found = [f"it ran {each}, and would not now" for each in then.limits if each not in now.limits]
    old, new = dict(then.variables), dict(now.variables)
    for names, reason in (
        (old.keys() - new.keys(), "it ran with {} set, and would not now"),
        (new.keys() - old.keys(), "it ran without {}, which would be set now"),
        ({name for name in old if new.get(name, old[name]) != old[name]}, "it had another {}"),
    ):
        if names:
            found.append(reason.format(", ".join(sorted(names))))
    return found


def _variables(program: str, environment: Mapping[str, str], cwd: str) -> dict[str, str]:
    general = {k: v for k, v in environment.items() if _FOR_ANY_PROGRAM.fullmatch(k)}
    return {**general, **resuming(program).variables(environment, cwd)}


@functools.lru_cache(256)
def _check_value(salt: str, name: str, value: str) -> str:
    """Shows a change, but does not give the value away.

    Its key, the machine's id, is not in the store. Each guess is slow, and countless values share
    the three bytes that are kept.
    """
    key = machine.private_id() + os.fsencode(salt + name)
    return hashlib.pbkdf2_hmac("sha256", os.fsencode(value), key, 100_000, 3).hex()
