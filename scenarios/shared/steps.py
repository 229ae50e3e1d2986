"""What the fake model can do when it gets a request."""

import threading
from dataclasses import dataclass, field


@dataclass
class Reply:
    """One message of the model: text, then tool calls as (name, arguments).

    `gap` is the seconds between the last call and the end of the message.
    With `hold`, the stream stops after the text until that event is set.
    """

    text: str = ""
    calls: list = field(default_factory=list)
    gap: float = 0
    hold: threading.Event | None = None


@dataclass
class Refusal:
    """An HTTP error. Most programs try again after a 429 or a 5xx, and none after a 400."""

    status: int
    kind: str = "invalid_request_error"
    message: str = "The fake API refuses"
    headers: dict = field(default_factory=dict)


class Hang:
    """No byte of an answer, ever."""


def call(tool, gap=0, **arguments):
    return Reply(calls=[(tool, arguments)], gap=gap)
