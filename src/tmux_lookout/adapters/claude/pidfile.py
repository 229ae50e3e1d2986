"""Claude Code's `sessions/<pid>.json`."""

import calendar
import contextlib
import functools
import json
import os
import re
import stat
import time
from pathlib import Path
from typing import Any

import psutil
from msgspec import Struct

from tmux_lookout.model.record import Kind
from tmux_lookout.system.processes import Process

MAX_BYTES = 1024 * 1024
_MAX_FIELD_CHARS = 4096
# Start times are rounded to the second, and so is the boot time that Linux derives them from.
_ROUNDING = 2.0
_YEAR_3000_MS = 32_503_680_000_000
_FILE_NAME = re.compile(r"([1-9][0-9]{0,8})\.(?:json|[0-9a-f]{64}\.key)")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Unreadable(Exception):
    """The file is there but is no pid file, perhaps only for the instant of a rewrite."""


class PidFile(Struct, frozen=True, kw_only=True):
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
    status_at: float | None = None
    waiting_for: str | None = None
    prompted_at: float | None = None
    job_id: str | None = None
    parked_job_id: str | None = None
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

    def is_of(self, process: Process) -> bool:
        """False if the file is a leftover of an earlier process, or another system's."""
        if _is_foreign(self.pid_domain):
            return False
        start = self.proc_start or ""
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
        # O_NONBLOCK, or a pipe of that name would hold us for ever.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            info = os.fstat(descriptor)
            if not stat.S_ISREG(info.st_mode):
                raise Unreadable("not a regular file")
            if info.st_size > MAX_BYTES:
                raise Unreadable("larger than 1 MiB")
            return parse(os.read(descriptor, info.st_size + 4096))
        finally:
            os.close(descriptor)
    except FileNotFoundError as error:
        if os.path.islink(path):
            raise Unreadable("a link to nothing") from error
        raise
    except OSError as error:
        raise Unreadable(error.strerror) from error


def parse(data: bytes) -> PidFile:
    try:
        # Claude Code writes and then truncates, so old bytes may follow the object.
        fields, _ = json.JSONDecoder().raw_decode(data.decode("utf-8-sig", "replace").lstrip())
    except (ValueError, RecursionError) as error:
        raise Unreadable("not valid JSON") from error
    if not isinstance(fields, dict) or type(fields.get("pid")) is not int:
        raise Unreadable("not an object with a pid")
    start = fields.get("procStart")
    return PidFile(
        session_id=_text(fields.get("sessionId")),
        cwd=_text(fields.get("cwd")),
        started_at=_seconds(fields.get("startedAt")),
        proc_start=_text(str(start) if type(start) is int else start),
        pid_domain=_text(fields.get("pidDomain")),
        version=_text(fields.get("version")),
        kind=_text(fields.get("kind")),
        entrypoint=_text(fields.get("entrypoint")),
        name=_text(fields.get("name")),
        name_source=_text(fields.get("nameSource")),
        updated_at=_seconds(fields.get("updatedAt")),
        status=_text(fields.get("status")),
        status_at=_seconds(fields.get("statusUpdatedAt")),
        waiting_for=_text(fields.get("waitingFor")),
        prompted_at=_seconds(fields.get("promptedAt")),
        job_id=_text(fields.get("jobId")),
        parked_job_id=_text(fields.get("parkedJobId")),
        spare=fields.get("spare") is True,
    )


def _text(value: Any) -> str | None:
    if not isinstance(value, str) or not value:
        return None
    return _SURROGATE.sub("\ufffd", value[:_MAX_FIELD_CHARS])


def _seconds(value: Any) -> float | None:
    return value / 1000 if type(value) in (int, float) and 0 < value < _YEAR_3000_MS else None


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
    machine, namespace = match.groups()
    if not psutil.LINUX:
        return True
    with contextlib.suppress(OSError):
        if namespace and namespace != os.readlink("/proc/self/ns/pid"):
            return True
        ours = Path("/etc/machine-id").read_text().strip()
        return bool(machine.strip("0") and ours and machine != ours)  # all zeros is no id
    return False
