"""A process's own log, which tells what sessions it has open and which of them it shows."""

import re

from tmux_lookout.adapters.jsonl import time_in

_LINE = re.compile(
    rb"(\S+) \[INFO\] (Workspace initialized:|(?:Unr|R)egistering foreground session:"
    rb"|Closing session|Starting Copilot CLI:) (\w[\w.-]{0,99})\s"
)


class Log:
    """A `jsonl.RowReader`, though its lines are plain text."""

    is_understood = False

    def __init__(self) -> None:
        self.saw_prompt = False
        """Its first lines have been read, so no session is missing."""
        self.version: str | None = None
        self.opened: dict[str, float] = {}
        """When it opened each session that is still open."""
        self.shown: str | None = None
        self.shown_at = 0.0
        self.is_closing = False

    def take(self, line: bytes, written_at: float) -> bool:
        if not (line.endswith(b"\n") and (found := _LINE.match(line))):
            return False
        time, what, value = (part.decode(errors="replace") for part in found.groups())
        at = time_in(time) or written_at
        match what.partition(" ")[0]:
            case "Starting":
                self.version, self.saw_prompt = value, True
            case "Workspace":
                self.opened.setdefault(value, at)
            case "Registering":
                self.opened.setdefault(value, at)
                self.shown, self.shown_at, self.is_closing = value, at, False
            case "Unregistering":
                self.is_closing = True
            case "Closing" if value != self.shown:
                self.opened.pop(value, None)
        return True

    def miss_row(self) -> None:
        """None of the lines that matter is long."""
