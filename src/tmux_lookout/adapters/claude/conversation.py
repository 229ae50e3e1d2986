"""What the rows of a transcript file say about where its conversation stands."""

import json
from datetime import datetime
from enum import Enum, auto
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tmux_lookout.adapters.claude.summary import describe_input, is_mcp
from tmux_lookout.model.call import Call
from tmux_lookout.system.text import printable

LOOP_LENGTH = 8
_MAX_OPEN_CALLS = 64
_MAX_TOOL_NAMES = 256
_MAX_NAME_CHARS = 200
_YEAR_3000 = 32_503_680_000
_INTERRUPTION = "[Request interrupted by user"
_LOCAL_COMMAND = ("<command-name>", "<local-command-", "<bash-")
_REASON_OF_ERROR = {
    "rate_limit": "rate_limit",
    "authentication_failed": "auth",
    "billing_error": "billing",
    "server_error": "server",
    "overloaded": "server",
}
_REASON_OF_STATUS = {401: "auth", 402: "billing", 403: "auth", 429: "rate_limit"}


class Turn(Enum):
    OPEN = auto()
    FINISHED = auto()
    FAILED = auto()
    DISMISSED = auto()
    """Interrupted, or followed by a command of the user's: either way it is no news."""


class OpenCall(Struct, frozen=True):
    """A call with no result yet."""

    call: Call
    at: float
    signature: int
    started: bool = False
    """Known to be past its dialog. Calls that only read never say so."""


class Standing(Struct, frozen=True, kw_only=True):
    """Where one conversation stands: the agent's own, or a subagent's."""

    turn: Turn | None = None
    """None until a message has been understood."""
    failure: str | None = None
    ended_at: float = 0.0
    calls: tuple[OpenCall, ...] = ()
    phase_at: float = 0.0
    """When it last went from having no open call to having one, or back."""
    progress_at: float = 0.0
    looping_since: float | None = None
    repeated: Call | None = None
    written_at: float = 0.0
    """The file's own time. Rows reach it about 100 ms after they happen."""


