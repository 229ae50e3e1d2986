"""What only watching a pid file change can tell."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tmux_lookout.adapters.claude.pidfile import AT_PROMPT, PidFile

MENU = "dialog open"
TRUST, START_UP = "trust", "start-up"
"""Our own words for the waits that come before there is a pid file."""
# A menu that follows the end of a turn this closely came by itself, as the usage limit's does.
_FASTEST_USER = 0.5
_STARTS_WITHIN = 15.0


class History(Struct, frozen=True, omit_defaults=True):
    """The last status of a pid file, and the changes that were seen to lead to it."""

    session_id: str | None = None
    status: str | None = None
    waiting_for: str | None = None
    prompted_at: float | None = None
    status_at: float | None = None
    session_at: float | None = None
    """When the process was seen to take up this session, by `/clear` or `/resume`."""
    changed_at: float | None = None
    """When the status was seen to change; None if it has not since we first saw it."""
    busy_at: float | None = None
    """When it became busy, if it is busy or has been nothing but at the prompt since."""
    finished_at: float | None = None
    """When the latest turn was seen to go from busy to idle."""
    turns: int = 0
    """How many turns of this session were seen to end."""
    own_menu: bool | None = None
    """For a menu that was seen to open from an idle prompt: whether the user opened it."""
    is_early_menu: bool = False
    """The menu came soon after the start and before any turn, so perhaps by itself."""

    @property
    def is_starting(self) -> bool:
        """Whether it has yet to get to its prompt."""
        return self.status is None or self.waiting_for in (TRUST, START_UP)

    def after(self, file: PidFile, now: float) -> "History":
        """The history once `file` has been seen."""
        busy_at = (file.status_at or now) if file.status == "busy" else None
        told = file.session_id, file.status, file.waiting_for, file.prompted_at, file.status_at
        latest = History(*told, busy_at=busy_at)
        if self.status is None:
            return latest
        if file.session_id != self.session_id:
            return replace(latest, changed_at=now, session_at=now)
        # A whole turn can pass between two reads, and leave only the time of its prompt.
        missed_turn = (self.prompted_at or 0) < (file.prompted_at or 0) <= (file.status_at or 0)
        missed_turn &= self.status in AT_PROMPT and file.status != "busy"
        if (file.status, file.waiting_for) == (self.status, self.waiting_for) and not missed_turn:
            return self
        was = "busy" if missed_turn else self.status
        has_ended = was == "busy" and file.status in AT_PROMPT
        if has_ended:
            busy_at = file.prompted_at if missed_turn else self.busy_at
        just_finished = self.finished_at is not None and now - self.finished_at < _FASTEST_USER
        own_menu = not just_finished if file.waiting_for == MENU and was in AT_PROMPT else None
        is_young = now - (file.started_at or 0) < _STARTS_WITHIN
        finished_at = None
        if has_ended:
            finished_at = now
        elif own_menu or (file.status in AT_PROMPT and self.own_menu):
            finished_at = self.finished_at
        return replace(
            latest,
            session_at=self.session_at,
            changed_at=now,
            busy_at=busy_at,
            finished_at=finished_at,
            turns=self.turns + has_ended,
            own_menu=own_menu,
            is_early_menu=bool(own_menu) and not self.turns and is_young,
        )


def decode(memory: str) -> History | None:
    """None if another version of lookout wrote it in another shape."""
    try:
        return msgspec.json.decode(memory, type=History)
    except msgspec.DecodeError:
        return None
