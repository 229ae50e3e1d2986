"""The watcher: runs the monitor for one tmux server and hands each change to the outputs."""

import threading
import time
from collections.abc import Callable, Mapping
from functools import partial

from tmux_lookout import adapters
from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc.protocol import Absence, Reply
from tmux_lookout.ipc.server import Reader, Service
from tmux_lookout.model.record import QUEUED_GROUPS, Changes
from tmux_lookout.monitor.loop import Monitor
from tmux_lookout.outputs import render
from tmux_lookout.outputs.alerts.alerter import Alerter
from tmux_lookout.outputs.alerts.schedule import Schedule
from tmux_lookout.outputs.claims import Claims
from tmux_lookout.outputs.display import Display
from tmux_lookout.outputs.state_files import StateFiles
from tmux_lookout.remote.fleet import Fleet
from tmux_lookout.restore.recorder import Recorder
from tmux_lookout.tmux import options
from tmux_lookout.tmux.layout import Layout
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Server, TmuxError
from tmux_lookout.tmux.variables import FIRST_TITLES, LOST, SAME_TITLES, SINCE
from tmux_lookout.tmux.wiring import hooks
from tmux_lookout.watcher import build, saved_state
from tmux_lookout.watcher.hooked import HookedReader, sign_of_life
from tmux_lookout.watcher.requests import Requests
from tmux_lookout.watcher.saved_state import Saved
from tmux_lookout.watcher.tmux_sync import TmuxSync


