"""Tells the keys that are meant for the board from those that only happen to reach it."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from tmux_lookout.model.answers import Choice, Shown

ANSWER_KEYS = frozenset("yn123456789")
PAUSE = 0.7
"""After this long, a key starts something new. A held key repeats sooner, after 0.66 s at most."""
PROPOSE_AFTER = 0.12
"""A proposal is drawn this long after its key, so an Enter typed in one go with the key is too early."""
_PASTED_WITHIN = 0.005
_FASTEST_REPEAT, _REPEATED_WITHIN = 0.015, 0.05
_MOVING_KEYS = frozenset("jkgG ")
_COMMAND_KEYS = _MOVING_KEYS | set("smpb")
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
    due_at: float
    """It is not drawn before this."""
    answer: tuple[Shown, Choice] | None = None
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

    def write(self, key: str, at: float) -> Meaning:
        """A key while a field is open. It counts as typing, should the field close in mid-word."""
        proposal, self.proposal = self.proposal, None
        is_held = key == self._previous and _FASTEST_REPEAT < at - self._previous_at < PAUSE
        self._previous, self._previous_at = key if key == "enter" else "", at
        self._since_pause = {"some", "text"} if len(key) == 1 else set()
        if key == "enter" and proposal and proposal.drawn_at <= at:
            return Meaning.CONFIRM
        return Meaning.TYPING if key == "enter" and (proposal or is_held) else Meaning.COMMAND

    def propose_text(self, now: float) -> None:
        """A stray word that starts with `r` would be written too, so text is only proposed.

        That waits until Enter is known not to be held.
        """
        self.proposal = Proposal("enter", now + PAUSE)

    def press(self, key: str, at: float, *, ticks: bool = False) -> Meaning:
        """`key` is a character or Textual's name of a key. Any key ends the proposal.

        With `ticks`, different digits may follow each other. The proposal then waits for a pause.
        """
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
            typed = before - _MOVING_KEYS
            is_next_tick = ticks and key not in typed and "".join((key, *typed)).isdigit()
            if (typed and not is_next_tick) or pause < _PASTED_WITHIN or at < self._subject_at:
                return Meaning.TYPING
            self.proposal = Proposal(key, at + (PAUSE if typed else PROPOSE_AFTER))
            return Meaning.COMMAND
        is_held = key == previous and pause < (PAUSE if key == "enter" else _REPEATED_WITHIN)
        typed = before - _COMMAND_KEYS
        if len(typed) > 1 or (key not in _MOVING_KEYS and (typed or is_held)):
            return Meaning.TYPING
        return Meaning.WITHDRAW if proposal and key == "enter" else Meaning.COMMAND

    def _is_prefix(self, key: str) -> bool:
        return key in self._prefixes or _LIKELY_PREFIX.fullmatch(key) is not None
