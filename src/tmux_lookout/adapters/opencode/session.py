"""The state of one opencode: from the database where its session is known, or else from its screen."""

import os
from collections.abc import Collection
from math import inf

from msgspec.structs import replace

from tmux_lookout.adapters.base import Context, Observation, Status, View, Watch
from tmux_lookout.adapters.opencode import command_line, link
from tmux_lookout.adapters.opencode.database import Stored, Unreadable, database_at
from tmux_lookout.adapters.opencode.from_screen import ScreenStates, drawn_wait
from tmux_lookout.adapters.opencode.from_turn import DRAWN_WITHIN, TurnStates, may_wait
from tmux_lookout.adapters.opencode.log import STARTS_WITHIN, log_at
from tmux_lookout.adapters.opencode.screen import Page, read_page
from tmux_lookout.adapters.opencode.turn import Phase, Turn
from tmux_lookout.adapters.shared import versions
from tmux_lookout.adapters.shared.session import Memory, ProcessSession
from tmux_lookout.model.record import AT_PROMPT, IN_TURN, State
from tmux_lookout.system.paths import stat_or_none
from tmux_lookout.system.processes import Process
from tmux_lookout.system.ttys import may_have_output


class OpencodeSession(ProcessSession):
    """One opencode. All of a user's instances share one log and one database."""

    def __init__(
        self, process: Process, memory: Memory, others: Collection[ProcessSession]
    ) -> None:
        super().__init__(process, memory, others)
        self.version = versions.from_npm(process, "opencode")
        self._folder = os.path.join(self.folder_named("XDG_DATA_HOME", ".local/share"), "opencode")
        name = self.environment.get("OPENCODE_DB") or "opencode.db"
        self._database = database_at(os.path.join(self._folder, name))
        log = log_at(os.path.join(self._folder, "log", "opencode.log"))
        self._wal, self._tty = f"{self._database.path}-wal", process.terminal()
        self.folders = {os.path.dirname(path): Watch() for path in (self._wal, log.path)}
        command = process.command() or []
        flags = command_line.flags_of(command)
        self._allows_all = "--auto" in flags
        self._is_client = command_line.first_word(command) == "attach"
        named = None if "--fork" in flags else flags.get("--session") or flags.get("-s")
        self._link = link.Link(process, log, memory.session_id or named)
        self._stored: Stored | None = None
        self._turn = Turn()
        self._turns, self._screens = TurnStates(), ScreenStates(memory)
        self._read_at, self._news = 0.0, 0

    def reads(self, path: str) -> bool:
        if path == self._link.log.path:
            self._link.log.follow()
            return self._link.run is None or self._link.run.news != self._news
        # Every instance writes here. One that is at its prompt and draws nothing has no news.
        is_active = self.memory.state not in AT_PROMPT or self._has_drawn(self._read_at)
        return path == self._wal and is_active

    def read(self, view: View, now: float) -> Observation:
        self._read_at = now
        self._link.follow(view.title, now)
        self._news = self._link.run.news if self._link.run else 0
        is_readable = not self._is_client and self._read_database(now)
        stored, turn = self._stored, self._turn
        page = read_page(*view.screen) if view.screen and self._link.has_started else None
        age = abs(now - info.st_mtime) if (info := stat_or_none(self._wal)) else inf
        if stored:
            status, wants_screen = self._from_turn(stored, page, now)
            self._screens = ScreenStates(self.memory)
        else:
            status = self._from_screen(page, view.title, now)
            may_have_begun = age < DRAWN_WITHIN and self._has_drawn(now)
            is_settled = status.state in AT_PROMPT and self._screens.title == view.title
            wants_screen = may_have_begun or not (is_settled and is_readable)
        # A commit can be read only a moment after the write that tells of it.
        if age < DRAWN_WITHIN:
            again_at = now + max(3 * age, 0.005)
            status = replace(status, changes_at=min(status.changes_at or inf, again_at))
        name = link.name_in(view.title) if self._link.has_set_title else None
        is_fresh = is_readable and not name and status.state in (State.IDLE_REPL, State.STARTING)
        is_auto = self._allows_all and turn.agent != "plan"
        return Observation(
            status=self._continued(status),
            source="files" if stored or is_fresh else "screen",
            context=Context(turn.model, "auto" if is_auto else turn.agent, turn.tokens),
            session_id=stored.id if stored else None,
            name=link.name_of(stored) if stored else name,
            cwd=stored.folder if stored else self.process.cwd(),
            config_dir=self._folder,
            prompted=turn.phase is not Phase.EMPTY,
            wants_screen=wants_screen,
            expects_screen=wants_screen and not stored and status.state in IN_TURN,
            wants_titles=True,
            is_in_turn=status.state in IN_TURN,
        )

    def was_killed(self, view: View) -> bool:
        """An orderly exit clears the title and leaves the alternate screen. No file tells of it."""
        is_left_as_it_was = link.is_its_title(view.title) or view.on_alternate_screen
        return self._link.has_started and bool(view.title) and is_left_as_it_was

    def last_message(self) -> str:
        return self._turn.words

    def prompted_at(self) -> float | None:
        return self._turn.prompted_at if self._stored else None

    def _has_drawn(self, since: float) -> bool:
        return self._tty is None or may_have_output(self._tty, since - DRAWN_WITHIN)

    def _read_database(self, now: float) -> bool:
        try:
            with self._database.reading():
                stored = self._link.session(self._database, now)
                turn = self._database.turn(stored.id) if stored else Turn()
        except Unreadable as error:
            if not error.is_passing:
                self._stored, self._turn = None, Turn()
            return False
        self._stored, self._turn = stored, turn
        if stored and stored.created_at > self._link.started:
            self.version = self.version or stored.version
        return True

    def _from_turn(self, stored: Stored, page: Page | None, now: float) -> tuple[Status, bool]:
        """The status, and whether the screen is needed for it."""
        turn, run = self._turn, self._link.run
        if turn.since < self._link.started:
            state = State.IDLE_REPL if self._link.has_started else State.STARTING
            return Status(state, reason="cut_short" if turn.phase is Phase.IN_STEP else None), False
        if self._link.is_run_by_another(stored):
            return Status(State.IDLE_REPL), False
        needs_screen = may_wait(turn, run)
        if needs_screen and page and (wait := drawn_wait(page, turn.asking)):
            status, self.drawn = wait
            return status, True
        asked_at = run.asked_at if run and not self._allows_all else 0.0  # it logs those too
        status = self._turns.status(turn, asked_at, page, now)
        return status, needs_screen or self._turns.is_overdue(turn, now)

    def _from_screen(self, page: Page | None, title: str | None, now: float) -> Status:
        if page and (wait := drawn_wait(page, ())):
            self._screens.status, self.drawn = wait
        elif page:
            self._screens.take(page, title, now)
        if self._screens.status:
            return self._screens.status
        if self.memory.state in AT_PROMPT:
            return Status(self.memory.state, finished_at=self.memory.finished_at)
        if self.memory.session_id:  # it has just left that session
            return Status(State.IDLE_REPL)
        return Status(State.UNKNOWN if now > self._link.started + STARTS_WITHIN else State.STARTING)

    def _continued(self, status: Status) -> Status:
        """The screen may tell of a wait or an end before the files do. It is still the same one."""
        before = self.memory
        if not (status.state is before.state and status.since and before.since):
            return status
        since = (
            before.since if status.state is State.GENERATING else max(status.since, before.since)
        )
        finished_at = status.finished_at and max(status.finished_at, before.finished_at)
        return replace(status, since=since, finished_at=finished_at)


SESSION = OpencodeSession
