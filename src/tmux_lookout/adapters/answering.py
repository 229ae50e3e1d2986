"""The optional ability to answer a program's dialogs, and to prompt it, from outside its pane."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from tmux_lookout.model.answers import Choice, Shown

T = TypeVar("T")


class Reading(NamedTuple):
    """A dialog as it is drawn now."""

    shown: Shown
    fits: bool
    """False if a larger pane might show more of it."""
    is_redrawn: bool = True
    """False while it is still drawn for another width than the pane has."""
    only_confirms: bool = False
    """Its first choice submits the one answer that was just given."""


class InputBox(NamedTuple):
    """Where the next prompt is typed."""

    text: str
    """The part that is in sight. A placeholder or a suggestion does not count."""
    is_for_prompts: bool = True
    """False in a mode such as the one for shell commands."""
    is_redrawn: bool = True


class Keyboard(Protocol):
    """An agent's pane, for as long as one wait lasts. Each method may raise LookoutError."""

    def press(self, key: str) -> None: ...

    def paste(self, pieces: Sequence[str]) -> None: ...

    def until(self, test: Callable[[str, int], T | None], *, colours: bool = False) -> T:
        """Waits for a true result of `test(screen, columns)`."""


class Answering(Protocol):
    """What `show`, `answer` and `send` ask about one agent. The guards and the last key are theirs."""

    is_certain: bool
    """False if its screen is the only sign that the pane's keys would reach it."""
    drops_keys_for: float
    """The seconds for which the program ignores keys after it has drawn a dialog."""
    paste_lasts: float
    """The seconds after a paste for which the program takes Enter as a part of it."""
    rows_for_lines: int
    """The least height of a pane in which its input box takes and shows several lines."""

    def current_wait(self) -> object | None:
        """A value that stays equal as long as this wait lasts. None if the agent does not wait."""

    def read(self, screen: str, columns: int) -> Reading | None:
        """The dialog that the agent waits on now, given the text and the width of its pane."""

    def prepare(self, keyboard: Keyboard, shown: Shown, choice: Choice) -> str:
        """Moves, ticks and types as the answer needs. Returns the key that then gives it."""

    def is_at_prompt(self) -> bool:
        """Whether it is ready for a prompt at this instant."""

    def has_gone_on(self, since: float) -> bool | None:
        """Whether its conversation has grown since that time. None if there is no telling."""

    def last_message(self) -> str:
        """What it said last, as Markdown."""

    def input_box(self, screen: str, columns: int) -> InputBox | None:
        """The box at the bottom of a screen that has its colour sequences."""

    def pastes_for(self, text: str, *, raw: bool) -> list[str]:
        """What to paste so that the program takes `text` as mere text, or with `raw` as if typed."""
