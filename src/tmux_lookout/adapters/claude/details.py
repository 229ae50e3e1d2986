"""The large things that are read from a transcript only on demand: the last message and the plan."""

import contextlib
import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from tmux_lookout.adapters.claude.transcript import Transcript
from tmux_lookout.adapters.jsonl import Tail
from tmux_lookout.model.record import Entry
from tmux_lookout.system.files import open_regular
from tmux_lookout.system.text import CUT

MAX_CHARS = 100_000
# Nested lists are drawn with letters and Roman numerals.
_LIST_MARK = re.compile(r"(?m)^ *[a-z]{1,5}\. ")


class Details:
    """A `RowReader` of the end of the agent's own conversation."""

    def __init__(self) -> None:
        self.saw_prompt = self.is_understood = False
        self.words: list[str] = []
        self.plan_file: str | None = None
        self.slug = ""
        self._message_id: Any = None

    def take(self, line: bytes, written_at: float) -> bool:
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            return False
        if isinstance(row, dict) and not row.get("isSidechain"):
            self._take_row(row)
        return True

    def miss_row(self) -> None:
        self.words = []

    def _take_row(self, row: dict[str, Any]) -> None:
        if isinstance(slug := row.get("slug"), str):
            self.slug = slug
        match row:
            case {"attachment": {"planFilePath": str(path)}}:
                self.plan_file = path
            case {"type": "user", "promptId": _, "permissionMode": _}:
                self.words = []
            case {
                "type": "assistant",
                "message": {"content": str() | list() as content} as message,
            }:
                if message.get("model") == "<synthetic>" and not row.get("isApiErrorMessage"):
                    return
                self.is_understood = True
                for block in [{"text": content}] if isinstance(content, str) else content:
                    match block:
                        case {"text": str(text)} if text.strip():
                            if message.get("id") != self._message_id:
                                self.words, self._message_id = [], message.get("id")
                            self.words.append(text)


def last_message(entry: Entry) -> str:
    """Each block of text in the last message that has any. A huge one loses its start."""
    text = "\n\n".join(_read(entry).words).strip()
    return text if len(text) <= MAX_CHARS else CUT + text[-MAX_CHARS:]


def plan_source(entry: Entry, drawn: str) -> str | None:
    """The Markdown of the plan's file, if that has every word of the plan that is drawn."""
    details = _read(entry)
    with contextlib.suppress(OSError, ValueError):
        path = details.plan_file or f"{entry.config_dir}/plans/{details.slug}.md"
        with open_regular(path) as file:
            source = file.read(MAX_CHARS + 1)
        text = source.decode(errors="replace").strip()
        words = _words(_LIST_MARK.sub("", drawn))
        if len(source) <= MAX_CHARS and words and words <= _words(text):
            return text
    return None


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+", text))


def _read(entry: Entry) -> Details:
    agent = entry.agent
    path = Transcript(Path(entry.config_dir or ""), agent.session_id or "", agent.cwd).find()
    if path:
        with contextlib.suppress(OSError):
            tail = Tail(path, Details)
            tail.follow(os.stat(path))
            return tail.reader
    return Details()
