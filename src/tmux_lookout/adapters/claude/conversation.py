"""What the rows of a transcript file say about where its conversation stands."""

import json
import re
from collections import deque
from enum import Enum, auto
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tmux_lookout.adapters.base import Context
from tmux_lookout.adapters.claude import failures
from tmux_lookout.adapters.claude.failures import Failure
from tmux_lookout.adapters.claude.summary import describe_input, is_mcp
from tmux_lookout.adapters.claude.timers import Timer, Timers
from tmux_lookout.adapters.jsonl import time_in
from tmux_lookout.model.call import Call
from tmux_lookout.model.last_words import KEPT_CHARS
from tmux_lookout.system.text import printable

LOOP_LENGTH = 8
_MAX_OPEN_CALLS = 64
_MAX_TOOL_NAMES = 256
_MAX_NAME_CHARS = 200
_INTERRUPTION = "[Request interrupted by user"
_LOCAL_COMMAND = ("<command-name>", "<local-command-", "<bash-")
_TASK_ID = re.compile(r"<task-id>([^<]{1,200})</task-id>")
_USAGE_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_MAX_TOKENS = 10**9
_TAKEN_WITHIN = 5.0


class Turn(Enum):
    OPEN = auto()
    FINISHED = auto()
    FAILED = auto()
    DISMISSED = auto()
    """Interrupted, refused by a hook, or followed by a command of the user's: it is no news."""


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
    failure: Failure | None = None
    ended_at: float = 0.0
    last_words: str = ""
    is_tick: bool = False
    """A timer started its latest turn, which did not stop that timer."""
    before_ticks: tuple[float, str] = (0.0, "")
    """The end and the last words of the latest finished turn that was no tick."""
    left_shell: bool = False
    """Its latest turn started a background shell that still runs."""
    has_more_to_come: bool = False
    """A message is queued for its next turn, or will be once a subagent ends."""
    timers: tuple[Timer, ...] = ()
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
        self.context = Context()
        self.mcp_tools: tuple[str, ...] = ()
        self.subagents_over_at = 0.0
        self._of_subagent = of_subagent
        self._turn: Turn | None = None
        self._failure: Failure | None = None
        self._last_words = ""
        self._timers = Timers()
        self._ticked_at: float | None = None
        self._before_ticks = 0.0, ""
        self._is_user_queued = False
        self._shells: set[str] = set()
        self._is_own_task = False
        """Whether what was queued last is the result of work that the latest turn started."""
        self._queued, self._queued_at, self._subagents_at_work = 0, 0.0, False
        self._ended_at = self._phase_at = self._progress_at = 0.0
        self._calls: dict[str, OpenCall] = {}
        self._early_results: deque[str] = deque(maxlen=_MAX_OPEN_CALLS)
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
            last_words=self._last_words,
            is_tick=self._ticked_at is not None and self._timers.stopped_at < self._ticked_at,
            before_ticks=self._before_ticks,
            left_shell=bool(self._shells),
            has_more_to_come=bool(self._queued or self._subagents_at_work),
            timers=tuple(self._timers.pending.values()),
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
                self._take_row(row, time_in(row.get("timestamp")) or written_at)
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
                if self._turn in (Turn.OPEN, Turn.FINISHED):  # a Stop hook may have run since
                    self._end(Turn.FINISHED, at)
                self._subagents_at_work = bool(row.get("pendingBackgroundAgentCount"))
                if not self._subagents_at_work:
                    self.subagents_over_at = at
            case {"type": "system", "subtype": "scheduled_task_fire"}:
                if self._ticked_at is None:
                    is_finished = self._turn is Turn.FINISHED
                    self._before_ticks = self._ended_at, self._last_words if is_finished else ""
                self._timers.take_tick(row, at)
                self._start_turn(at)
                self._ticked_at, self.saw_prompt = at, True
            case {"type": "system", "subtype": "informational", "content": str(notice)}:
                self._take_notice(row, notice, at)
            case {"type": "queue-operation", "operation": "enqueue"}:
                self._queued, self._queued_at = self._queued + 1, at
                ended = self._shells & set(_TASK_ID.findall(str(row.get("content"))))
                self._shells -= ended
                self._is_user_queued = "<task-notification>" not in str(row.get("content"))
                self._is_own_task = bool(ended) or self._subagents_at_work
            case {"type": "queue-operation", "operation": operation}:
                self._queued = 0 if operation == "popAll" else max(self._queued - 1, 0)
                self._queued_at = at
                if row.get("reason") == "absorbed_mid_turn" and self._is_user_queued:
                    self._ticked_at = None
            case {"type": "permission-mode", "permissionMode": str(mode)}:
                self._note(mode=_name(mode))
            case {"type": "tools-used", "tools": list(tools)} | {
                "attachment": {"type": "deferred_tools_delta", "addedNames": list(tools)}
            }:
                names = [_name(tool) for tool in tools if is_mcp(tool)]
                self.mcp_tools = tuple(dict.fromkeys([*names, *self.mcp_tools]))[:_MAX_TOOL_NAMES]
        if had_calls != bool(self._calls):
            self._phase_at = at

    def _take_user(self, row: dict[str, Any], content: str | list[Any], at: float) -> None:
        if isinstance(mode := row.get("permissionMode"), str):
            self._note(mode=_name(mode))
        if isinstance(branch := row.get("gitBranch"), str):
            self._note(branch=None if branch in ("", "HEAD") else _name(branch))
        if not row.get("isMeta"):
            self._progress_at = max(self._progress_at, at)
        text, has_result, origin = "", False, row.get("turnOrigin")
        for block in [{"text": content}] if isinstance(content, str) else content:
            match block:
                case {"type": "tool_result", "tool_use_id": str(call_id)}:
                    self._take_result(self._calls.get(call_id), row.get("toolUseResult"), at)
                    self._close_call(call_id, block.get("content"), at)
                    has_result = True
                case {"text": str(text)}:
                    pass
        if text.startswith(_INTERRUPTION):
            self._end(Turn.DISMISSED, at)
        elif has_result:
            self._turn = self._turn or Turn.OPEN
        elif text.startswith(_LOCAL_COMMAND):
            self._ticked_at = None if origin else self._ticked_at
            if self._turn in (None, Turn.FINISHED):
                self._end(Turn.DISMISSED, at)
        elif origin or not (row.get("isMeta") or row.get("isCompactSummary")):
            # A tick starts with a row of its own, before its prompt.
            self.saw_prompt |= origin != "scheduled"
            if origin != "scheduled" and not (origin == "task_notification" and self._is_own_task):
                self._ticked_at = None
            self._start_turn(at)

    def _take_result(self, call: OpenCall | None, result: Any, at: float) -> None:
        tool = call.call.tool if call else None
        self._timers.take_result(tool, result, at)
        match result:
            case {"backgroundTaskId": str(task)}:
                self._shells.add(task)
            case {"taskId": str(task)} if tool == "Monitor":
                self._shells.add(task)
            case {"task_id": str(task)} if tool == "TaskStop":
                self._shells.discard(task)

    def _take_notice(self, row: dict[str, Any], notice: str, at: float) -> None:
        if row.get("preventContinuation") and self._turn is not Turn.OPEN:
            self._end(Turn.DISMISSED, at)
        elif self._failure and "automatic" in notice.lower():
            self._failure = self._failure._replace(
                resumes_itself="cancel" not in notice.lower()[:40]
            )

    def _take_assistant(self, row: dict[str, Any], message: dict[str, Any], at: float) -> None:
        if row.get("isApiErrorMessage"):
            self._end(Turn.FAILED, at)
            self._failure = failures.from_row(row, _text_of(message["content"]))
            return
        model = message.get("model")
        if model == "<synthetic>":  # Claude Code's own filler, as after a resume
            return
        if isinstance(model, str):
            self._note(model=_name(model))
        if tokens := _context_size(message.get("usage")):
            self._note(tokens=tokens)
        self._progress_at = max(self._progress_at, at)
        if message.get("id") != self._message_id:
            # The model speaks again only once every call has its result, seen by us or not.
            self._message_id = message.get("id")
            self._drop_calls_before(at)
            self._last_words = ""
        # Each block of a message has a row of its own.
        earlier = self._last_words if self._message_id else ""
        words = filter(None, (earlier, _text_of(message["content"])))
        self._turn, self._last_words = Turn.OPEN, "\n\n".join(words)[-KEPT_CHARS:]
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
        if call_id in self._early_results:
            return
        if known := self._calls.get(call_id):
            self._calls[call_id] = replace(known, started=known.started or started)
        elif len(self._calls) < _MAX_OPEN_CALLS:
            call = describe_input(tool, arguments)
            # A command is the same command however the model describes it this time.
            signature = hash((tool, call.ink if tool == "Bash" else repr(arguments)))
            self._calls[call_id] = OpenCall(call, at, signature, started)

    def _close_call(self, call_id: str, content: Any, at: float) -> None:
        call, result = self._calls.pop(call_id, None), hash(repr(content))
        if call is None:  # now and then a result is written just before its call
            self._early_results.append(call_id)
        last = self._last_call
        if not (call and last and (call.signature, result) == (last.signature, self._last_result)):
            self._repeats, self._looping_since = 0, None
        self._last_call, self._last_result = call, result
        self._repeats += 1
        if self._repeats == LOOP_LENGTH:
            self._looping_since = at

    def _note(self, **fields: Any) -> None:
        self.context = replace(self.context, **fields)

    def _start_turn(self, at: float) -> None:
        if at > self._queued_at + _TAKEN_WITHIN:  # what was queued has ended with its process
            self._queued = 0
        self._start_afresh(at)
        self._turn, self._last_words, self._shells = Turn.OPEN, "", set()
        self._progress_at = max(self._progress_at, at)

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


def _text_of(content: str | list[Any]) -> str:
    blocks = [{"text": content}] if isinstance(content, str) else content
    texts = (block.get("text") for block in blocks if isinstance(block, dict))
    return "\n\n".join(text[-KEPT_CHARS:] for text in texts if isinstance(text, str))


def _context_size(usage: Any) -> int:
    counts = (usage.get(name) for name in _USAGE_FIELDS) if isinstance(usage, dict) else ()
    return sum(count for count in counts if type(count) is int and 0 < count < _MAX_TOKENS)
