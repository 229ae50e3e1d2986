"""Works out from a session's latest rows where its turn stands."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from tmux_lookout.adapters.opencode.rows import Error, Message, Part
from tmux_lookout.adapters.shared.failures import reason_for

_REFUSED = ("The user rejected permission to use this specific tool call.", "The user dismissed")
_BY_NAME = {"ProviderAuthError": "auth", "ContextOverflowError": "too_long"}
_BY_WORDS = {
    "billing": r"credit|balance|billing",
    "rate_limit": r"rate.limit|usage.limit|quota",
    "overloaded": r"overloaded",
    "timeout": r"timed out|timeout",
    "connection": r"connect",
}


class Phase(Enum):
    EMPTY = auto()
    IN_STEP = auto()
    BETWEEN_STEPS = auto()
    """Another step should follow. If none does, no row says so."""
    FINISHED = auto()
    STOPPED = auto()
    FAILED = auto()


class OpenCall(NamedTuple):
    part: Part
    is_subagents: bool = False

    @property
    def began_at(self) -> float:
        return self.part.state.time.start / 1000


class Turn(NamedTuple):
    phase: Phase = Phase.EMPTY
    since: float = 0.0
    prompted_at: float = 0.0
    progress_at: float = 0.0
    calls: tuple[OpenCall, ...] = ()
    words: str = ""
    failure: str | None = None
    model: str | None = None
    agent: str | None = None
    tokens: int | None = None

    @property
    def is_over(self) -> bool:
        return self.phase not in (Phase.IN_STEP, Phase.BETWEEN_STEPS)

    @property
    def asking(self) -> list[OpenCall]:
        """The calls that may be waiting for the user."""
        return [call for call in self.calls if call.part.state.metadata is None]


def turn_of(
    messages: Sequence[tuple[str, Message]], parts: Sequence[Part], progress_at: float
) -> Turn:
    """`messages` have their ids, newest first. `parts` are those of the newest step."""
    steps = [message for _, message in messages if message.role == "assistant"]
    prompt_id, prompt = next(((i, m) for i, m in messages if m.role == "user"), (None, None))
    prompted_at = prompt.time.created / 1000 if prompt else 0.0
    if not steps:
        phase = Phase.BETWEEN_STEPS if prompt else Phase.EMPTY
        return Turn(phase, prompted_at, prompted_at, progress_at)
    step = steps[0]
    phase, since = _phase(step, parts), (step.time.completed or step.time.created) / 1000
    is_queued = phase is Phase.FINISHED and prompt_id not in (None, step.prompt_id)
    if is_queued or (phase is not Phase.IN_STEP and prompted_at > since):
        phase, since = Phase.BETWEEN_STEPS, max(since, prompted_at)
    running = [part for part in parts if phase is Phase.IN_STEP and part.state.status == "running"]
    return Turn(
        phase,
        since,
        prompted_at,
        progress_at,
        tuple(map(OpenCall, running)),
        "\n\n".join(part.text for part in parts if part.type == "text").strip(),
        _failure(step.error) if step.error else None,
        step.model,
        step.agent,
        next(filter(None, (each.tokens.total for each in steps)), None),
    )


def _phase(step: Message, parts: Sequence[Part]) -> Phase:
    if not step.time.completed:
        return Phase.IN_STEP
    if error := step.error:
        is_refused = str(error.data.get("message")).startswith(_REFUSED)
        return Phase.STOPPED if is_refused or error.name == "MessageAbortedError" else Phase.FAILED
    if any(part.state.error.startswith(_REFUSED) for part in parts):
        return Phase.STOPPED
    goes_on = step.finish in (None, "tool-calls", "unknown") or step.agent == "compaction"
    return Phase.BETWEEN_STEPS if goes_on or any(part.tool for part in parts) else Phase.FINISHED


def _failure(error: Error) -> str:
    status = code if isinstance(code := error.data.get("statusCode"), int) else 0
    return _BY_NAME.get(error.name) or failure_in(str(error.data.get("message")), status)


def failure_in(words: str, status: int = 0) -> str:
    return reason_for(words.lower(), status, _BY_WORDS)
