"""One Gemini CLI process: its state from the title, and the rest from its chat file or its screen."""

import os
import re
from collections.abc import Collection
from math import inf

from msgspec.structs import replace

from tmux_lookout.adapters.base import Context, Observation, Status, View, Watch
from tmux_lookout.adapters.gemini import dialog, project
from tmux_lookout.adapters.gemini.activity import Activity, Tracking, in_title, on_screen
from tmux_lookout.adapters.gemini.chat import PLAN, QUESTION, Chat, Ending, ToolCall
from tmux_lookout.adapters.gemini.launch import is_gemini
from tmux_lookout.adapters.gemini.link import Link
from tmux_lookout.adapters.gemini.screen import Layout
from tmux_lookout.adapters.shared import versions
from tmux_lookout.adapters.shared.session import Memory, ProcessSession
from tmux_lookout.model.call import Call, make_call
from tmux_lookout.model.last_words import KEPT_CHARS
from tmux_lookout.model.record import IN_TURN, State
from tmux_lookout.system import processes, ttys
from tmux_lookout.system.processes import Process

_ASKS = {QUESTION: State.AWAITING_USER_QUESTION, PLAN: State.AWAITING_PLAN_APPROVAL}
_ASKING = (State.AWAITING_PERMISSION, *_ASKS.values())
_BLOCKED = (State.AWAITING_TRUST, State.AWAITING_DIALOG)
_TRUST = re.compile(r"Do you trust the files|Trust parent folder")
_NOTICES = {
    "rate_limit": "Usage limit reached|Upgrade for higher limits|spending cap|AI Credits",
    "overloaded": "high demand",
    "loop": "loop detection",
    "model": r"\d\. (?:Keep trying|Stop)$",
}
_DRAWN_WITHIN, _STARTS_WITHIN = 2.0, 20.0
_CALLS_FOLLOW_WITHIN = 0.25
_NOTHING = Layout("", 0)