class Watcher:
    """`variables` are tmux's hidden ones, which hold what an earlier watcher has left."""

    def __init__(self, server: Server, variables: Mapping[str, str]) -> None:
        settings, since = options.read(server), float(variables[SINCE])
        by_variable = saved_state.agents(variables)
        saved = list(filter(None, by_variable.values()))
        if len(saved) < len(by_variable):  # another version wrote them: what was seen is not known
            since = time.time()
        self._server = server
        self._build = build.fingerprint()
        self._sync = TmuxSync(server, settings, partial(self._post, self._configure))
        self._monitor = monitor = Monitor(
            HookedReader(server, self._sync.rewire),
            settings,
            since,
            memories={each.key[1]: each.memory for each in saved if each.memory},
            snoozes={each.key: each.snooze for each in saved if each.snooze},
        )
        monitor.name_folders(saved_state.folders(variables))
        self._display = Display(server, settings, variables)
        left_over = [*by_variable, *(name for name in variables if name.startswith(SAME_TITLES))]
        first: dict[str, str | None] = {FIRST_TITLES: _first_titles(), SINCE: str(since)}
        for name, value in (dict.fromkeys(left_over) | first).items():
            self._display.put(name, value)
        claims = Claims()
        self._state_files = StateFiles(claims, server.socket)
        self._schedule = Schedule(since, {each.key: each.alerted for each in saved if each.alerted})
        self._alerter = Alerter(server, claims, self._schedule)
        self._service = Service(server.socket, partial(self._post, self._take_request))
        self._key_requests = Requests(server, monitor)
        self._recorder = Recorder(server)
        self._fleet = Fleet(server.socket, monitor.post, monitor.put)
        self._fleet.configure(settings)
        self._absent: dict[str, Absence] | None = None
        self._folders: object = None
        self._unanswered: list[Reader] = []
        self._running = True

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._running = False
        self._monitor.post(lambda: None)

    def run(self) -> None:
        monitor = self._monitor
        try:
            threading.Thread(target=self._listen_to_tmux, daemon=True).start()
            self._publish(monitor.first_entries(), first=True)
            self._sync.rewire()
            self._display.put(*sign_of_life())
            passes = 0
            while self._running:
                self._state_files.maintain(monitor.passes)
                if passes != monitor.passes:
                    passes = monitor.passes
                    self._after_full_pass()
                self._publish(monitor.step(self._schedule.due_in(monitor.settings.alert_after)))
        finally:
            for part in (self._fleet, self._recorder, self._state_files, self._sync):
                part.close()

    def close(self) -> None:
        """Call it only when no watcher will follow: a socket that stays makes readers expect one."""
        self._service.close()

    def _publish(self, changes: Changes, *, first: bool = False) -> None:
        monitor, display = self._monitor, self._display
        if changes or self._absent is not self._fleet.absent:
            self._absent = self._fleet.absent
            self._service.publish(changes, self._absent)
            lost = [host for host, absence in self._absent.items() if absence.is_lost]
            display.put(LOST, render.lost_hosts(lost, monitor.settings))
        display.update(changes, monitor.layout)
        self._schedule.update(changes, first=first)
        clients = monitor.layout.clients
        self._alerter.is_mixed = display.is_mixed
        alerted = self._alerter.update(changes, monitor.presence(), clients, monitor.settings)
        for key in {*changes, *alerted}:
            settled = self._schedule.settled.get(key) if key in monitor.entries else None
            worth_saving = settled if settled and settled[0] in QUEUED_GROUPS else None
            display.put(*Saved(key, *monitor.to_hand_on(key), worth_saving).as_variable())
        if self._folders != monitor.named_folders:
            self._folders = monitor.named_folders
            display.put(*saved_state.folders_as_variable(monitor.named_folders))
        for pane, wanted in monitor.take_title_changes().items():
            name, value = hooks.titles_variable(pane, wanted and wanted.same)
            display.put(name, value if wanted else None)
        display.flush(meanwhile=lambda: self._state_files.update(changes))
        self._recorder.update(changes)
        self._sync.show_borders(display.windows, now=first)
        while self._unanswered:
            self._answer(self._unanswered.pop(0))

    def _after_full_pass(self) -> None:
        self._service.listen()
        self._service.publish({}, self._fleet.absent)
        self._display.age()
        self._display.flush(refresh=time.time() - self._monitor.clock_jumped_at < 1)

    def _post(self, call: Callable[..., object], *arguments: object) -> None:
        self._monitor.post(partial(call, *arguments))

    def _configure(self, settings: Settings) -> None:
        self._monitor.configure(settings)
        self._display.restyle(settings)
        self._fleet.configure(settings)

    def _listen_to_tmux(self) -> None:
        handled = threading.Event()
        while self._running:
            known = self._monitor.layout
            try:
                news = hooks.wait_for_news(self._server)
            except TmuxError:
                self._post(self._monitor.read_layout)  # which ends the watcher if tmux has ended
                time.sleep(0.2)
                continue
            if (
                not news.words
            ):  # a server with no sessions left wakes us, and exits once we are gone
                time.sleep(0.02)
                continue
            # News that comes meanwhile waits in tmux, so much of it cannot overload the loop.
            handled.clear()
            self._post(self._take_news, news, known, handled)
            handled.wait()

    def _take_news(self, told: hooks.News, known: Layout, handled: threading.Event) -> None:
        """`known` is the layout from before the news."""
        news = told.words
        if hooks.CONFIG in news:
            self._sync.rewire()
        if hooks.COMMAND in news:
            self._monitor.expect_processes()
        if hooks.LAYOUT in news or hooks.CLIENTS in news:
            self._monitor.read_layout(if_changed=hooks.LAYOUT not in news)
        if told.title and hooks.LAYOUT not in news:
            self._monitor.take_title(*told.title, known)
        handled.set()
        clients = {str(client.pid): client for client in self._monitor.layout.clients}
        for request, _, pid in (word.partition("/") for word in news):
            if pid in clients:
                self._key_requests.handle(request, clients[pid])

    def _take_request(self, reader: Reader) -> None:
        """Acts now, and answers once the outcome is published."""
        request, monitor = reader.request, self._monitor
        monitor.name_folders(request.folders.items())
        try:
            if request.ask in ("snapshot", "stream"):
                monitor.catch_up()
            elif request.key and request.ask in ("read", "unread"):
                monitor.mark(request.key, is_read=request.ask == "read")
            elif request.key:
                monitor.snooze(request.key, request.ask == "snooze")
        except LookoutError as error:
            reader.answer(Reply(error=str(error)))
        else:
            self._unanswered.append(reader)

    def _answer(self, reader: Reader) -> None:
        if reader.request.ask in ("snapshot", "stream"):
            reader.tell(dict(self._monitor.entries), self._fleet.absent)
        else:
            reader.answer(Reply(build=self._build))
        if reader.request.ask == "stream":
            self._service.subscribe(reader)


def _first_titles() -> str | None:
    """The titles of which our hook tells in a pane that has no agent yet."""
    return (
        "|".join(f"({each.title})" for each in adapters.installed().values() if each.title) or None
    )
