"""The JSON in opencode's tables of messages and parts, as far as lookout needs it. Times are in ms."""

from typing import Any

from msgspec import Struct, field


class Times(Struct, frozen=True):
    created: float = 0
    completed: float = 0
    start: float = 0


class Tokens(Struct, frozen=True):
    total: int | None = None


class Error(Struct, frozen=True):
    name: str = ""
    data: dict[str, Any] = {}


class Message(Struct, frozen=True):
    """A prompt, or one step of the answer."""

    role: str
    time: Times
    prompt_id: str | None = field(default=None, name="parentID")
    model: str | None = field(default=None, name="modelID")
    agent: str | None = None
    tokens: Tokens = Tokens()
    finish: str | None = None
    error: Error | None = None


class Metadata(Struct, frozen=True):
    subagent: str | None = field(default=None, name="sessionId")


class CallState(Struct, frozen=True):
    status: str = ""
    input: dict[str, Any] = {}
    metadata: Metadata | None = None
    """A command or a subagent gets it once it is allowed."""
    error: str = ""
    time: Times = Times()


class Part(Struct, frozen=True):
    type: str
    text: str = ""
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: CallState = CallState()