class GeminiSession(ProcessSession):
    """Its notes are `first` (see `Link`), `mode`, and `up` once it has drawn its interface."""

    def __init__(
        self, process: Process, memory: Memory, others: Collection[ProcessSession]
    ) -> None:
        super().__init__(process, memory, others)
        self.version = versions.from_npm(process, "@google/gemini-cli")
        self._config_dir = os.path.join(self.folder_named("GEMINI_CLI_HOME", ""), ".gemini")
        self._cwd = process.cwd()
        self._link = Link(process, self._config_dir, memory.notes.get("first"))
        self._launcher = processes.lineage(process.pid)[1:2]
        if known := project.folder_of(self._config_dir, self._cwd or ""):
            self.folders = {str(known / "chats"): Watch()}
        else:
            self.folders = {os.path.join(self._config_dir, "tmp"): Watch(recursive=True)}
        self._tracking = Tracking()
        self._activity: Activity | None = None
        self._changed_at = self._screen_until = 0.0
        self._status = Status(memory.state or State.STARTING)
        self._drawn_ending: Ending | None = Ending(memory.finished_at)
        """None from the start of a turn until the screen has told how it ended."""
        self._answered: str | None = None
        self._had_calls = False
        self._news: object = None

    def reads(self, path: str) -> bool:
        shared = self._link.project
        is_here = shared is None or os.path.dirname(path) == str(shared.folder / "chats")
        return is_here and os.path.basename(path).startswith("session-")

    def last_message(self) -> str:
        chat = self._link.chat
        return chat.reader.last_words if chat else (self._drawn_ending or Ending()).words or ""

    def prompted_at(self) -> float | None:
        chat = self._link.chat
        return max((at for at, _ in chat.reader.prompts), default=0.0) if chat else None

    def was_killed(self, view: View) -> bool:
        """An orderly exit clears the title. After some, the launcher starts the program again."""
        launchers = filter(None, map(processes.live, self._launcher))
        is_restarted = any(is_gemini(child) for each in launchers for child in each.children())
        return "up" in self.memory.notes and bool(in_title(view.title)) and not is_restarted

    def read(self, view: View, now: float) -> Observation:
        layout, notes = Layout(*view.screen) if view.screen else _NOTHING, self.memory.notes
        titled = in_title(view.title)
        self._follow_files(layout, now - _DRAWN_WITHIN if titled is Activity.WORKING else now)
        chat = self._link.chat
        # A title or a screen alone may be that of an earlier process in the same pane.
        is_old = now > self._link.started + _STARTS_WITHIN
        signs = (titled, layout.input or layout.box, is_old)
        fits_chat = chat and (chat.reader.is_in_turn or not titled)
        if titled is Activity.READY or fits_chat or sum(map(bool, signs)) > 1:
            notes["up"] = ""
        activity = self._activity_in(view, layout, now) if "up" in notes else None
        self._note(activity, now)
        if layout.mode:
            notes["mode"] = layout.mode
        status = self._status = self._decide(activity, layout, view, now)
        times = (status.changes_at or inf, self._screen_until, self._tracking.screen_wins_at)
        status = replace(status, changes_at=min((t for t in times if now < t < inf), default=None))
        is_watching = now < self._screen_until or now < self._tracking.screen_wins_at < inf
        is_at_prompt = titled is Activity.READY and status.state in (State.IDLE_REPL, State.FAILED)
        is_starting = status.state is State.STARTING
        said = chat.reader if chat else Chat()
        return Observation(
            status=status,
            # A run whose input or output is a pipe has no interface.
            is_certain="up" in notes or ttys.is_raw(self.process.terminal() or ""),
            source="files" if chat else "screen",
            context=Context(said.model, notes.get("mode"), said.tokens),
            session_id=self._link.session_id,
            name=said.summary,
            cwd=self._cwd,
            config_dir=self._config_dir,
            prompted=said.saw_prompt or said.model is not None,
            wants_screen=is_watching or not is_at_prompt,
            expects_screen=is_watching or status.state is State.GENERATING or is_starting,
            wants_titles=True,
            is_in_turn=status.state in IN_TURN,
        )

    def _follow_files(self, layout: Layout, prompts_written_by: float) -> None:
        link = self._link
        self._cwd = self.process.cwd() or self._cwd
        known = {each.pid: each.memory.notes.get("first") for each in self.others}
        link.update(self._cwd or "", known)
        if self.observed is None and self.memory.session_id:
            link.take_session(self.memory.session_id)
        if layout.input or layout.box:
            link.take_screen(layout.prompt, prompts_written_by, is_unused=layout.is_unused)
        self.memory.notes["first"] = link.first or ""

    def _activity_in(self, view: View, layout: Layout, now: float) -> Activity | None:
        titled, seen, chat = in_title(view.title), on_screen(layout), self._link.chat
        if chat and titled and seen is not titled:
            # The screen overrules the title only where the chat file agrees with it.
            is_in_turn = seen is not Activity.READY
            seen = seen if is_in_turn == chat.reader.is_in_turn else None
        activity = self._tracking.take(titled, seen, view.screen, now)
        if activity is Activity.ASKING and layout.has_quiet_command:
            return Activity.WORKING
        return activity or (Activity.READY if layout.box else None)

    def _note(self, activity: Activity | None, now: float) -> None:
        """At the prompt the screen is read only for a while, after something has happened."""
        link = self._link
        news = (
            link.chat.reader.message_at if link.chat else link.project and link.project.typed[-1:]
        )
        if activity is Activity.READY and (self._activity, self._news) != (activity, news):
            may_ask_until = 0.0 if link.typed else link.started + _STARTS_WITHIN
            self._screen_until = max(now + _DRAWN_WITHIN, may_ask_until)
        if self._activity and activity is not self._activity:
            self._changed_at = now
        self._activity, self._news = activity, news

    def _decide(self, activity: Activity | None, layout: Layout, view: View, now: float) -> Status:
        if activity is None:
            is_young = now < (old_at := self._link.started + _STARTS_WITHIN)
            return Status(State.STARTING, changes_at=old_at) if is_young else Status(State.UNKNOWN)
        if activity is not Activity.READY:
            self._drawn_ending = None
        if activity is Activity.ASKING:
            return self._asking(layout, view, now)
        if blocked := self._blocked(activity, layout):
            return blocked
        return self._working(layout) if activity is Activity.WORKING else self._ready(layout, now)

    @property
    def _calls(self) -> list[ToolCall]:
        return self._link.chat.reader.open_calls if self._link.chat else []

    def _as_before(self, now: float) -> Status | None:
        """Just after the title has changed, the screen may still be on its way."""
        is_due = now >= (due_at := self._changed_at + _DRAWN_WITHIN)
        return None if is_due else replace(self._status, changes_at=due_at)

    def _asking(self, layout: Layout, view: View, now: float) -> Status:
        text, was_asking = view.screen and view.screen.text, self._status.state in _ASKING
        self._had_calls = bool(self._calls) or (was_asking and self._had_calls)
        # A dialog may still be on the screen once its call has a result, or as the next wait begins.
        is_outdated = (self._had_calls and not self._calls) or (
            text == self._answered and not was_asking and self._as_before(now)
        )
        if layout.box and not is_outdated and view.screen:
            self.drawn, self._answered = dialog.of_tool(layout.box, self._calls), text
        call: Call | None = None
        if self.drawn and layout.box and view.screen:
            self.drawn = replace(self.drawn, is_redrawn=layout.box.columns >= view.screen.columns)
            call = self.drawn.call
        elif len(self._calls) == 1 and self._calls[0].name in (*dialog.TOOLS.values(), *_ASKS):
            call = self._calls[0].call
        elif was_asking:
            return Status(self._status.state)
        elif before := self._as_before(now):
            return before
        state = _ASKS.get((call and call.tool) or "", State.AWAITING_PERMISSION)
        return Status(state, self._since_at_first() if self._calls else None, call=call)

    def _since_at_first(self) -> float | None:
        """Later on the title dates each state, as one message can bring several waits."""
        chat = self._link.chat
        return chat.reader.progress_at or None if chat and self.memory.state is None else None

    def _blocked(self, activity: Activity, layout: Layout) -> Status | None:
        """The dialogs of which the title says nothing."""
        box, was_blocked = layout.box, self._status.state in _BLOCKED
        if box is None:
            return self._status if was_blocked and not layout.input else None
        if dialog.of_tool(box, ()):  # it has just been answered, or its title is yet to come
            return None
        text = "\n".join(box.rows)
        is_menu = layout.prompt.startswith("/")
        is_used = is_menu or self._link.typed or activity is Activity.WORKING
        if _TRUST.search(text) and not is_used:  # else it is the menu of /permissions
            return Status(State.AWAITING_TRUST)
        has_choices = any(item.number for item in dialog.items_in(box))
        known = (name for name, words in _NOTICES.items() if re.search(words, text, re.MULTILINE))
        reason = next(known, None)
        if has_choices and (reason or (activity is Activity.WORKING and not is_menu)):
            self.drawn = dialog.of_notice(box)
            return Status(State.AWAITING_DIALOG, reason=reason)
        return None if is_used else Status(State.AWAITING_DIALOG, reason="start-up")

    def _working(self, layout: Layout) -> Status:
        chat, since = self._link.chat, self._since_at_first()
        if chat is None:
            tool = layout.running_tool
            call = make_call(dialog.TOOLS.get(tool, tool), "") if tool else None
            return Status(State.EXECUTING_TOOL if call else State.GENERATING, call=call)
        progress_at = max(chat.progress_at(), self._changed_at) or None
        call = self._calls[0].call if self._calls else None
        state = State.EXECUTING_TOOL if call else State.GENERATING
        return Status(state, since, call=call, progress_at=progress_at)

    def _ready(self, layout: Layout, now: float) -> Status:
        was_working = self._status.state in IN_TURN
        if chat := self._link.chat:
            ending = chat.reader.ending
            # A message is written first without its calls, and the title may be behind.
            if self.observed and not was_working and 0 <= now - ending.at < _CALLS_FOLLOW_WITHIN:
                return replace(self._status, changes_at=ending.at + _CALLS_FOLLOW_WITHIN)
        elif layout.input and not layout.is_busy:
            at = self._drawn_ending.at if self._drawn_ending else now
            ending = self._drawn_ending = layout.ending()._replace(at=at)
        elif was_working and (before := self._as_before(now)):
            return before
        else:
            ending = self._drawn_ending or Ending()
        if ending.failure:
            return Status(State.FAILED, ending.at or None, ending.failure)
        if ending.words is None:
            return Status(State.IDLE_REPL)
        words = ending.words[-KEPT_CHARS:]
        return Status(State.IDLE_REPL, ending.at or None, finished_at=ending.at, last_words=words)


SESSION = GeminiSession
