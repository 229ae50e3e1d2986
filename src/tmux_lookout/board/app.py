"""The board's Textual application: keys in, frames out, and all that blocks on other threads."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App, ComposeResult
from textual.timer import Timer

from tmux_lookout.board import frame
from tmux_lookout.board.canvas import Canvas
from tmux_lookout.board.frame import Frame, Notice, View
from tmux_lookout.board.guard import Guard
from tmux_lookout.board.lines import Line
from tmux_lookout.board.listing import Listing
from tmux_lookout.errors import LookoutError
from tmux_lookout.feed import Feed
from tmux_lookout.model import wording
from tmux_lookout.model.answers import Choice
from tmux_lookout.model.record import Entry, Group, Key, in_queue_order
from tmux_lookout.system import text

if TYPE_CHECKING:
    from tmux_lookout.board.commands import Commands

_BETWEEN_UPDATES = 0.05
_FIRST_ENTRIES_WITHIN = 0.1
_NOTICE_STAYS = 6.0
_MOVES = {"up": -1, "ctrl+p": -1, "down": 1, "ctrl+n": 1}
_ANSWER_KEYS = frozenset("yn123456789")


def show(socket: str, *, leaves_on_jump: bool) -> None:
    board = Board(socket, leaves_on_jump=leaves_on_jump)
    if last_act := board.run():
        last_act()
    if board.return_code:
        raise SystemExit(board.return_code)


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
        self._is_up = threading.Event()
        self._commands: Future[Commands] = Future()
        self._canvas = Canvas()
        self._listing = Listing()
        self._guard = Guard()
        self._frame = Frame([], {}, shows_dialog=False)
        self._icons: Mapping[Group, str] = wording.ICONS
        self._preview: tuple[Key | None, list[Line]] = None, []
        self._notice: Notice | None = None
        self._notice_ends = 0.0
        self._alarm: Timer | None = None
        self._is_filtering = False
        self._is_answering = False

    def compose(self) -> ComposeResult:
        yield self._canvas

    def on_mount(self) -> None:
        # libtmux, imported later, needs an `encoding` that Textual's stand-in for stdout lacks.
        sys.stdout = sys.__stdout__
        self._in_thread(self._follow_feed)
        with contextlib.suppress(TimeoutError):
            self._listing.update(self._first_entries.result(_FIRST_ENTRIES_WITHIN))
        self._is_up.set()
        self._draw()
        self.call_after_refresh(self._in_thread, self._follow_previews)

    def on_unmount(self) -> None:
        self._feed.interrupt()

    def on_resize(self) -> None:
        self.call_later(self._draw)

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        if not self._is_answering:
            self._notice = None
        key, listing = event.key, self._listing
        page = len(set(self._frame.row_at.values()))
        moves = _MOVES | {"pageup": -page, "pagedown": page}
        if key == "ctrl+c":
            self.exit()
        elif key in moves:
            listing.select(listing.index + moves[key])
        elif key == "escape" and (self._is_filtering or listing.filter):
            self._is_filtering = False
            listing.set_filter("")
        elif self._is_filtering:
            self._edit_filter(event)
        else:
            self._run_key(event.character if event.is_printable and event.character else key)
        self._draw()

    def on_paste(self, event: events.Paste) -> None:
        if self._is_filtering:
            self._listing.set_filter(self._listing.filter + text.printable(event.text))
            self._draw()

    def on_click(self, event: events.Click) -> None:
        if (index := self._frame.row_at.get(event.screen_y)) is not None:
            if event.chain == 1:
                self._listing.select(index)
            elif event.chain == 2:
                self._run_key("enter")
            self._draw()

    def on_mouse_scroll_down(self) -> None:
        self._run_key("j")
        self._draw()

    def on_mouse_scroll_up(self) -> None:
        self._run_key("k")
        self._draw()

    def _edit_filter(self, event: events.Key) -> None:
        typed = self._listing.filter
        edits = {"backspace": typed[:-1], "ctrl+u": "", "ctrl+w": typed.rstrip().rpartition(" ")[0]}
        if event.key == "enter":
            self._is_filtering = False
        elif event.key in edits:
            self._listing.set_filter(edits[event.key])
        elif event.is_printable and event.character:
            self._listing.set_filter(typed + event.character)

    def _run_key(self, key: str) -> None:
        listing, entry = self._listing, self._listing.selected
        match key:
            case "q" | "escape":
                self.exit()
            case "/":
                self._is_filtering = True
            case "j" | "k":
                listing.select(listing.index + (1 if key == "j" else -1))
            case "g" | "home":
                listing.select(0)
            case "G" | "end":
                listing.select(len(listing.rows))
            case "tab":
                listing.select_next_queued()
            case "enter" if entry:
                self._ask(entry, partial(self._jump, entry))
            case "s" if entry:
                self._ask(entry, lambda commands: commands.toggle_snooze(entry))
            case _ if entry and key in _ANSWER_KEYS:
                self._answer(entry, key)
                return
            case _ if len(key) == 1:
                self._say(Notice("To filter, press / first"))
        # Someone who types a word, meaning to filter, must not answer with its y or n.
        if len(key) == 1:
            self._guard.close(time.monotonic())

    def _answer(self, entry: Entry, key: str) -> None:
        dialog = entry.agent.dialog
        is_read = self._guard.lets_through(time.monotonic())
        labels = enumerate(dialog.choices if dialog else (), 1)
        choices = {str(number): Choice("choose", label) for number, label in labels}
        choice = (choices | {"y": Choice("allow"), "n": Choice("deny")}).get(key)
        if self._is_answering:
            return
        if dialog is None:
            refusal = "it shows no dialog"
        elif not is_read:
            refusal = "too soon; read it, then press again"
        elif choice is None:
            refusal = f"it has no choice {key}"
        elif key != "n" and not self._frame.shows_dialog:
            refusal = "it does not fit here, and Enter goes there"
        else:
            self._is_answering = True
            self._say(Notice("Answering…"))
            self._ask(
                entry, lambda commands: commands.answer(entry, dialog.id, choice), self._answered
            )
            return
        self._say(_about(entry, f"not answered: {refusal}", is_error=True))

    def _answered(self) -> None:
        self._is_answering = False

    def _jump(self, entry: Entry, commands: "Commands") -> None:
        if entry.reachable and commands.jump_takes_terminal():
            self._tell(self.exit, partial(commands.jump, entry))
            return
        commands.jump(entry)
        if self._leaves_on_jump:
            self._tell(self.exit)

    def _ask(
        self,
        entry: Entry,
        command: Callable[["Commands"], str | None],
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """Does the command on another thread, and shows what it says or why it failed."""

        def do() -> None:
            try:
                said, is_error = command(self._commands.result()), False
            except LookoutError as error:
                said, is_error = str(error), True
            self._tell(then)
            if said:
                self._tell(self._say, _about(entry, said, is_error))

        self._in_thread(do)

    def _say(self, notice: Notice) -> None:
        self._notice, self._notice_ends = notice, time.time() + _NOTICE_STAYS

    def _draw(self) -> None:
        now, entry = time.time(), self._listing.selected
        if now >= self._notice_ends:
            self._notice = None
        previewed, preview = self._preview
        view = View(
            listing=self._listing,
            now=now,
            icons=self._icons,
            preview=preview if entry and entry.key == previewed else (),
            notice=self._notice,
            is_filtering=self._is_filtering,
            absent_hosts=[each.message for each in self._feed.absent.values() if each.is_lost],
        )
        self._frame = frame.draw(view, *self.size)
        self._canvas.show(self._frame.lines)
        shown = entry and (entry.key, entry.agent.dialog, self._frame.shows_dialog)
        self._guard.note(shown, time.monotonic())
        if self._commands.done():
            self._commands.result().previews.want(entry)
        self._set_alarm(now)

    def _set_alarm(self, now: float) -> None:
        """For the next time that the frame changes by itself: an age, or the notice's end."""
        began = (self._listing.rows[index].began for index in self._frame.row_at.values())
        delays = [60 - (now - at) % 60 for at in began if at]
        delays += [self._notice_ends - now] if self._notice else []
        if self._alarm:
            self._alarm.stop()
        self._alarm = self.set_timer(min(delays) + 0.01, self._draw) if delays else None

    def _follow_feed(self) -> None:
        for _ in self._feed:
            entries = in_queue_order(self._feed.entries.values())
            if not self._first_entries.done():
                self._first_entries.set_result(entries)
            self._tell(self._listing.update, entries)
            time.sleep(_BETWEEN_UPDATES)

    def _follow_previews(self) -> None:
        from tmux_lookout.board.commands import Commands

        commands = Commands(self._socket, partial(self._tell, self._take_preview))
        self._commands.set_result(commands)
        self._tell(setattr, self, "_icons", commands.icons())
        commands.previews.run()

    def _take_preview(self, key: Key, lines: list[Line]) -> None:
        self._preview = key, lines

    def _in_thread(self, work: Callable[[], None]) -> None:
        """On a daemon thread, since a stuck tmux or ssh must not keep the board from leaving."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                self._tell(_raise, error)

        threading.Thread(target=run, daemon=True).start()

    def _tell(self, change: Callable[..., object], *arguments: Any) -> None:
        """From another thread: makes the change on the board's own, and waits until it is drawn."""
        done = threading.Event()

        def apply() -> None:
            change(*arguments)
            self._draw()
            done.set()

        self._is_up.wait()
        if self.call_later(apply):
            done.wait()


def _about(entry: Entry, message: str, is_error: bool) -> Notice:
    """It names the agent, since the selection may have moved on."""
    name = wording.name(entry.agent)
    if not message.startswith(f"{name} "):
        message = f"{text.cut(name, 24)}: {message}"
    return Notice(message, is_error)


def _raise(error: Exception) -> None:
    raise error
