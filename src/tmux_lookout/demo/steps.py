"""The things that a simulated agent can do. A step that `lasts` for ever ends only by a key."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Prompt:
    text: str
    lasts: float = 3


@dataclass(frozen=True)
class Command:
    line: str
    output: str
    lasts: float = 4
    asks: str | None = None
    """The description in its permission dialog, if it needs one."""


@dataclass(frozen=True)
class Edit:
    path: str
    old: str
    new: str
    lasts: float = 2


@dataclass(frozen=True)
class Question:
    topic: str
    text: str
    options: tuple[tuple[str, str], ...]
    """Each label with its description."""
    lasts: float = 3


@dataclass(frozen=True)
class Plan:
    title: str
    items: tuple[str, ...]
    lasts: float = 3

    @property
    def lines(self) -> list[str]:
        return [self.title, "", *(f"{n}. {item}" for n, item in enumerate(self.items, 1))]


@dataclass(frozen=True)
class Reply:
    text: str
    lasts: float = inf


@dataclass(frozen=True)
class RateLimit:
    lasts: float = inf


Step = Prompt | Command | Edit | Question | Plan | Reply | RateLimit


@dataclass(frozen=True)
class Part:
    """One agent's script, which starts over at its end."""

    name: str
    folder: str
    steps: tuple[Step, ...]
    opens_at: int
    """The step that it is in when the demo opens."""
    minutes_in: float = 0
    """For how long it has been in that step by then."""