class Conversation:
    """Reads the rows of one transcript file, in their order."""

    def __init__(self, *, of_subagent: bool = False) -> None:
        self.saw_prompt = False
        self.permission_mode: str | None = None
        self.model: str | None = None
        self.mcp_tools: tuple[str, ...] = ()
        self.subagents_over_at = 0.0
        self._of_subagent = of_subagent
        self._turn: Turn | None = None
        self._failure: str | None = None
        self._ended_at = self._phase_at = self._progress_at = 0.0
        self._calls: dict[str, OpenCall] = {}
        self._message_id: Any = None
        self._last_call: OpenCall | None = None
        self._last_result: int | None = None
        self._repeats = 0
        self._looping_since: float | None = None

    @property
    def is_understood(self) -> bool:
        return self._turn is not None

    def standing(self, written_at: float) -> Standing:
        last = self._last_call if self._looping_since else None
        if last and any(call.signature != last.signature for call in self._calls.values()):
            last = None
        return Standing(
            turn=self._turn,
            failure=self._failure,
            ended_at=self._ended_at,
            calls=tuple(self._calls.values()),
            phase_at=self._phase_at,
            progress_at=self._progress_at,
            looping_since=self._looping_since if last else None,
            repeated=last.call if last else None,
            written_at=written_at,
        )

    def take(self, line: bytes, written_at: float) -> bool:
        """Says whether the line was JSON. Rows of other shapes are skipped."""
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
            if isinstance(row, dict) and (self._of_subagent or not row.get("isSidechain")):
                self._take_row(row, _time_of(row) or written_at)
        except (ValueError, RecursionError):
            return False
        return True

    def miss_row(self) -> None:
        """A row was too long to read, and may have been the result of any call."""
        self._calls.clear()

    def _take_row(self, row: dict[str, Any], at: float) -> None:
        had_calls = bool(self._calls)
        match row:
            case {"type": "user", "message": {"content": str() | list() as content}}:
                self._take_user(row, content, at)
            case {"type": "assistant", "message": {"content": str() | list()} as message}:
                self._take_assistant(row, message, at)
            case {"type": "call-started", "toolUseId": str(call_id), "name": str(tool)}:
                self._open_call(call_id, tool, row.get("input"), at, started=True)
                self._progress_at = max(self._progress_at, at)
            case {"type": "system", "subtype": "turn_duration"}:
                if self._turn is Turn.OPEN:
                    self._end(Turn.FINISHED, at)
                if not row.get("pendingBackgroundAgentCount"):
                    self.subagents_over_at = at
            case {"type": "permission-mode", "permissionMode": str(mode)}:
                self.permission_mode = _name(mode)
            case {"type": "tools-used", "tools": list(tools)} | {
                "attachment": {"type": "deferred_tools_delta", "addedNames": list(tools)}
            }:
                names = [_name(tool) for tool in tools if is_mcp(tool)]
                self.mcp_tools = tuple(dict.fromkeys([*names, *self.mcp_tools]))[:_MAX_TOOL_NAMES]
        if had_calls != bool(self._calls):
            self._phase_at = at

    def _take_user(self, row: dict[str, Any], content: str | list[Any], at: float) -> None:
        if isinstance(mode := row.get("permissionMode"), str):
            self.permission_mode = _name(mode)
        self._progress_at = max(self._progress_at, at)
        text, has_result = "", False
        for block in [{"text": content}] if isinstance(content, str) else content:
            match block:
                case {"type": "tool_result", "tool_use_id": str(call_id)}:
                    self._close_call(call_id, block.get("content"), at)
                    has_result = True
                case {"text": str(text)}:
                    pass
        if text.startswith(_INTERRUPTION):
            self._end(Turn.DISMISSED, at)
        elif has_result:
            self._turn = self._turn or Turn.OPEN
        elif text.startswith(_LOCAL_COMMAND):
            if self._turn in (None, Turn.FINISHED):
                self._end(Turn.DISMISSED, at)
        elif not (row.get("isMeta") or row.get("isCompactSummary")):
            self.saw_prompt = True
            self._start_afresh(at)
            self._turn = Turn.OPEN

    def _take_assistant(self, row: dict[str, Any], message: dict[str, Any], at: float) -> None:
        if row.get("isApiErrorMessage"):
            self._end(Turn.FAILED, at)
            self._failure = _reason(row.get("error"), row.get("apiErrorStatus"))
            return
        model = message.get("model")
        if model == "<synthetic>":  # Claude Code's own filler, as after a resume
            return
        if isinstance(model, str):
            self.model = _name(model)
        self._progress_at = max(self._progress_at, at)
        if message.get("id") != self._message_id:
            # The model speaks again only once every call has its result, seen by us or not.
            self._message_id = message.get("id")
            self._drop_calls_before(at)
        self._turn = Turn.OPEN
        has_call = False
        for block in message["content"] if isinstance(message["content"], list) else ():
            match block:
                case {"type": "tool_use", "id": str(call_id), "name": str(tool)}:
                    self._open_call(call_id, tool, block.get("input"), at)
                    has_call = True
        if message.get("stop_reason") in ("end_turn", "stop_sequence", "refusal") and not has_call:
            self._end(Turn.FINISHED, at)

    def _open_call(
        self, call_id: str, tool: str, arguments: Any, at: float, *, started: bool = False
    ) -> None:
        if known := self._calls.get(call_id):
            self._calls[call_id] = replace(known, started=known.started or started)
        elif len(self._calls) < _MAX_OPEN_CALLS:
            call = describe_input(tool, arguments)
            # A command is the same command however the model describes it this time.
            signature = hash((tool, call.ink if tool == "Bash" else repr(arguments)))
            self._calls[call_id] = OpenCall(call, at, signature, started)

    def _close_call(self, call_id: str, content: Any, at: float) -> None:
        call, result = self._calls.pop(call_id, None), hash(repr(content))
        last = self._last_call
        if not (call and last and (call.signature, result) == (last.signature, self._last_result)):
            self._repeats, self._looping_since = 0, None
        self._last_call, self._last_result = call, result
        self._repeats += 1
        if self._repeats == LOOP_LENGTH:
            self._looping_since = at

    def _end(self, turn: Turn, at: float) -> None:
        self._start_afresh(at)
        self._turn, self._ended_at = turn, at

    def _start_afresh(self, at: float) -> None:
        self._drop_calls_before(at)
        self._failure = self._last_call = self._looping_since = None

    def _drop_calls_before(self, at: float) -> None:
        # A `call-started` row is written at once, so it can overtake the rows that led to it.
        self._calls = {k: call for k, call in self._calls.items() if call.started and call.at > at}


def _name(text: str) -> str:
    return printable(text[:_MAX_NAME_CHARS])


def _time_of(row: dict[str, Any]) -> float | None:
    try:
        seconds = datetime.fromisoformat(row["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return None
    return seconds if 0 < seconds < _YEAR_3000 else None


def _reason(error: Any, status: Any) -> str:
    if isinstance(error, str) and error in _REASON_OF_ERROR:
        return _REASON_OF_ERROR[error]
    if isinstance(status, int):
        return "server" if status >= 500 else _REASON_OF_STATUS.get(status, "other")
    return "other"
