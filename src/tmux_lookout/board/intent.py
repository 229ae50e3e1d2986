"""Tells the keys that are meant for the board from those that only happen to reach it."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from tmux_lookout.model.answers import Answer

ANSWER_KEYS = frozenset("yn123456789")
PAUSE = 0.7
"""After this long, a key starts something new. A held key repeats sooner, after 0.66 s at most."""
PROPOSE_AFTER = 0.12
"""A proposal is drawn this long after its key, so an Enter typed in one go with the key is too early."""
_PASTED_WITHIN = 0.005
_MOVING_KEYS = frozenset("jkgG ")
_COMMAND_KEYS = _MOVING_KEYS | {"s"}
_OTHER_TYPING = ("enter", "ctrl+j", "backspace")
# The prefix of a tmux further out is unknown, so each such key that the board has no use for is one.
_LIKELY_PREFIX = re.compile(r"(?!ctrl\+[cjnp]$|shift\+tab$)\w+\+.+|f\d+")
_NAMES = {"Space": " ", "C-h": "backspace", "BSpace": "backspace", "C-i": "tab"}


class Meaning(Enum):
    COMMAND = auto()
    """The key does what it stands for. An answer key has become the proposal."""
    CONFIRM = auto()
    TYPING = auto()
    """Part of a word or a paste, or a repeat of a held key."""
    PREFIX = auto()
    """tmux's prefix, or the key after it."""
    WITHDRAW = auto()


@dataclass
class Proposal:
    """An answer key that waits for its Enter."""

    key: str
    pressed_at: float
    answer: Answer | None = None
    """What was drawn for it, once that has happened."""
    drawn_at: float = inf


class Intent:
    """Follows the keys and their times. Only a proposal that was drawn can be confirmed."""

    def __init__(self) -> None:
        self.proposal: Proposal | None = None
        self._prefixes: set[str] = set()
        self._subject: Hashable = None
        self._subject_at = inf
        self._previous, self._previous_at = "", -inf
        self._since_pause: set[str] = set()

    def learn_prefixes(self, tmux_names: Iterable[str]) -> None:
        # Textual reports Meta only with a letter.
        names = (re.sub("^M-(?![A-Za-z]$)", "", name) for name in tmux_names)
        self._prefixes = {
            name if len(name) == 1 else _NAMES.get(name, name.lower().replace("c-", "ctrl+"))
            for name in names
        }

    def watch(self, subject: Hashable, now: float) -> None:
        """`subject` stands for the agent and the dialog now drawn. A proposal ends with them."""
        if subject != self._subject:
            self._subject, self._subject_at, self.proposal = subject, now, None

    def press(self, key: str, at: float) -> Meaning:
        """`key` is a character or Textual's name of a key. Any key ends the proposal."""
        proposal, self.proposal = self.proposal, None
        previous, pause = self._previous, at - self._previous_at
        before = self._since_pause if pause < PAUSE else set()
        self._previous, self._previous_at, self._since_pause = key, at, before | {key}
        if self._is_prefix(key) or self._is_prefix(previous):
            self._since_pause.add("prefix")
            return Meaning.PREFIX
        if key == "enter" and proposal and proposal.drawn_at <= at:
            self._since_pause = set()
            return Meaning.CONFIRM
        if key == "/" or (len(key) > 1 and key not in _OTHER_TYPING):
            self._since_pause = set()
            return Meaning.WITHDRAW if proposal and key == "escape" else Meaning.COMMAND
        if key in ANSWER_KEYS:
            if not before <= _MOVING_KEYS or pause < _PASTED_WITHIN or at < self._subject_at:
                return Meaning.TYPING
            self.proposal = Proposal(key, at)
            return Meaning.COMMAND
        is_held = key == previous == "enter" and pause < PAUSE
        if is_held or not (key in _MOVING_KEYS or before <= _COMMAND_KEYS):
            return Meaning.TYPING
        return Meaning.WITHDRAW if proposal and key == "enter" else Meaning.COMMAND

    def _is_prefix(self, key: str) -> bool:
        return key in self._prefixes or _LIKELY_PREFIX.fullmatch(key) is not None
