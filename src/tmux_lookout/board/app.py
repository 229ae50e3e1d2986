"""The board's Textual application: keys in, frames out, and all that blocks on other threads."""

import contextlib
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App, ComposeResult
from textual.timer import Timer

from tmux_lookout.board import frame, theme
from tmux_lookout.board.canvas import Canvas
from tmux_lookout.board.frame import View
from tmux_lookout.board.intent import ANSWER_KEYS, Intent, Meaning
from tmux_lookout.board.leaving import Leaving
from tmux_lookout.board.lines import Line
from tmux_lookout.board.listing import Listing
from tmux_lookout.board.notice import Notice
from tmux_lookout.board.proposer import Proposer
from tmux_lookout.errors import LookoutError
from tmux_lookout.feed import Feed
from tmux_lookout.model import wording
from tmux_lookout.model.record import Entry, Key, in_queue_order
from tmux_lookout.system import text

if TYPE_CHECKING:
    from tmux_lookout.board.commands import Commands
    from tmux_lookout.board.previews import Previews
    from tmux_lookout.tmux.holding import Keyboard

_BETWEEN_UPDATES = 0.05
_FIRST_ENTRIES_WITHIN = 0.1
_NOTICE_STAYS = 6.0
_MOVES = {"up": -1, "ctrl+p": -1, "down": 1, "ctrl+n": 1}
_MODIFIED = re.compile(r"(?:ctrl|alt|meta|super|hyper)\+")
_NOTICES = {
    Meaning.TYPING: "Typing does nothing here. Press one key, or / to filter",
    Meaning.PREFIX: "tmux's keys do not work here: q leaves the board",
    Meaning.WITHDRAW: "Withdrawn",
}


def show(socket: str, *, leaves_on_jump: bool) -> None:
    board = Board(socket, leaves_on_jump=leaves_on_jump)
    if last_act := board.run():
        last_act()
    # A popup would stay, empty, while Python takes its modules apart.
    sys.stderr.flush()
    os._exit(board.return_code or 0)


