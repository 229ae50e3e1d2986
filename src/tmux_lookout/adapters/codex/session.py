"""One front end. Its title tells whether it works or waits, and its rollout and screen the rest."""

import os
from collections.abc import Collection

from msgspec.structs import replace

from tmux_lookout.adapters.base import Context, Observation, Screen, Status, View, Watch
from tmux_lookout.adapters.codex import arguments, calls, dialogs
from tmux_lookout.adapters.codex.dialogs import Wait
from tmux_lookout.adapters.codex.rollout import Turn, any_of
from tmux_lookout.adapters.codex.screen import Layout
from tmux_lookout.adapters.codex.threads import Thread, Threads
from tmux_lookout.adapters.codex.title import Title
from tmux_lookout.adapters.codex.unlinked import ScreenEndings
from tmux_lookout.adapters.shared import versions
from tmux_lookout.adapters.shared.session import Memory, ProcessSession
from tmux_lookout.model.record import IN_TURN, QUESTION, State
from tmux_lookout.system.processes import Process

_STARTS_WITHIN = 10.0
_SETTLES_WITHIN = 2.0
"""For this long after a turn the screen is read, as the title says nothing of a plan's dialog."""
_ASKING = (State.AWAITING_PERMISSION, State.AWAITING_USER_QUESTION)
_ONLY_ON_SCREEN = (State.AWAITING_TRUST, State.AWAITING_PLAN_APPROVAL, State.AWAITING_DIALOG)
_PLAN_SHOWN = "plan"


