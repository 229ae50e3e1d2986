"""Works out where a thread stands from the rows of its file, which Codex calls a rollout."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tmux_lookout.adapters.codex import calls, failures
from tmux_lookout.adapters.codex.calls import OpenCall
from tmux_lookout.adapters.jsonl import time_in

READ_ONLY, WORKSPACE_WRITE, FULL_ACCESS = "read-only", "workspace-write", "danger-full-access"


class Question(NamedTuple):
    """One that the model asks while it goes on working."""

    text: str
    options: tuple[str, ...]


class Settings(NamedTuple):
    """What a thread runs with. It keeps them when it is resumed."""

    cwd: str
    model: str
    sandbox: str | None
    """None for a profile of the user's own."""
    is_planning: bool
    never_asks: bool
    reviews_itself: bool


@dataclass
class Turn:
    started_at: float = 0.0
    """0 if that is before the part of the file that was read."""
    ended_at: float = 0.0
    is_done: bool = False
    """It ended normally, and was more than `/compact` or a shell command of the user's."""
    failure: str | None = None
    is_prompted: bool = False
    message: str = ""
    plan: str = ""
    follows_plan: bool = False
    calls: dict[str, OpenCall] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    """Those that have no answer."""


def any_of(turns: list[Turn]) -> Turn:
    """What a dialog can be about, if it belongs to one of these turns."""
    if len(turns) == 1:
        return turns[0]
    planned = [each for each in turns if each.plan]
    turn = replace(planned[0], questions=[]) if len(planned) == 1 else Turn()
    return replace(turn, calls={key: call for each in turns for key, call in each.calls.items()})


class Rollout:
    """An `adapters.jsonl.RowReader`. A row of another shape is skipped."""

    def __init__(self) -> None:
        self.turn: Turn | None = None
        self.settings: Settings | None = None
        self.tokens: int | None = None
        self.prompted_at = self.progress_at = 0.0
        self.saw_prompt = False

    @property
    def is_understood(self) -> bool:
        return self.settings is not None

    def take(self, line: bytes, written_at: float) -> bool:
        match row := calls.decoded(line):
            case {"timestamp": stamp, "type": kind, "payload": dict(payload)}:
                self._take(payload.get("type", kind), payload, time_in(stamp) or written_at)
        return row is not None

    def miss_row(self) -> None:
        """It may have been the output of any call."""
        if self.turn:
            self.turn.calls.clear()

    def _take(self, kind: object, payload: dict[str, Any], at: float) -> None:
        turn = self.turn or Turn()
        match kind, payload:
            case "task_started", _:
                turn, self.saw_prompt = Turn(at, follows_plan=bool(turn.plan)), self.is_understood
            case "task_complete", {"error": dict(error)}:
                turn.ended_at, turn.failure = at, failures.reason_in(str(error))
            case "task_complete", _:
                message = payload.get("last_agent_message")
                turn.message = message if isinstance(message, str) else turn.message
                turn.ended_at, turn.is_done = at, turn.is_prompted or bool(turn.message)
            case "turn_aborted", _:
                turn.ended_at = at
                turn.calls.clear()
            case "function_call" | "custom_tool_call", _:
                call = calls.from_row(payload, at)
                turn.calls[call.id] = call
            case "function_call_output" | "custom_tool_call_output", {"call_id": str(call_id)}:
                turn.calls.pop(call_id, None)
            case "item_completed", {"item": dict(item)} if not turn.ended_at:
                self._take_item(turn, item, at)
            case _:
                self._take_context(kind, payload)
                return
        self.turn, self.progress_at = turn, at

    def _take_item(self, turn: Turn, item: dict[str, Any], at: float) -> None:
        match item:
            case {"type": "UserMessage"}:
                turn.is_prompted, self.prompted_at = True, at
                reply = text_of(item).partition("<send_user_message_question_reply>\n")[2]
                match calls.decoded(reply.partition("\n")[0]):
                    case [{"question": str(text)}, *_]:
                        turn.questions = [each for each in turn.questions if each.text != text]
            case {"type": "AgentMessage", "questions": list(questions)}:
                turn.questions += filter(None, map(_question, questions))
            case {"type": "AgentMessage"}:
                turn.message = text_of(item)
            case {"type": "Plan", "text": str(plan)}:
                turn.plan = plan

    def _take_context(self, kind: object, payload: dict[str, Any]) -> None:
        match kind, payload:
            case ("turn_context", given) | (_, {"thread_settings": dict(given)}):
                self.settings = _settings(given) or self.settings
            case "token_count", {"info": {"last_token_usage": {"total_tokens": int(tokens)}}}:
                self.tokens = tokens if 0 < tokens < 10**9 else None


def text_of(item: dict[str, Any]) -> str:
    parts = content if isinstance(content := item.get("content"), list) else []
    return "".join(str(part.get("text", "")) for part in parts if isinstance(part, dict))


def _question(given: object) -> Question | None:
    match given:
        case {"title": str(text), "options": list(options)}:
            return Question(text, tuple(map(str, options)))
        case {"title": str(text)}:
            return Question(text, ())
    return None


def _settings(given: dict[str, Any]) -> Settings | None:
    match given:
        case {"cwd": str(cwd), "model": str(model), "approval_policy": policy}:
            mode = given.get("collaboration_mode")
            is_planning = isinstance(mode, dict) and mode.get("mode") == "plan"
            reviews_itself = given.get("approvals_reviewer", "user") != "user"
            sandbox = _sandbox(given)
            return Settings(cwd, model, sandbox, is_planning, policy == "never", reviews_itself)
    return None


def _sandbox(given: dict[str, Any]) -> str | None:
    match given.get("permission_profile"), given.get("active_permission_profile"):
        case {"type": "disabled"} | {"file_system": {"type": "unrestricted"}}, _:
            return FULL_ACCESS
        case _, {"id": str(name)} if not name.startswith(":"):  # the built-in ones start so
            return None
        case {"file_system": {"entries": list(entries)}}, _:
            accesses = [each.get("access") for each in entries if isinstance(each, dict)]
            return WORKSPACE_WRITE if "write" in accesses else READ_ONLY
    return None
