"""Claude Code's `sessions/<pid>.json`."""

import calendar
import contextlib
import functools
import json
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
from msgspec import Struct, field, structs

from tmux_lookout.model.record import Kind
from tmux_lookout.model.times import YEAR_3000
from tmux_lookout.system import machine, pid_namespaces, processes
from tmux_lookout.system.files import open_regular
from tmux_lookout.system.processes import Process

AT_PROMPT = ("idle", "shell")
"""The statuses in which it takes a prompt."""
MAX_BYTES = 1024 * 1024
_MAX_FIELD_CHARS = 4096
# Start times are rounded to the second, and so is the boot time that Linux derives them from.
_ROUNDING = 2.0
_FILE_NAME = re.compile(r"([1-9][0-9]{0,8})\.(?:json|[0-9a-f]{64}\.key)")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Unreadable(Exception):
    """The file is there but is no pid file, perhaps only for the instant of a rewrite."""


class PidFile(Struct, frozen=True, kw_only=True, rename="camel"):
    """The fields that we use. Times are in seconds. A field of the wrong type counts as absent."""

    session_id: str | None = None
    cwd: str | None = None
    started_at: float | None = None
    proc_start: str | None = None
    pid_domain: str | None = None
    version: str | None = None
    kind: str | None = None
    entrypoint: str | None = None
    name: str | None = None
    name_source: str | None = None
    updated_at: float | None = None
    status: str | None = None
    status_at: float | None = field(default=None, name="statusUpdatedAt")
    waiting_for: str | None = None
    prompted_at: float | None = None
    job_id: str | None = None
    parked_job_id: str | None = None
    tmux: str | None = None
    spare: bool = False

    @property
    def is_agent(self) -> bool:
        return not self.spare and self.kind not in ("daemon", "daemon-worker")

    @property
    def agent_kind(self) -> Kind | None:
        if self.kind == "bg":
            return Kind.BACKGROUND
        entrypoint = self.entrypoint or ""
        if entrypoint.startswith("sdk") or entrypoint in ("claude-vscode", "claude-desktop"):
            return Kind.HEADLESS
        return Kind.INTERACTIVE if self.kind == "interactive" else None

    @property
    def given_name(self) -> str | None:
        return None if self.name_source == "derived" else self.name

    @property
    def written_at(self) -> float:
        return self.updated_at or self.status_at or 0

    @property
    def is_foreign(self) -> bool:
        """Whether its pid is one of another system or of another pid namespace."""
        return _is_foreign(self.pid_domain)

    def writer(self, pid: int) -> Process | None:
        """The live process that wrote this file, which is named for `pid`."""
        named = pid_namespaces.known_as(pid) if self.is_foreign else [processes.live(pid)]
        return next((process for process in named if process and self.is_of(process)), None)

    def is_of(self, process: Process) -> bool:
        """False if the file is a leftover of an earlier process, or another system's."""
        start = self.proc_start or ""
        if self.is_foreign:
            namespace = start == str(process.ticks) and pid_namespaces.of(process.pid)
            is_inner = namespace and namespace != pid_namespaces.ours()
            return bool(is_inner) and (self.pid_domain or "").endswith(f":{namespace}")
        if start.isascii() and start.isdigit():
            return start == str(process.ticks)
        with contextlib.suppress(ValueError):
            return abs(calendar.timegm(time.strptime(start)) - process.started) <= _ROUNDING
        return self.started_at is not None and process.could_write_at(self.started_at)


def path_of(config_dir: str, pid: int) -> str:
    return f"{config_dir}/sessions/{pid}.json"


def pid_of(file_name: str) -> int | None:
    """The pid that a `.json` or `.key` file is named for."""
    match = _FILE_NAME.fullmatch(file_name)
    return int(match[1]) if match else None


def read(path: str | Path) -> PidFile:
    """Raises FileNotFoundError if there is no file, and Unreadable if it is of no use."""
    try:
        with open_regular(path) as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise Unreadable("larger than 1 MiB")
            return parse(file.read())
    except FileNotFoundError as error:
        if os.path.islink(path):
            raise Unreadable("a link to nothing") from error
        raise
    except OSError as error:
        raise Unreadable(error.strerror or "not a regular file") from error


def parse(data: bytes) -> PidFile:
    try:
        # Claude Code writes and then truncates, so old bytes may follow the object.
        fields, _ = json.JSONDecoder().raw_decode(data.decode("utf-8-sig", "replace").lstrip())
    except (ValueError, RecursionError) as error:
        raise Unreadable("not valid JSON") from error
    if not isinstance(fields, dict) or type(fields.get("pid")) is not int:
        raise Unreadable("not an object with a pid")
    if type(fields.get("procStart")) is int:
        fields["procStart"] = str(fields["procStart"])
    return PidFile(**{name: read(fields.get(key)) for name, key, read in _FIELDS})


def _text(value: Any) -> str | None:
    if not isinstance(value, str) or not value:
        return None
    return _SURROGATE.sub("\ufffd", value[:_MAX_FIELD_CHARS])


def _seconds(value: Any) -> float | None:
    return value / 1000 if type(value) in (int, float) and 0 < value < YEAR_3000 * 1000 else None


_READERS: dict[object, Callable[[Any], Any]] = {
    str | None: _text,
    float | None: _seconds,
    bool: lambda value: value is True,
}
_FIELDS = [(f.name, f.encode_name, _READERS[f.type]) for f in structs.fields(PidFile)]


@functools.lru_cache(64)
def _is_foreign(domain: str | None) -> bool:
    """Whether a `pidDomain` names another system or a container. What is unknown cannot differ."""
    if domain is None:
        return False
    if domain.startswith("darwin"):
        return not psutil.MACOS
    match = re.fullmatch("linux:([^:]*):(.*)", domain)
    if match is None:
        return False
    machine_id, namespace = match.groups()
    if not psutil.LINUX or (namespace and namespace != (pid_namespaces.ours() or namespace)):
        return True
    ours = machine.private_id().decode(errors="replace")
    return bool(machine_id.strip("0") and ours and machine_id != ours)  # all zeros is no id
