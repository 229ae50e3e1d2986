"""The board's Textual application: its widgets, its keys, and the workers that do what blocks."""

import asyncio
import contextlib
import gc
import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import events, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.reactive import Reactive
from textual.timer import Timer

from tmux_lookout.board import footer
from tmux_lookout.board.agent_list import AgentList
from tmux_lookout.board.bottom import Bottom
from tmux_lookout.board.card import Card
from tmux_lookout.board.follower import Follower
from tmux_lookout.board.intent import ANSWER_KEYS, PROPOSE_AFTER, Intent, Meaning
from tmux_lookout.board.leaving import Leaving
from tmux_lookout.board.lines import WARNING, Lines, cell
from tmux_lookout.board.reading import is_unread
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.feed import Feed
from tmux_lookout.model.record import Changes, Entry, Group, Key

if TYPE_CHECKING:
    from tmux_lookout.board.commands import Commands

    Command = Callable[[Commands], str | None]

_BETWEEN_UPDATES = 0.05
_FIRST_ENTRIES_WITHIN = 0.1
_MODIFIED = re.compile(r"(?:ctrl|alt|meta|super|hyper)\+")
_NOTICES = {
    Meaning.TYPING: "Typing does nothing here. Press one key, r to reply, or / to filter",
    Meaning.PREFIX: "tmux's keys do not work here: q leaves the board",
    Meaning.WITHDRAW: "Withdrawn",
}
_ACTIONS = {
    "up,ctrl+p": "move(-1)",
    "down,ctrl+n": "move(1)",
    "k": "step(-1)",
    "j": "step(1)",
    "pageup": "page(-1)",
    "pagedown": "page(1)",
    "g,home": f"step(-{sys.maxsize})",
    "G,end": f"step({sys.maxsize})",
    "tab": "next",
    "space,right": "read_on(1)",
    "left": "read_on(-1)",
    **{key: f"answer('{key}')" for key in ANSWER_KEYS},
    "r": "reply",
    "m": "mark",
    "s": "snooze",
    "p": "pane",
    "b": "group",
    "slash": "filter",
    "enter": "jump",
    "q": "leave('q')",
    "escape": "leave('escape')",
}
# What withdraws a proposal, as any key does.
_OTHER_INPUT = (
    events.Paste | events.MouseDown | events.MouseScrollDown | events.MouseScrollUp | events.AppBlur
)


