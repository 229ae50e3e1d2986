"""Where a conversation stands, by the rows of its chat file."""

import json
import math
import re
from collections import deque
from typing import Any, NamedTuple

from tmux_lookout.adapters.jsonl import time_in
from tmux_lookout.adapters.shared.failures import reason_for
from tmux_lookout.model.call import Call, ink, make_call

SHELL, QUESTION, PLAN, SUBAGENT = "run_shell_command", "ask_user", "exit_plan_mode", "invoke_agent"
_MAIN_ARGUMENTS = ("command", "file_path", "pattern", "query", "prompt", "url", "dir_path")
_ENDED = ("success", "error", "cancelled")
_NO_PROMPT = ("<session_context>", "<hook_context>")
_PROMPTS_KEPT, _PROMPT_CHARS = 8, 200
_STATUS = re.compile(r'"code": ?(\d{3})\b')
_FAILURES = {
    "too_long": "exceeds? the (?:remaining )?context window|exceeds the maximum number of tokens",
    "billing": "spending cap|billing account",
    "rate_limit": "RESOURCE_EXHAUSTED|[Qq]uota|Usage limit",
    "auth": "API[ _](?:key|KEY)|UNAUTHENTICATED|PERMISSION_DENIED",
    "overloaded": "overloaded|high demand|UNAVAILABLE",
    "timeout": "timed out|[Tt]imeout|DEADLINE_EXCEEDED",
    "connection": "fetch failed|ECONN|ENOTFOUND|socket hang up",
    "server": "Status: INTERNAL",
}


class Ending(NamedTuple):
    """How a turn ended. One that was interrupted has neither words nor a failure."""

    at: float = 0.0
    words: str | None = None
    failure: str | None = None


class ToolCall(NamedTuple):
    """A call with no result yet. The file does not say whether it waits or runs."""

    id: str
    name: str
    drawn_name: str
    arguments: dict[str, Any]

    def text(self, argument: str) -> str:
        return value if isinstance(value := self.arguments.get(argument), str) else ""

    @property
    def questions(self) -> list[dict[str, Any]]:
        return _objects(self.arguments.get("questions"))

    @property
    def call(self) -> Call:
        main = next(filter(None, map(self.text, _MAIN_ARGUMENTS)), "")
        if self.name == SHELL:
            folder = self.text("dir_path")
            about = self.text("description") + (folder and f" (in {folder})")
            return make_call(SHELL, main, description=about.strip())
        if len(self.questions) == 1:  # of several, only the screen tells which is asked
            main = str(self.questions[0].get("question", ""))
        return make_call(self.name, main, whole=False)


class Chat:
    """An `adapters.jsonl.RowReader`. A message is written again whenever it changes."""

    def __init__(self) -> None:
        self.saw_prompt = self.is_understood = False
        self.ending = Ending()
        self.open_calls: list[ToolCall] = []
        self.prompts: deque[tuple[float, str]] = deque(maxlen=_PROMPTS_KEPT)
        self.message_at = self.progress_at = self.resumed_at = 0.0
        self.last_words = ""
        self.summary: str | None = None
        self.model: str | None = None
        self.tokens: int | None = None
        self.is_in_turn = False

    def took(self, prompt: str, earliest: float, latest: float) -> bool:
        """Whether one of its last prompts came in that time, and starts so."""
        start = start_of(prompt)
        return any(earliest <= at <= latest and text.startswith(start) for at, text in self.prompts)

    def take(self, line: bytes, written_at: float) -> bool:
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            return False
        match row:
            case {"$set": {"sessionId": str()}}:
                self.resumed_at = math.inf  # until the next row with a time
                self._end(Ending())
            case {"$set": {"summary": str(summary)}}:
                self.summary = summary[:_PROMPT_CHARS]
            case {"$set": {"lastUpdated": str(time)}} if self.resumed_at == math.inf:
                self.resumed_at = moment(time)
            case {"type": str(kind), "timestamp": str(time)} if moment(time) >= self.message_at:
                self.is_understood = True
                self._take_message(kind, row, moment(time))
        return True

    def miss_row(self) -> None:
        self._end(Ending())

    def _take_message(self, kind: str, row: dict[str, Any], at: float) -> None:
        content = row.get("content")
        parts = [{"text": content}] if isinstance(content, str) else _objects(content)
        text = "".join(part["text"] for part in parts if isinstance(part.get("text"), str))
        if kind == "user" and not text.startswith(_NO_PROMPT):
            self._end(Ending())
            self.is_in_turn, self.message_at, self.progress_at = True, at, at
            if text:
                self.saw_prompt = True
                self.prompts.append((at, start_of(text)))
        elif kind == "gemini" and isinstance(row.get("model"), str):  # else it is made up
            self._take_reply(row, text, at)
        elif kind == "info" and text.startswith(("Request cancelled", "User cancelled")):
            self._end(Ending())
        elif is_failure(text) or (kind == "error" and self.is_in_turn):
            self._end(Ending(at, failure=failure_in(text)))

    def _take_reply(self, row: dict[str, Any], text: str, at: float) -> None:
        calls = _objects(row.get("toolCalls"))
        self._end(Ending() if calls else Ending(at, text))
        self.is_in_turn, self.message_at, self.model = bool(calls), at, row["model"][:100]
        self.progress_at = max([at, *(moment(str(each.get("timestamp"))) for each in calls)])
        self.last_words = text or self.last_words
        self.open_calls = [
            ToolCall(
                str(each.get("id")),
                str(each.get("name")),
                str(each.get("displayName")),
                each["args"],
            )
            for each in calls
            if each.get("status") not in _ENDED and isinstance(each.get("args"), dict)
        ]
        match row:
            case {"tokens": {"input": int(tokens)}} if 0 < tokens < 10**9:
                self.tokens = tokens

    def _end(self, ending: Ending) -> None:
        self.ending, self.open_calls, self.is_in_turn = ending, [], False


def is_failure(notice: str) -> bool:
    return notice.startswith(("[API Error", "Sending this message"))


def failure_in(notice: str) -> str:
    """The record's `reason`."""
    status = _STATUS.search(notice)
    return reason_for(notice, int(status[1]) if status else 0, _FAILURES)


def start_of(prompt: str) -> str:
    """The form in which prompts are compared."""
    return ink(prompt[: _PROMPT_CHARS * 10])[:_PROMPT_CHARS]


def moment(time: str) -> float:
    """0 if it is no time."""
    return time_in(time) or 0.0


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
