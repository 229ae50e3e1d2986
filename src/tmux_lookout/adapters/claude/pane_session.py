"""A Claude Code whose files we cannot read: behind ssh, in a container, or another user's."""

import re
import time

from msgspec.structs import replace

from tmux_lookout.adapters.base import Observation, Role, Terminal, View
from tmux_lookout.adapters.claude.appearance import Appearance
from tmux_lookout.adapters.claude.history import MENU, START_UP, History
from tmux_lookout.adapters.claude.launch import NAMES, TITLES, is_helper, name_in
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.session import ClaudeSession, again_at
from tmux_lookout.model.record import State
from tmux_lookout.system import ttys
from tmux_lookout.system.paths import stat_or_none
from tmux_lookout.system.processes import Process

_RELAYS = """ssh autossh mosh-client et docker docker-compose podman nerdctl kubectl lxc incus
    limactl toolbox distrobox sudo su doas runuser""".split()
# These can show any text under a title that an agent has left behind. tmux's agents have files.
_NEVER = re.compile(r"n?vim?(\..*)?|view|emacs.*|nano|hx|micro|tmux.*")
_WATCHED_AFTER_START, _WATCHED_AFTER_KEY = 60.0, 20.0
_CHECK_AGAIN_AFTER = 0.5
_UNNAMED = "Claude Code"


def may_show_claude(process: Process, title: str) -> bool:
    name = process.name() or ""
    return title.startswith(TITLES) or name in _RELAYS or bool(NAMES.fullmatch(name))


class PaneSession(ClaudeSession):
    """The foreground process of a pane. It is an agent only while the pane shows one.

    Claude Code sets its title only once it has started. A pane with no such title is read for a
    while after its process starts or the user types there, and then costs nothing.
    """

    process: Process

    def __init__(self, process: Process, terminal: Terminal, history: History | None) -> None:
        super().__init__(process.pid, process, "", history, {})
        self.is_foreground = True
        self._tty = terminal.tty
        self._is_titled = False
        self._own_process: Process | None = None
        self._watched_until = process.started + _WATCHED_AFTER_START

    def notice(self, process: Process) -> None:
        """Takes one of the pane's processes, which may be Claude Code itself."""
        self._watched_until = max(self._watched_until, time.time() + _WATCHED_AFTER_KEY)
        if (
            not self._own_process
            and NAMES.fullmatch(process.name() or "")
            and not is_helper(process)
        ):
            self._own_process = process

    def observe(self, view: View, now: float) -> Observation | None:
        if not (view.is_alive and self.is_foreground) or _NEVER.fullmatch(
            self.process.name() or ""
        ):
            return None
        title, is_raw = view.title or "", ttys.is_raw(self._tty)
        was_titled, self._is_titled = self._is_titled, title.startswith(TITLES)
        if (was_titled and not self._is_titled) or not is_raw:  # it has exited, or is not running
            self.history, view = History(), view._replace(screen=None)
        name = name_in(title) if self._is_titled else ""
        cwd = self._own_process.cwd() if self._own_process else None
        drawn = stat_or_none(self._tty)
        known = PidFile(
            kind="interactive",
            cwd=cwd,
            name=name if name not in ("", _UNNAMED) else None if cwd else _UNNAMED,
            status_at=min(max(drawn.st_mtime if drawn else now, self.process.started), now),
        )
        observed = self._observe_without_file(known, view, now)
        self.is_on_screen = observed.status.state is not State.UNKNOWN
        if not self.is_on_screen:
            self.history = History()
            if not (self._is_titled and is_raw):
                if now >= self._watched_until:
                    return None
                due_at = self._watched_until if is_raw else now + _CHECK_AGAIN_AFTER
                observed = again_at(observed, due_at)
        return replace(
            observed,
            role=Role(is_stand_in=True),
            is_certain=self.is_on_screen,
            wants_screen=is_raw,
            wants_titles=self.is_on_screen and not observed.is_in_turn,
        )

    def _appearance(self, view: View) -> Appearance | None:
        shown = super()._appearance(view)
        return (
            shown
            if shown and (self._is_titled or self._own_process or shown.names_itself)
            else None
        )

    def _status_from(
        self, shown: Appearance | None, view: View, now: float
    ) -> tuple[str | None, str | None]:
        status, waiting_for = super()._status_from(shown, view, now)
        is_at_start = waiting_for == MENU and not self._is_titled and self.history.is_starting
        return status, START_UP if is_at_start else waiting_for
