"""What only watching a pid file change can tell."""

from msgspec import Struct
from msgspec.structs import replace

from tmux_lookout.claude.pidfile import PidFile

MENU = "dialog open"
# A menu that follows the end of a turn this closely came by itself, as the usage limit's does.
_QUICKEST_HAND = 0.5


class History(Struct, frozen=True, omit_defaults=True):
    session_id: str | None = None
    status: str | None = None
    waiting_for: str | None = None
    changed_at: float | None = None
    """When the status was seen to change; None if it has not since we first saw it."""
    finished_at: float | None = None
    """When the latest turn was seen to go from busy to idle."""
    own_menu: bool = False
    """The menu now open was seen to open from an idle prompt."""

    def after(self, file: PidFile, now: float) -> "History":
        """The history once `file` has been seen."""
        latest = History(file.session_id, file.status, file.waiting_for)
        if self.status is None:
            return latest
        if file.session_id != self.session_id:
            return replace(latest, changed_at=now)
        if (file.status, file.waiting_for) == (self.status, self.waiting_for):
            return self
        at_prompt = self.status in ("idle", "shell")
        just_finished = self.finished_at is not None and now - self.finished_at < _QUICKEST_HAND
        own_menu = file.waiting_for == MENU and at_prompt and not just_finished
        finished_at = None
        if file.status == "idle" and self.status in ("busy", "shell"):
            finished_at = now
        elif own_menu or (file.status == "idle" and self.own_menu):
            finished_at = self.finished_at
        return replace(latest, changed_at=now, finished_at=finished_at, own_menu=own_menu)
