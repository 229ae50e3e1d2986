"""Works out from a session's events.jsonl where its conversation stands."""

import json
from enum import Enum, auto

from msgspec.structs import replace

from tmux_lookout.adapters.copilot import calls
from tmux_lookout.adapters.copilot.calls import Request
from tmux_lookout.adapters.copilot.fields import Fields, fields_of, text_in
from tmux_lookout.adapters.jsonl import time_in
from tmux_lookout.adapters.shared.failures import reason_for
from tmux_lookout.model.call import Call

_REASON_BY_TYPE = {
    "authentication": "auth",
    "authorization": "auth",
    "context_limit": "too_long",
    "quota": "billing",
    "rate_limit": "rate_limit",
}
_SIGNS = {
    "timeout": "(?i)timed out",
    "connection": "(?i)could not connect|connection (error|refused)",
}


class Turn(Enum):
    NONE = auto()
    OPEN = auto()
    BETWEEN_STEPS = auto()
    FINISHED = auto()
    FAILED = auto()


class Events:
    """A `jsonl.RowReader`. Subagents write to the same file, and not always in order."""

    def __init__(self) -> None:
        self.saw_prompt = self.is_understood = False
        self.last_at = self.prompted_at = 0.0
        self.last_message = ""
        self.model: str | None = None
        self.tokens: int | None = None
        self.mode: str | None = None
        self.permissions: str | None = None
        self.is_mode_unused = self.has_had_shell = self.has_crashed = False
        self._stop(Turn.NONE, 0.0)

    @property
    def is_busy(self) -> bool:
        is_in_turn = self.turn in (Turn.OPEN, Turn.BETWEEN_STEPS)
        return is_in_turn or bool(self.calls or self.subagents or self.is_compacting)

    def take(self, line: bytes, written_at: float) -> bool:
        try:
            row = fields_of(json.loads(line))
        except (ValueError, RecursionError):
            return False
        kind, data = text_in(row, "type"), fields_of(row.get("data"))
        at = time_in(row.get("timestamp")) or written_at
        self.last_at = max(self.last_at, at)
        subagent = text_in(row, "agentId")
        if kind.startswith(("tool.", "permission.")):
            self._take_call(kind, data, at, is_own=not subagent)
        elif subagent:
            self._take_subagent(kind, data, subagent)
        else:
            self._take_setting(kind, data)
            self._take_turn(kind, data, at)
        return True

    def miss_row(self) -> None:
        self.has_gap = True  # the request to edit a huge file holds all of that file

    def _stop(self, turn: Turn, at: float) -> None:
        self.turn, self.turn_at = turn, at
        self.calls: dict[str, Call] = {}
        self.requests: dict[str, Request] = {}
        self.asked_at = 0.0
        """When the first of an unbroken run of requests was made."""
        self.server_calls: set[str] = set()
        """Calls to MCP servers, whose forms leave no row."""
        self.subagents: set[str] = set()
        self.failure: str | None = None
        self.has_new_shell = self.is_compacting = self.has_gap = self._is_last_step = False

    def _take_turn(self, kind: str, data: Fields, at: float) -> None:
        match kind:
            case "user.message":
                self.prompted_at, self.is_understood = at, True
                self.mode, self.is_mode_unused = text_in(data, "agentMode") or "interactive", False
                if data.get("delivery") != "steering":
                    self.saw_prompt, self.has_new_shell, self.last_message = True, False, ""
                self._go_on(at)
            case "assistant.turn_start":
                self._go_on(at)
            case "assistant.message":
                self._go_on(at)
                self.is_understood, self._is_last_step = True, not data.get("toolRequests")
                self.last_message = text_in(data, "content") or self.last_message
            case "session.task_complete" if data.get("success") is not False:
                self._is_last_step = True
                self.last_message = text_in(data, "summary") or self.last_message
            case "assistant.turn_end" if self.turn is Turn.OPEN:
                self.calls, self.has_gap = {}, False
                self.turn = Turn.FINISHED if self._is_last_step else Turn.BETWEEN_STEPS
                self.turn_at = at if self._is_last_step else self.turn_at
            case "system.notification":  # such as that shell's end
                self.has_new_shell = False
            case "session.error" if not self.calls:
                self.turn, self.turn_at, self.failure = Turn.FAILED, at, _reason(data)
            case "abort" | "session.resume" | "session.shutdown":
                self._stop(Turn.NONE, at)
                self.has_crashed = data.get("shutdownType") == "error"
            case "session.compaction_start" | "session.compaction_complete":
                self.is_compacting = kind.endswith("start")
                self.tokens = None
                self._leave_turn(at)

    def _go_on(self, at: float) -> None:
        if self.turn not in (Turn.OPEN, Turn.BETWEEN_STEPS):
            self.turn_at = at
        self.turn, self.failure, self._is_last_step = Turn.OPEN, None, False

    def _leave_turn(self, at: float) -> None:
        """For what the user runs at the prompt, whose end is no news."""
        if self.turn in (Turn.FAILED, Turn.NONE):
            self.turn, self.turn_at, self.failure = Turn.NONE, at, None

    def _take_setting(self, kind: str, data: Fields) -> None:
        match kind:
            case "session.start":
                self.mode, self.permissions = "interactive", "manual"
            case "session.mode_changed":
                self.mode, self.is_mode_unused = text_in(data, "newMode") or None, True
            case "session.permissions_changed":
                is_free = data.get("allowAllPermissions") is True
                is_manual = data.get("allowAllPermissionMode") == "off"
                earlier_form = "allow-all" if is_free else "manual" if is_manual else "assisted"
                self.permissions = text_in(data, "mode") or earlier_form
            case "session.usage_record":
                match data.get("usage"):
                    case {"inputTokens": int(taken), "outputTokens": int(given)}:
                        self.tokens = taken + given
        if kind in ("session.start", "session.resume", "session.model_change", "assistant.message"):
            self.model = text_in(data, "selectedModel", "newModel", "model") or self.model

    def _take_subagent(self, kind: str, data: Fields, subagent: str) -> None:
        has_answered = kind == "assistant.message" and not data.get("toolRequests")
        if has_answered or kind in ("subagent.completed", "subagent.failed", "abort"):
            self.subagents.discard(subagent)
        elif kind in ("subagent.started", "assistant.turn_start"):
            self.subagents.add(subagent)

    def _take_call(self, kind: str, data: Fields, at: float, *, is_own: bool) -> None:
        call_id = text_in(data, "toolCallId")
        match kind:
            case "tool.execution_start" | "tool.user_requested":
                call = calls.tool_call(data)
                if is_own:
                    self.calls[call_id] = call
                    self._leave_turn(at)
                if data.get("mcpServerName"):
                    self.server_calls.add(call_id)
                self._ask(calls.asked_by_tool(data, call, self.mode), at)
            case "tool.execution_complete":
                ended = self.calls.pop(call_id, None)
                self.server_calls.discard(call_id)
                self.requests = {k: r for k, r in self.requests.items() if r.call_id != call_id}
                has_exit_code = "shellExecution" in data
                if ended and ended.tool == "bash" and data.get("success") and not has_exit_code:
                    self.has_new_shell = self.has_had_shell = True
                elif ended and ended.tool in ("read_bash", "stop_bash"):
                    self.has_new_shell = False
            case "permission.requested" if not data.get("resolvedByHook"):
                self.permissions = text_in(data, "permissionMode") or self.permissions
                request = calls.permission_request(data)
                if not request.call.tool and (made_by := self.calls.get(request.call_id)):
                    request = request._replace(call=replace(request.call, tool=made_by.tool))
                self._ask(request, at)
            case "permission.completed":
                self.requests.pop(text_in(data, "requestId"), None)

    def _ask(self, request: Request | None, at: float) -> None:
        if request:
            self.asked_at = self.asked_at if self.requests else at
            self.requests[request.id] = request


def _reason(error: Fields) -> str:
    status = code if isinstance(code := error.get("statusCode"), int) else 0
    known = _REASON_BY_TYPE.get(text_in(error, "errorType"))
    return known or reason_for(text_in(error, "message"), status, _SIGNS)