class Board(App[Callable[[], None] | None], inherit_bindings=False):
    """Its result is what is left to do once the terminal is free."""

    CSS_PATH = "board.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (72, "-medium"), (104, "-wide")]  # noqa: RUF012
    # With priority, each action has run before the next key is looked at.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, priority=True) for keys, action in _ACTIONS.items()
    ]
    ALLOW_SELECT = ENABLE_COMMAND_PALETTE = False
    theme = Reactive("ansi-dark", init=False)  # the terminal's own colours, light ones too

    def __init__(
        self,
        socket: str,
        feed: Feed,
        first: Future[Changes],
        later: Iterator[Changes],
        *,
        leaves_on_jump: bool,
    ) -> None:
        """`first` and `later` are the feed's items."""
        super().__init__(ansi_color=True)
        self.commands: Future[Commands] = Future()
        self._socket = socket
        self._leaves_on_jump = leaves_on_jump
        self._feed, self._first, self._later = feed, first, later
        self._list, self._card = AgentList(), Card()
        self._header, self._bottom = Lines(id="header"), Bottom()
        self._follower = Follower(partial(self._tell, self._card.take))
        self._intent, self._leaving = Intent(), Leaving()
        self._busy: set[Key] = set()
        self._alarm: Timer | None = None

    @property
    def drafts(self) -> dict[Key, str]:
        return self._bottom.drafts

    def compose(self) -> ComposeResult:
        yield self._header
        yield Container(self._list, self._card, id="main")
        yield self._bottom

    def on_mount(self) -> None:
        # libtmux, imported later, needs an `encoding` that Textual's stand-in for stdout lacks.
        sys.stdout = sys.__stdout__
        with contextlib.suppress(TimeoutError):
            self._first.result(_FIRST_ENTRIES_WITHIN)
            self._list.take(self._feed.entries.values())
        self._update()
        self.call_after_refresh(self._follow_feed)
        self.call_after_refresh(self._follow_selected)

    def on_unmount(self) -> None:
        self._feed.interrupt()

    def on_resize(self) -> None:
        self.call_later(self._update)

    def on_card_read(self) -> None:
        self._update()

    async def on_event(self, event: events.Event) -> None:
        """Textual gets only the keys that are meant for the board."""
        if event.is_forwarded or not isinstance(event, events.Key | _OTHER_INPUT):
            await super().on_event(event)
            return
        self.screen.set_focus(self._bottom.field)  # which a loss of the terminal's focus takes away
        if not isinstance(event, events.Key):
            self._intent.proposal = self._leaving.key = None
        if not isinstance(event, events.Key) or self._admits(event):
            await super().on_event(event)
        self._update()

    def _admits(self, event: events.Key) -> bool:
        is_text = event.is_printable and not _MODIFIED.search(event.key)
        key = event.character if is_text and event.character else event.key
        proposal, entry, reading = self._intent.proposal, self._card.entry, self._card.reading
        is_repeat = self._leaving.is_repeat(key, event.time)
        if self._bottom.field:
            meaning = self._intent.write(key, event.time)
        else:
            meaning = self._intent.press(key, event.time, ticks=bool(reading and reading.boxes))
        if key != "enter" or meaning is not Meaning.TYPING:  # a held Enter leaves a refusal in view
            self._bottom.say("" if self._bottom.field else _NOTICES.get(meaning, ""))
        if key == "ctrl+c":
            self.exit()
        elif meaning is Meaning.CONFIRM and entry and proposal and proposal.answer:
            shown, choice = proposal.answer
            self._deliver(
                entry,
                lambda commands: commands.answer(entry, shown, choice),
                may_ask_more=shown.kind == "question",
            )
        elif meaning is Meaning.COMMAND and not is_repeat:
            if not (self._bottom.field or len(key) > 1 or event.key in self.active_bindings):
                self._bottom.say("To reply, press r first. To filter, press /")
            return True
        return False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self._bottom.field or (action == "move" and not self._bottom.writing_to)

    def action_step(self, rows: int) -> None:
        self._list.select(self._list.index + rows)

    action_move = action_step  # for the keys that also work while a filter is written

    def action_page(self, pages: int) -> None:
        self.action_step(pages * self._list.rows_in_view)

    def action_next(self) -> None:
        self._list.select_queued(())

    def action_read_on(self, pages: int) -> None:
        self._card.turn_page(pages)

    def action_pane(self) -> None:
        self._card.wants_pane = not self._card.wants_pane
        self._card.redraw()

    def action_group(self) -> None:
        self._list.is_grouped = not self._list.is_grouped
        self._list.rebuild()

    def action_answer(self, key: str) -> None:
        """The key has become the proposal already, which is made beside its request."""
        if reading := self._card.reading:
            reading.ticks ^= {key} & {box.key for box in reading.boxes}
        self._card.wants_pane = False
        self._card.redraw()

    def action_snooze(self) -> None:
        if entry := self._list.selected:
            self._run(entry, lambda commands: commands.toggle_snooze(entry))

    def action_mark(self) -> None:
        if entry := self._list.selected:
            self._run(entry, lambda commands: commands.toggle_read(entry))
            if is_unread(entry):
                self.action_next()

    def action_jump(self) -> None:
        if entry := self._card.entry:
            self._leaving.jump(entry.agent, partial(self._jump, entry))

    def action_leave(self, key: str) -> None:
        if key == "escape" and self._list.filter:
            self._filter("")
        else:
            self._leaving.quit(key, (each.agent for each in self._list.everyone or ()), self.exit)

    async def action_filter(self) -> None:
        await self._bottom.open_field(None, self._list.filter)

    async def action_reply(self) -> None:
        """It opens even for an agent that would refuse, or the text that follows would be keys."""
        if entry := self._list.selected:
            await self._bottom.open_field(entry)

    def on_agent_list_pointed(self, event: AgentList.Pointed) -> None:
        if self._bottom.writing_to:
            return
        if not event.goes_there:
            self._list.select(event.index)
        elif entry := self._card.entry:
            self._jump(entry, False)
        self._update()

    def on_text_area_changed(self) -> None:
        if self._bottom.field and not self._bottom.writing_to:
            self._filter(self._bottom.written)
            self._update()

    def on_field_escaped(self) -> None:
        if not self._bottom.writing_to:
            self._filter("")
        self._bottom.close_field()
        self._update()

    def on_field_entered(self) -> None:
        to, written = self._bottom.writing_to, self._bottom.written
        if not (to and written):
            self._bottom.close_field()
        elif to.agent.group is Group.WAITING and self._card.is_about(to):
            self._intent.propose_text(time.monotonic())
        else:
            self._deliver(to, lambda commands: commands.send(to, written))
        self._update()

    def _filter(self, words: str) -> None:
        self._list.filter = words
        self._list.rebuild()

    @work
    async def _deliver(self, to: Entry, command: "Command", *, may_ask_more: bool = False) -> None:
        """Sends an answer or a reply, and then moves on. If it is refused, its text is kept."""
        field, following = self._bottom.field, self._list.queue_after_selected()
        if to.key in self._busy:
            return
        self._busy.add(to.key)
        if field:
            field.read_only = True
        self._bottom.say("Sending…")
        self._update()
        is_taken = await self._ask(to, command)
        self._busy.discard(to.key)
        if field and is_taken:
            self._bottom.drafts.pop(to.key, None)
            if self._bottom.field is field:
                self._bottom.close_field()
        elif field:
            field.read_only = False
        self._update()
        stays = not is_taken or (
            may_ask_more and await asyncio.to_thread(self.commands.result().asks, to)
        )
        if not (stays or self._bottom.field) and (now := self._list.selected) and now.key == to.key:
            self._list.select_queued(following)
        self._update()

    def _jump(self, entry: Entry, drops_enter: bool) -> None:
        def jump(commands: "Commands") -> None:
            if entry.reachable and commands.jump_takes_terminal():
                self.call_from_thread(self.exit, partial(commands.jump, entry))
                return
            commands.jump(entry, drops_enter=drops_enter, is_last=self._leaves_on_jump)
            if self._leaves_on_jump:
                self.call_from_thread(self.exit)

        self._run(entry, jump)

    @work
    async def _run(self, entry: Entry, command: "Command") -> None:
        await self._ask(entry, command)
        self._update()

    async def _ask(self, entry: Entry, command: "Command") -> bool:
        """Says what the command did, or why it failed. True if it was done."""
        try:
            said = await asyncio.to_thread(lambda: command(self.commands.result()))
        except LookoutError as error:
            self._bottom.say(str(error), entry, is_error=True)
            return False
        self._bottom.say(said or "", entry)
        return True

    def _update(self) -> None:
        """Brings all the widgets up to date with the list."""
        now, entry, columns = time.monotonic(), self._list.selected, self.size.width
        if self._leaving.key:
            self._bottom.say("" if self._leaving.act_if_due(now) else "Leaving…")
        if entry and (to := self._bottom.writing_to) and to.key == entry.key:
            self._bottom.writing_to = entry  # it may have finished, or begun to ask, meanwhile
        self._card.show(entry)
        self._follower.want(entry)
        lost = [each.message for each in self._feed.absent.values() if each.is_lost]
        warnings = [cell(f" {each}", columns, WARNING) for each in lost[: self.size.height // 8]]
        self._header.show([self._list.summary(columns), *warnings])
        try:
            proposed = self._proposed(now)
        except LookoutError as error:
            self._intent.proposal, proposed = None, []
            self._bottom.say(f"not answered: {error}", entry, is_error=True)
        self._bottom.show(self._card, proposed, is_grouped=self._list.is_grouped)
        self._set_alarm(now)

    def _proposed(self, now: float) -> list[Text]:
        """The proposal, once it is due. Raises the reason if it has to be withdrawn."""
        proposal, entry, reading = self._intent.proposal, self._card.entry, self._card.reading
        self._intent.watch(self._card.subject, now)
        if not (proposal and entry):
            return []
        if proposal is not self._intent.proposal:
            raise Refused("the dialog has changed", "read it again")
        if self._card.problem or entry.key in self._busy:
            raise Refused("it shows no dialog to answer from here", "Enter goes there")
        proposal.due_at = max(proposal.due_at, (reading.began if reading else now) + PROPOSE_AFTER)
        if not reading or now < proposal.due_at:
            return []
        choice = reading.choice_for(proposal.key, self._bottom.written)
        lines = footer.proposal(entry, reading.shown, choice, self.size.width - 2)
        field = self._bottom.field
        if len(lines) + (field.outer_size.height if field else 0) >= self.size.height:
            raise Refused("there is no room to confirm it", "make the board larger")
        proposal.answer, proposal.drawn_at = (reading.shown, choice), min(proposal.drawn_at, now)
        return lines

    def _set_alarm(self, now: float) -> None:
        """For the next time that something changes by itself."""
        proposal = self._intent.proposal
        times = [self._bottom.notice_ends, proposal.due_at if proposal else 0]
        times += [self._leaving.due_at] if self._leaving.key else []
        if self._alarm:
            self._alarm.stop()
        delays = [at - now + 0.01 for at in times if at > now]
        self._alarm = self.set_timer(min(delays), self._update) if delays else None

    @work(thread=True)
    def _follow_feed(self) -> None:
        for _ in chain([self._first.result()], self._later):
            self._tell(self._list.take, [*self._feed.entries.values()])
            time.sleep(_BETWEEN_UPDATES)

    @work(thread=True)
    def _follow_selected(self) -> None:
        from tmux_lookout.board.commands import Commands

        commands = Commands(self._socket)
        self.commands.set_result(commands)
        self._list.theme, keyboard = commands.surroundings()
        prefixes, self._leaving.pane_beneath, self._leaving.tmux_can_hold = keyboard
        self._intent.learn_prefixes(prefixes)
        self._tell(self._list.refresh)
        gc.freeze()
        gc.enable()
        self._follower.run(commands)

    def _tell(self, change: Callable[..., object], *arguments: object) -> None:
        """From a worker's thread: has the board make the change, in turn with the keys."""

        def apply() -> None:
            change(*arguments)
            self._update()

        self.call_later(apply)
