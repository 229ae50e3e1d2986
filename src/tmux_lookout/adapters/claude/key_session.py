"""A Claude Code with a `.key` file and no pid file: one that has yet to start, or a teammate."""

from collections.abc import Mapping

from msgspec.structs import replace

from tmux_lookout.adapters.base import Observation, View
from tmux_lookout.adapters.claude import teams
from tmux_lookout.adapters.claude.appearance import Appearance
from tmux_lookout.adapters.claude.classify import SLOWEST_START, USUAL_START
from tmux_lookout.adapters.claude.conversation import Turn
from tmux_lookout.adapters.claude.history import MENU, START_UP, History
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.session import ClaudeSession, again_at
from tmux_lookout.model.record import State
from tmux_lookout.system import ttys
from tmux_lookout.system.processes import Process

_CHECK_AGAIN_AFTER = 0.2


class KeySession(ClaudeSession):
    """Helpers such as `claude mcp serve` write a key too, so the key alone makes it no agent."""

    process: Process

    def __init__(
        self,
        process: Process,
        config_dir: str,
        history: History | None,
        peers: Mapping[int, ClaudeSession],
        written_at: float,
    ) -> None:
        super().__init__(process.pid, process, config_dir, history, peers)
        self.has_key = True
        self.teammate = teams.teammate_of(process.command() or ())
        self._written_at = written_at
        self._lead: int | None = None
        self._known = PidFile(
            session_id=self.history.session_id,  # it had a pid file under an earlier watcher
            cwd=process.cwd(),
            started_at=process.started,
            kind="interactive",
            name=self.teammate and self.teammate.name,
            status_at=written_at,
        )
        self._open_transcript(self._known.session_id, self._known.cwd)

    def observe(self, view: View, now: float) -> Observation | None:
        if not (view.is_alive and self.has_key):
            return None
        if self.teammate:
            return self._observe_teammate(self.teammate, view, now)
        observed = self._observe_without_file(self._known, view, now)
        if view.title is None and now < self._written_at + SLOWEST_START:
            observed = again_at(observed, now + _CHECK_AGAIN_AFTER)
        self.is_on_screen = not self._is_starting
        return replace(
            observed,
            is_certain=observed.status.state is not State.UNKNOWN or not self._is_starting,
            source="files" if self._is_starting else "screen",
        )

    @property
    def _is_starting(self) -> bool:
        return self.history.is_starting and not self._known.session_id

    def _observe_teammate(self, teammate: teams.Teammate, view: View, now: float) -> Observation:
        known = self._known
        if not known.session_id:
            found = teams.session_of(teammate, self.config_dir, known.cwd, self.process.started)
            self._known = replace(known, session_id=found)
            self._open_transcript(found, known.cwd)
        leads = (
            pid for pid, peer in self._peers.items() if teammate.lead_session in peer.session_ids
        )
        self._lead = self._lead or next(leads, None) or teams.lead_pid(teammate, self.config_dir)
        observed = self._observe_without_file(self._known, view, now)
        # Its lead takes what it has finished, so only the lead is ever done.
        status = replace(observed.status, finished_at=0.0)
        if status.state is State.UNKNOWN and self._is_starting:
            status = replace(status, state=State.STARTING, since=self._written_at, reason=None)
        self.is_on_screen = False
        return replace(observed, status=status, lead=self._lead, source="files")

    def _status_from(
        self, shown: Appearance | None, view: View, now: float
    ) -> tuple[str | None, str | None]:
        if shown and shown.status:
            is_at_start = (
                shown.waiting_for == MENU and self._is_starting and not shown.is_command_menu
            )
            return shown.status, START_UP if is_at_start else shown.waiting_for
        if self.teammate:
            activity = self.transcript and self.transcript.read()
            turn = activity.main.turn if activity else None
            return turn and ("busy" if turn is Turn.OPEN else "idle"), None
        if view.title is None and self._is_starting and self._waits_for_keys(now):
            return "waiting", START_UP
        return None, None

    def _waits_for_keys(self, now: float) -> bool:
        """For one whose screen we cannot see."""
        # On a loaded machine a start can take seconds. One that asks something uses no processor.
        is_slow = not self.history.status and self.process.is_computing(now)
        takes = SLOWEST_START if is_slow else USUAL_START
        return now >= self._written_at + takes and ttys.is_raw(self.process.terminal() or "")