class CodexSession(ProcessSession):
    def __init__(
        self, process: Process, memory: Memory, others: Collection[ProcessSession]
    ) -> None:
        super().__init__(process, memory, others)
        self._command = process.command() or []
        self._home = self.folder_named("CODEX_HOME", ".codex")
        self._threads = Threads(self._home, process)
        self._runs_elsewhere = arguments.runs_elsewhere(self._command)
        self._started_in = os.path.normpath(
            os.path.join(process.cwd() or "", arguments.folder(self._command))
        )
        self.version = versions.from_npm(process, "@openai/codex")
        self.folders = {
            self._threads.sessions: Watch(recursive=True, holds_progress=True),
            self._threads.locks: Watch(),
        }
        self._has_started = self._has_marks = False
        self._title: str | None = None
        self._name = ""
        self._is_unseen = memory.state is None
        self._candidates: list[Thread] = []
        self._spun_for: float | None = None
        """The start of the latest turn during which the title had a mark."""
        self._latest_news: object = None
        self._settled_at = 0.0
        self._endings = ScreenEndings(memory, process.started)

    @property
    def _thread(self) -> Thread | None:
        return self._candidates[0] if len(self._candidates) == 1 else None

    @property
    def _turns(self) -> list[Turn]:
        return [each.rollout.turn or Turn() for each in self._candidates]

    @property
    def _turn(self) -> Turn | None:
        return self._thread.rollout.turn if self._thread else None

    @property
    def _cwd(self) -> str:
        settings = self._thread and self._thread.rollout.settings
        return settings.cwd if settings else self._started_in

    def reads(self, path: str) -> bool:
        return self._threads.concern(path) and bool(self._name)

    def read(self, view: View, now: float) -> Observation:
        self._title = self._title if view.title is None else view.title
        if self._is_unseen and view.screen:
            self._is_unseen = False
            if self.memory.state is State.IDLE_REPL:  # so what this shows has not just begun
                self.memory.state = None
        title = Title.parse(self._title or "")
        is_own = bool(title.frames or title.name) or title.is_in(self._started_in)
        status = self._status(title, view.screen, now, is_own=is_own)
        thread, turn = self._thread, self._turn
        is_waiting, is_working = status.state.startswith("awaiting_"), status.state in IN_TURN
        is_settling = now < self._settled_at or (is_working and not turn)
        # All the time if the user has turned the title off.
        is_unsure = not (is_own and self._has_started) or (is_settling and not title.frames)
        return Observation(
            status=status,
            source="files" if thread else "screen",
            context=self._context(),
            session_id=thread.id if thread else None,
            name=(thread and self._threads.name_of(thread)) or self._name or None,
            cwd=self._cwd,
            config_dir=self._home,
            prompted=thread is not None,
            wants_screen=is_waiting or is_unsure,
            expects_screen=not self.drawn if title.is_waiting else is_waiting or is_unsure,
            wants_titles=True,
            same_titles=title.frames,
            is_in_turn=is_working and not (turn and turn.ended_at),
        )

    def was_killed(self, view: View) -> bool:
        """In an orderly exit it leaves the alternate screen, if it uses that, and empties the title."""
        if not view.title or self.memory.state is State.STARTING:
            return False
        name = self._name
        return view.on_alternate_screen or (bool(name) and Title.parse(view.title).name == name)

    def last_message(self) -> str:
        if turn := self._turn:
            return "\n\n".join(filter(None, (turn.plan.strip(), turn.message.strip())))
        ending = self._endings.latest
        return ending.words if ending and ending.is_whole else ""

    def prompted_at(self) -> float | None:
        return max((each.rollout.prompted_at for each in self._candidates), default=None)

    def _status(self, title: Title, screen: Screen | None, now: float, *, is_own: bool) -> Status:
        layout = Layout(screen.text if screen else "")
        wait = dialogs.at_start(layout, has_started=self._has_started or is_own)
        if self.memory.state in _ONLY_ON_SCREEN and not (
            wait or layout.is_known or title.is_working
        ):
            reason = self.observed.status.reason if self.observed else None
            return Status(self.memory.state, reason=reason)
        self._has_started |= layout.shows_thread and not wait
        started_by = self.process.started + _STARTS_WITHIN
        if wait or (not self._has_started and (now < started_by or layout.lists_threads)):
            self._link(Title(), now)  # the title may be that of one that was killed in this pane
            return self._waiting(wait) if wait else Status(State.STARTING, changes_at=started_by)
        self._link(title, now)
        if screen and not title.is_working:
            wait = dialogs.read(layout, screen.columns, any_of(self._turns), self._cwd)
        self._has_marks |= bool(title.frames)
        # A title that marks such waits is ahead of the screen.
        if title.is_waiting or (wait and not (self._has_marks and wait.state in _ASKING)):
            return self._waiting(wait)
        return self._unblocked(title, layout, now)

    def _link(self, title: Title, now: float) -> None:
        self._name = title.name
        if self._runs_elsewhere:
            self._candidates = []
        elif self._title is None:
            self._candidates = self._threads.without_title(arguments.resumed_id(self._command))
        else:
            self._candidates = self._threads.shown_by(title, now)
        turns = self._turns
        news = (title.frames, title.name, sorted(each.ended_at for each in turns))
        if news != self._latest_news:
            self._latest_news, self._settled_at = news, now + _SETTLES_WITHIN
        if title.frames and len(turns) == 1:
            self._spun_for = turns[0].started_at

    def _waiting(self, wait: Wait | None) -> Status:
        turn = self._turn or Turn()
        newest = max((each.at for each in turn.calls.values()), default=0.0)
        since = self._if_first(turn.ended_at or newest)
        if wait:
            self.drawn = wait.drawn
            if wait.state is State.AWAITING_PLAN_APPROVAL:
                self.memory.notes[_PLAN_SHOWN] = str(any_of(self._turns).ended_at)
            return Status(wait.state, since, wait.reason, wait.drawn.call if wait.drawn else None)
        # Its dialog is not drawn yet, is covered, or is one that is not known.
        if self.memory.state in _ASKING:
            return Status(self.memory.state)
        tools = [call.tool for each in self._turns for call in each.calls.values()]
        if turn.questions or calls.QUESTION in tools:
            return Status(State.AWAITING_USER_QUESTION, since)
        return Status(State.AWAITING_PERMISSION if tools else State.AWAITING_DIALOG, since)

    def _unblocked(self, title: Title, layout: Layout, now: float) -> Status:
        turn, is_settling = self._turn, now < self._settled_at
        if turn and not turn.ended_at:
            # With animations off no title spins. If the daemon is killed no row ends the turn.
            is_dead = turn.started_at == self._spun_for or turn.started_at < self.process.started
            if title.is_working or not is_dead:
                return self._working(turn)
        if title.is_working:
            return Status(State.GENERATING)
        is_at_rest = layout.has_input and not layout.is_working
        was_busy = self.memory.state in (*IN_TURN, *_ASKING)
        if turn and turn.ended_at:
            status, self._endings.latest = self._after(turn, now), None
        elif layout.is_working or (was_busy and is_settling and not is_at_rest):
            status = Status(State.GENERATING)
        else:
            ending = layout.ending if is_at_rest else None
            status = self._endings.status(ending, self._turns, now, was_busy=was_busy)
        return replace(status, changes_at=self._settled_at if is_settling else None)

    def _working(self, turn: Turn) -> Status:
        call = next(iter(turn.calls.values()), None)
        # A subagent's progress is in a file of its own.
        is_watched = self._thread and not (call and call.tool == "wait_agent")
        return Status(
            State.EXECUTING_TOOL if call else State.GENERATING,
            self._if_first(call.at if call else turn.started_at),
            call=call and call.as_call(),
            progress_at=self._thread.rollout.progress_at if self._thread and is_watched else None,
        )

    def _after(self, turn: Turn, now: float) -> Status:
        if turn.ended_at < self.process.started:  # it has been resumed since
            return Status(State.IDLE_REPL, self.process.started)
        if turn.failure:
            return Status(State.FAILED, turn.ended_at, turn.failure)
        # A plan is news in its dialog, which takes a moment to show, and not again after that.
        if not turn.is_done or self.memory.notes.get(_PLAN_SHOWN) == str(turn.ended_at):
            return Status(State.IDLE_REPL, turn.ended_at)
        if turn.plan and now < self._settled_at < turn.ended_at + 2 * _SETTLES_WITHIN:
            return Status(State.GENERATING)
        done = Status(State.IDLE_REPL, turn.ended_at, QUESTION if turn.questions else None)
        return replace(done, finished_at=turn.ended_at, last_words=turn.message)

    def _context(self) -> Context:
        if not (self._thread and (settings := self._thread.rollout.settings)):
            return Context()
        mode = "plan" if settings.is_planning else settings.sandbox
        return Context(settings.model, mode, self._thread.rollout.tokens)

    def _if_first(self, moment: float | None) -> float | None:
        """A file's time for a state, unless its beginning is being watched."""
        return moment or None if self.memory.state in (None, State.STARTING) else None


SESSION = CodexSession
