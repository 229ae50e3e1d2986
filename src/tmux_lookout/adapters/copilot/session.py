"""One Copilot process: its files tell its state, and its screen the dialog and the few other waits."""

import os
from typing import Any

from msgspec.structs import replace

from tmux_lookout.adapters.base import Context, Observation, Status, View, Watch
from tmux_lookout.adapters.copilot import dialogs, from_screen, questions, screen, status
from tmux_lookout.adapters.copilot.calls import Request
from tmux_lookout.adapters.copilot.events import Events
from tmux_lookout.adapters.copilot.store import SESSIONS, Store
from tmux_lookout.adapters.shared.session import ProcessSession
from tmux_lookout.model.record import IN_TURN, State
from tmux_lookout.system.text import cut

_NAME_COLUMNS = 48
_STARTS_WITHIN = 20.0
_STARTED = "started"
_NO_EVENTS = Events()


class CopilotSession(ProcessSession):
    """It can have several sessions open, of which its pane shows one. The record is about that one."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.question: Request | None = None
        """The one that the session in sight asks."""
        self._folder = self.folder_named("COPILOT_HOME", ".copilot")
        self._store, self._events = Store(self.process, self._folder), _NO_EVENTS
        self.folders = {
            self._folder: Watch(),
            os.path.join(self._folder, "logs"): Watch(),
            os.path.join(self._folder, SESSIONS): Watch(recursive=True),
        }

    def read(self, view: View, now: float) -> Observation:
        store, notes = self._store, self.memory.notes
        conversations = store.read()
        shown = next((each for each in conversations if each.id == store.shown), None)
        events = self._events = shown.events if shown else _NO_EVENTS
        own = events if shown and shown.is_current else _NO_EVENTS
        layout = screen.layout(*view.screen or ("", 0))
        prompt = screen.prompt(layout.lines)
        # The trust question is drawn before the prompt ever is.
        if prompt or any(each.is_current and each.events.prompted_at for each in conversations):
            notes[_STARTED] = "yes"
        is_starting, starts_until = _STARTED not in notes, self.process.started + _STARTS_WITHIN
        statuses = {c.id: status.of_session(c, store.is_working, now) for c in conversations}
        in_sight = statuses.pop(store.shown or "", Status(State.IDLE_REPL))
        if is_starting and now < starts_until:
            in_sight = Status(State.STARTING, changes_at=starts_until)
        elif not conversations:
            in_sight = from_screen.status(prompt, self.memory, now)
        found = status.of_process(in_sight, store.shown_at, [*statuses.values()])
        # In a pane where one was killed, a dialog may be left until this one has drawn over it.
        is_unlinked = not conversations and found.state is not State.STARTING
        may_wait_unsaid = is_starting or is_unlinked or _may_wait_unsaid(own)
        if own.requests or may_wait_unsaid:
            found = self._on_screen(layout, own, is_unlinked or own.has_gap, found) or found
        self.version, workspace = store.version, store.workspace()
        is_special = events.mode in ("plan", "autopilot")
        return Observation(
            status=found,
            source="files" if conversations else "screen",
            context=Context(
                events.model, events.mode if is_special else events.permissions, events.tokens
            ),
            session_id=store.shown,
            name=cut(workspace.get("name", ""), _NAME_COLUMNS) or None,
            cwd=workspace.get("cwd") or self.process.cwd(),
            config_dir=self._folder,
            prompted=events.is_understood,
            wants_screen=may_wait_unsaid or bool(own.requests),
            expects_screen=may_wait_unsaid and not status.is_wait(found),
            wants_titles=is_unlinked,  # for a fresh view of its pane as it ends
            is_in_turn=found.state in IN_TURN,
        )

    def reads(self, path: str) -> bool:
        return self._store.reads(path)

    def was_killed(self, view: View) -> bool:
        if self.observed and self.observed.source == "screen":
            return view.title is not None and view.on_alternate_screen
        return self._store.was_killed()

    def last_message(self) -> str:
        return self._events.last_message

    def prompted_at(self) -> float | None:
        return self._events.prompted_at if self._store.shown else None

    def _on_screen(
        self, layout: screen.Layout, events: Events, may_lack_rows: bool, found: Status
    ) -> Status | None:
        """The wait that is drawn. The screen lags, so a dialog whose row is missing seldom counts."""
        requests = [*events.requests.values()]
        self.question = next((each for each in requests if each.kind == "question"), None)
        if box := screen.box(layout.lines):
            if not requests and dialogs.is_trust_question(box):
                return Status(State.AWAITING_TRUST)
            if not (requests or dialogs.asks_permission(box)):
                reason = found.reason if _STARTED in self.memory.notes else "start-up"
                return Status(State.AWAITING_DIALOG, reason=reason)
            drawn = dialogs.read(box, requests)
        elif form := screen.form(layout.lines):
            drawn = questions.read(form, self.question, found.call.tool if found.call else None)
            may_lack_rows = may_lack_rows or bool(events.server_calls)
        else:
            return None
        if requests or may_lack_rows:
            obstacle = ("its sidebar has the keys",) * layout.is_sidebar_focused or drawn.obstacle
            self.drawn = replace(drawn, is_redrawn=layout.is_redrawn, obstacle=obstacle)
        if request := events.requests.get((drawn.identity or "").partition(" ")[0]):
            return status.waiting(request, events.asked_at)
        if may_lack_rows and not requests:
            return Status(status.WAITS.get(drawn.kind, State.AWAITING_PERMISSION), call=drawn.call)
        return None


def _may_wait_unsaid(events: Events) -> bool:
    """Whether a dialog may be up of which no row tells."""
    return (
        any(each.may_be_automatic for each in events.requests.values())
        or events.has_gap
        or bool(events.server_calls)
        or events.failure == "rate_limit"  # it may offer another model
        or (events.mode == "autopilot" and events.is_mode_unused)  # it asks for all permissions
    )


SESSION = CopilotSession