class Board(App[Callable[[], None] | None], inherit_bindings=False):
    """Its result is what is left to do once the terminal is free."""

    ENABLE_COMMAND_PALETTE = False

    def __init__(self, socket: str, *, leaves_on_jump: bool) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"  # which keeps the terminal's own colours, light ones too
        self._socket = socket
        self._leaves_on_jump = leaves_on_jump
        self._feed = Feed(socket)
        self._first_entries: Future[list[Entry]] = Future()
        self._commands: Future[Commands] = Future()
        self._previews: Previews | None = None
        self._canvas = Canvas()
        self._listing = Listing()
        self._intent = Intent()
        self._proposer = Proposer(self._intent)
        self._row_at: dict[int, int] = {}
        self._theme = theme.DEFAULT
        self._preview: tuple[Key | None, list[Line]] = None, []
        self._may_scroll = True
        self._leaving = Leaving()
        self._notice: Notice | None = None
        self._notice_ends = 0.0
        self._alarm: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self._canvas

    def on_mount(self) -> None:
        # libtmux, imported later, needs an `encoding` that Textual's stand-in for stdout lacks.
        sys.stdout = sys.__stdout__
        self._in_thread(self._follow_feed)
        with contextlib.suppress(TimeoutError):
            self._listing.update(self._first_entries.result(_FIRST_ENTRIES_WITHIN))
        self._draw()
        self.call_after_refresh(self._in_thread, self._follow_previews)

    def on_unmount(self) -> None:
        self._feed.interrupt()

    def on_resize(self) -> None:
        self.call_later(self._draw)

    def on_app_blur(self) -> None:
        self._without_key(lambda: None)

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        self._notice = None
        is_text = event.is_printable and not _MODIFIED.search(event.key)
        key = event.character if is_text and event.character else event.key
        is_repeat = self._leaving.is_repeat(key, event.time)
        proposal, is_filtering = self._intent.proposal, self._listing.is_filtering
        meaning = Meaning.COMMAND if is_filtering else self._intent.press(key, event.time)
        entry = self._listing.selected
        if key == "ctrl+c":
            self.exit()
        elif is_repeat:
            pass
        elif meaning is Meaning.CONFIRM and entry and proposal and (answer := proposal.answer):
            self._say(Notice("Answering…"))
            self._ask(entry, lambda commands: commands.answer(entry, answer))
        elif meaning is not Meaning.COMMAND:
            self._say(Notice(_NOTICES[meaning]))
        elif is_filtering and key not in _MOVES and not key.startswith("page"):
            self._listing.edit_filter(key)
        else:
            self._run_key(key)
        self._draw()

    def on_paste(self, event: events.Paste) -> None:
        pasted = text.printable(event.text) if self._listing.is_filtering else ""
        self._without_key(partial(self._listing.set_filter, self._listing.filter + pasted))

    def on_click(self, event: events.Click) -> None:
        index, entry = self._row_at.get(event.screen_y), self._listing.selected
        if index is not None and event.chain == 2 and entry:
            self._without_key(partial(self._jump, entry, False))
        else:
            chosen = index if index is not None and event.chain == 1 else self._listing.index
            self._without_key(partial(self._listing.select, chosen))

    def on_mouse_scroll_down(self) -> None:
        self._without_key(partial(self._run_key, "down"))

    def on_mouse_scroll_up(self) -> None:
        self._without_key(partial(self._run_key, "up"))

    def _without_key(self, act: Callable[[], None]) -> None:
        """The mouse, a paste and a loss of focus withdraw a proposal, as any key does."""
        self._intent.proposal = self._leaving.key = None
        act()
        self._draw()

    def _run_key(self, key: str) -> None:
        listing, entry = self._listing, self._listing.selected
        page, all_rows = len(set(self._row_at.values())), len(listing.rows)
        moves = _MOVES | {"k": -1, "j": 1, "pageup": -page, "pagedown": page}
        moves |= {"g": -all_rows, "home": -all_rows, "G": all_rows, "end": all_rows}
        match key:
            case _ if key in moves:
                listing.select(listing.index + moves[key])
            case "escape" if listing.filter:
                listing.set_filter("")
            case "q" | "escape":
                self._leaving.quit(key, (each.agent for each in listing.everyone or ()), self.exit)
            case "/":
                listing.is_filtering = True
            case "tab":
                listing.select_next_queued()
            case " " | "right" | "left":
                self._scroll(-1 if key == "left" else 1)
            case "enter" if entry:
                self._leaving.jump(entry.agent, partial(self._jump, entry))
            case "s" if entry:
                self._ask(entry, lambda commands: commands.toggle_snooze(entry))
            case _ if len(key) == 1 and key not in ANSWER_KEYS:
                self._say(Notice("To filter, press / first"))

    def _scroll(self, pages: int) -> None:
        """One page for each repaint, or keys that come in a burst would skip text unseen."""
        if self._proposer.reading and self._may_scroll:
            self._proposer.reading.scroll(pages)
            self._may_scroll = False
            self._draw()
            self.call_after_refresh(setattr, self, "_may_scroll", True)

    def _jump(self, entry: Entry, drops_enter: bool) -> None:
        def jump(commands: "Commands") -> None:
            if entry.reachable and commands.jump_takes_terminal():
                self._tell(self.exit, partial(commands.jump, entry))
                return
            commands.jump(entry, drops_enter=drops_enter)
            if self._leaves_on_jump:
                self._tell(self.exit)

        self._ask(entry, jump)

    def _ask(self, entry: Entry | None, command: Callable[["Commands"], str | None]) -> None:
        """Runs the command on another thread, and shows what it says or why it failed."""

        def do() -> None:
            try:
                said, is_error = command(self._commands.result()), False
            except LookoutError as error:
                said, is_error = str(error), True
            if said:
                self._tell(self._say, _about(entry, said, is_error))

        self._in_thread(do)

    def _say(self, notice: Notice) -> None:
        self._notice, self._notice_ends = notice, time.monotonic() + _NOTICE_STAYS

    def _draw(self) -> None:
        now, entry = time.monotonic(), self._listing.selected
        self._leaving.act_if_due(now)
        try:
            proposed = self._proposer.update(entry, now)
        except LookoutError as error:
            proposed = None
            self._say(_about(entry, f"not answered: {error}", is_error=True))
        if now >= self._notice_ends:
            self._notice = None
        previewed, preview = self._preview
        view = View(
            listing=self._listing,
            now=time.time(),
            theme=self._theme,
            reading=self._proposer.reading,
            proposed=proposed,
            preview=preview if entry and entry.key == previewed else (),
            notice=Notice("Leaving…") if self._leaving.key else self._notice,
            absent_hosts=[each.message for each in self._feed.absent.values() if each.is_lost],
        )
        drawn = frame.draw(view, *self.size)
        if proposed and not drawn.shows_proposal:
            self._without_key(partial(self._say, Notice("No room to confirm an answer", True)))
            return
        if reading := self._proposer.reading:
            was_read = reading.is_read
            reading.note(drawn.card.in_view, drawn.card.text_lines, drawn.card.columns)
            if reading.is_read != was_read:
                drawn = frame.draw(view, *self.size)  # it now offers more keys
        self._row_at = drawn.row_at
        self._canvas.show(drawn.lines)
        if self._previews:
            self._previews.want(entry)
        self._set_alarm(now)

    def _set_alarm(self, now: float) -> None:
        """For the next time that the frame changes by itself."""
        began = (self._listing.rows[index].began for index in self._row_at.values())
        delays = [60 - (time.time() - at) % 60 for at in began if at]
        delays += [self._notice_ends - now] if self._notice else []
        delays += [self._leaving.due_at - now] if self._leaving.key else []
        delays += [due_at - now] if (due_at := self._proposer.due_at) else []
        if self._alarm:
            self._alarm.stop()
        self._alarm = self.set_timer(max(min(delays), 0) + 0.01, self._draw) if delays else None

    def _follow_feed(self) -> None:
        for _ in self._feed:
            entries = in_queue_order(self._feed.entries.values())
            if not self._first_entries.done():
                self._first_entries.set_result(entries)
            self._tell(self._listing.update, entries)
            time.sleep(_BETWEEN_UPDATES)

    def _follow_previews(self) -> None:
        from tmux_lookout.board.commands import Commands
        from tmux_lookout.board.previews import Previews

        commands = Commands(self._socket)
        self._commands.set_result(commands)
        previews = Previews(
            commands.server,
            lambda *preview: self._tell(setattr, self, "_preview", preview),
            partial(self._tell, self._proposer.take),
        )
        self._tell(self._settle_in, *commands.surroundings(), previews)
        previews.run()

    def _settle_in(self, colours: theme.Theme, keyboard: "Keyboard", previews: "Previews") -> None:
        self._theme = colours
        prefixes, self._leaving.pane_beneath, self._leaving.tmux_can_hold = keyboard
        self._intent.learn_prefixes(prefixes)
        self._previews = previews

    def _in_thread(self, work: Callable[[], None]) -> None:
        """On a daemon thread, since a stuck tmux or ssh must not keep the board from leaving."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                self.call_later(_raise, error)

        threading.Thread(target=run, daemon=True).start()

    def _tell(self, change: Callable[..., object], *arguments: Any) -> None:
        """From another thread: makes the change on the board's own, and waits until it is drawn."""

        def apply() -> None:
            change(*arguments)
            self._draw()

        self.call_from_thread(apply)


def _about(entry: Entry | None, message: str, is_error: bool) -> Notice:
    """It names the agent, since the selection may have moved on."""
    name = entry and wording.name(entry.agent)
    if name and not message.startswith(f"{name} "):
        message = f"{text.cut(name, 24)}: {message}"
    return Notice(message, is_error)


def _raise(error: Exception) -> None:
    raise error
