"""Writes the files that Claude Code would, on behalf of any process."""

import json
import os
import re
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import psutil


class SimulatedAgent:
    """The pid file and the transcript of one agent. Nothing is written until a method is called.

    `fields` go into the pid file as they are.
    """

    def __init__(self, config_dir: Path, pid: int, name: str, cwd: str, **fields: Any) -> None:
        self.pid = pid
        self.config_dir = config_dir
        self.path = config_dir / "sessions" / f"{pid}.json"
        self.key_path = self.path.with_name(f"{pid}.{'0' * 64}.key")
        self.fields: dict[str, Any] = {
            "pid": pid,
            "sessionId": str(uuid.uuid4()),
            "cwd": cwd,
            "startedAt": int(time.time() * 1000),
            "procStart": _proc_start(pid),
            "version": "2.1.358",
            "kind": "interactive",
            "entrypoint": "cli",
            "name": name,
            **fields,
        }
        self.branch = "HEAD"  # which is what it writes outside a repository
        self.model = "claude-opus-5-6"
        self.mode = "default"
        self.context_tokens = 20_000
        self.path.parent.mkdir(parents=True, exist_ok=True)

    @property
    def transcript(self) -> Path:
        slug = re.sub("[^A-Za-z0-9]", "-", self.fields["cwd"])
        return self.config_dir / "projects" / slug / f"{self.fields['sessionId']}.jsonl"

    def ask_trust(self) -> None:
        self.key_path.touch()

    def set(self, status: str, waiting_for: str | None = None, *, ago: float = 0) -> None:
        at = int((time.time() - ago) * 1000)
        self.fields.pop("waitingFor", None)
        if waiting_for:
            self.fields["waitingFor"] = waiting_for
        self.write(status=status, statusUpdatedAt=at, updatedAt=at)

    def wait(self, *, ago: float = 0) -> None:
        self.set("waiting", "permission prompt", ago=ago)

    def write(self, **fields: Any) -> None:
        """Rewrites the pid file in place, as Claude Code does: write, then truncate."""
        self.fields |= fields
        with open(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(json.dumps(self.fields).encode())
            file.truncate()

    def prompt(self, text: str, *, ago: float = 0) -> None:
        self._say("user", text, ago, permissionMode=self.mode)

    def call(self, tool: str, arguments: dict[str, Any], *, ago: float = 0) -> str:
        call_id = f"toolu_{uuid.uuid4().hex}"
        block = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        self._say("assistant", [block], ago, "tool_use")
        return call_id

    def result(self, call_id: str, text: str, *, ago: float = 0) -> None:
        self._say("user", [{"type": "tool_result", "tool_use_id": call_id, "content": text}], ago)

    def reply(self, text: str, *, ago: float = 0) -> None:
        self._say("assistant", [{"type": "text", "text": text}], ago, "end_turn")

    def fail(self, error: str, status: int, *, ago: float = 0) -> None:
        blocks = [{"type": "text", "text": f"API Error: {status}"}]
        marks = {"isApiErrorMessage": True, "error": error, "apiErrorStatus": status}
        self._say("assistant", blocks, ago, "stop_sequence", **marks)

    def leave(self) -> None:
        """Removes both files, as `/exit` does."""
        self.path.unlink(missing_ok=True)
        self.key_path.unlink(missing_ok=True)

    def _say(
        self, role: str, content: Any, ago: float, stop_reason: str | None = None, **extra: Any
    ) -> None:
        at = datetime.fromtimestamp(time.time() - ago, UTC).isoformat(timespec="milliseconds")
        message = {"role": role, "content": content, "stop_reason": stop_reason}
        if role == "assistant":
            is_error = "isApiErrorMessage" in extra
            cached = 0 if is_error else self.context_tokens
            usage = {"input_tokens": 0, "cache_read_input_tokens": cached, "output_tokens": 0}
            usage["cache_creation_input_tokens"] = 0
            message |= {"model": "<synthetic>" if is_error else self.model, "usage": usage}
        row = {
            "message": message,
            "type": role,
            "uuid": str(uuid.uuid4()),
            "timestamp": at.replace("+00:00", "Z"),
            "sessionId": self.fields["sessionId"],
            "gitBranch": self.branch,
            **extra,
        }
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a") as file:
            file.write(json.dumps(row, separators=(",", ":")) + "\n")


def _proc_start(pid: int) -> str:
    if psutil.LINUX:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19].decode()
    return time.asctime(time.gmtime(psutil.Process(pid).create_time()))
