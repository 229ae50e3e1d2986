"""The watcher: runs the monitor for one tmux server and hands each change to the outputs."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial

from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc.client import Absence, Reply
from tmux_lookout.ipc.server import Reader, Service
from tmux_lookout.model.record import Changes, Key
from tmux_lookout.monitor.loop import Monitor
from tmux_lookout.outputs import render
from tmux_lookout.outputs.alerts.alerter import Alerter
from tmux_lookout.outputs.claims import Claims
from tmux_lookout.outputs.display import Display
from tmux_lookout.outputs.state_files import StateFiles
from tmux_lookout.remote.fleet import Fleet
from tmux_lookout.restore.recorder import Recorder
from tmux_lookout.tmux import options
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Server, TmuxError
from tmux_lookout.tmux.wiring import hooks
from tmux_lookout.watcher import build, saved_state
from tmux_lookout.watcher.hooked import HookedPanes, sign_of_life
from tmux_lookout.watcher.requests import Wishes
from tmux_lookout.watcher.tmux_sync import Guest


class Watcher:
    def __init__(self, server: Server, variables: Mapping[str, str]) -> None:
        settings = options.read(server)
        notes = saved_state.recall(variables)
        self._server = server
        self._build = build.fingerprint()
        self._guest = Guest(server, settings, lambda new: self._post(self._configure, new))
        self._monitor = Monitor(
            HookedPanes(server, self._guest.rewire),
            settings,
            float(variables["LOOKOUT_SINCE"]),
            {note.key[1]: note.memory for note in notes.values() if note and note.memory},
        )
        self._monitor.picture.snoozes.update(
            (note.key, note.snooze) for note in notes.values() if note and note.snooze
        )
        self._monitor.scene.survey.config_dirs.update(
            filter(None, variables.get("LOOKOUT_FOLDERS", "").split(os.pathsep))
        )
        self._display = Display(server, settings, variables)
        for name in notes:
            self._display.put(name, None)
        self._claims = Claims()
        self._state_files = StateFiles(self._claims, server.socket)
        alerted = variables.get("LOOKOUT_ALERTED", variables["LOOKOUT_SINCE"])
        self._alerter = Alerter(server, self._monitor.scene, self._claims, float(alerted))
        self._service = Service(server.socket, partial(self._post, self._hear))
        self._wishes = Wishes(server, self._monitor)
        self._recorder = Recorder(server)
        self._fleet = Fleet(server.socket, self._monitor.post, self._monitor.picture.put)
        self._fleet.configure(settings)
        self._absent: dict[str, Absence] | None = None
        self._askers: list[Reader] = []
        self._running = True

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._running = False
        self._monitor.post(lambda: None)

    def run(self) -> None:
        monitor = self._monitor
        try:
            threading.Thread(target=self._listen_to_tmux, daemon=True).start()
            self._publish(monitor.first_picture(), first=True)
            self._guest.rewire()
            self._display.put(*sign_of_life())
            passes = 0
            while self._running:
                self._state_files.maintain(monitor.passes)
                if passes != monitor.passes:
                    passes = monitor.passes
                    self._do_chores()
                self._publish(monitor.step(self._alerter.due_in))
        finally:
            self._fleet.close()
            self._recorder.close()
            self._state_files.close()
            self._guest.close()

    def close(self) -> None:
        """Only for good: a socket that stays tells readers to expect another watcher."""
        self._service.close()

    def _publish(self, changes: Changes, *, first: bool = False) -> None:
        scene = self._monitor.scene
        if changes or self._absent is not self._fleet.absent:
            self._service.publish(changes, self._fleet.absent)
            self._show_lost_hosts()
        self._display.update(changes, scene.layout)
        for key in changes:
            self._remember(key)
        self._display.put(
            "LOOKOUT_FOLDERS", os.pathsep.join(sorted(scene.survey.config_dirs))[:8000]
        )
        self._display.flush(meanwhile=lambda: self._state_files.update(changes))
        self._recorder.update(changes)
        self._alerter.update(changes, first=first)
        self._display.put("LOOKOUT_ALERTED", str(self._alerter.old_before))
        self._display.flush()
        self._guest.show_borders(self._display.windows, now=first)
        while self._askers:
            self._answer(self._askers.pop(0))

    def _show_lost_hosts(self) -> None:
        self._absent = self._fleet.absent
        lost = [host for host, absence in self._absent.items() if absence.is_lost]
        self._display.put("LOOKOUT_LOST", render.lost_hosts(lost, self._display.settings))

    def _remember(self, key: Key) -> None:
        tracked = None if key[0] else self._monitor.scene.roster.agents.get(key[1])
        snooze = self._monitor.picture.snoozes.get(key)
        seen = tracked.memory if tracked and not tracked.hidden else None
        self._display.put(
            saved_state.variable(key), saved_state.encode(saved_state.Note(key, seen, snooze))
        )

    def _do_chores(self) -> None:
        self._service.listen()
        self._service.publish({}, self._fleet.absent)
        self._display.age()
        self._display.flush(refresh=time.time() - self._monitor.scene.awake_since < 1)

    def _post(self, call: Callable[..., object], *arguments: object) -> None:
        self._monitor.post(partial(call, *arguments))

    def _configure(self, settings: Settings) -> None:
        self._monitor.scene.configure(settings)
        self._display.restyle(settings)
        self._fleet.configure(settings)

    def _listen_to_tmux(self) -> None:
        handled = threading.Event()
        while self._running:
            try:
                news = hooks.wait_for_news(self._server)
            except TmuxError:
                self._post(self._monitor.scene.read_layout)  # which ends us if the server has
                time.sleep(0.2)
                continue
            if not news:  # a server with no sessions left wakes us, and exits once we are gone
                time.sleep(0.02)
                continue
            # News that comes meanwhile waits in tmux, so a storm of it cannot swamp the loop.
            handled.clear()
            self._post(self._take_news, news, handled)
            handled.wait()

    def _take_news(self, news: list[str], handled: threading.Event) -> None:
        scene = self._monitor.scene
        wishes = [word.split("/") for word in news if "/" in word]
        if hooks.CONFIG in news:
            self._guest.rewire()
        if hooks.LAYOUT in news:
            scene.read_layout()
        elif hooks.CLIENTS in news:
            scene.read_layout(if_changed=True)
        handled.set()
        for wish, client_pid in wishes:
            if client := self._client(client_pid):
                self._wishes.grant(wish, client)

    def _client(self, pid: object) -> Client | None:
        return next((c for c in self._monitor.scene.layout.clients if str(c.pid) == str(pid)), None)

    def _hear(self, reader: Reader) -> None:
        """Acts now, and answers once the outcome is published."""
        request = reader.request
        if request.config_dir:
            self._monitor.scene.survey.config_dirs.add(request.config_dir)
        try:
            if request.ask in ("snapshot", "stream"):
                self._monitor.catch_up()
            elif request.ask != "hello":
                entry = self._monitor.picture.entries.get(request.key or (None, 0))
                if entry is None:
                    raise LookoutError("that agent has gone: see lookout list")
                if request.ask == "dismiss":
                    self._monitor.scene.dismiss(entry.agent.pid)
                else:
                    self._wishes.snooze(entry, request.ask == "snooze")
        except LookoutError as error:
            reader.answer(Reply(error=str(error)))
        else:
            self._askers.append(reader)

    def _answer(self, reader: Reader) -> None:
        if reader.request.ask in ("snapshot", "stream"):
            reader.tell(dict(self._monitor.picture.entries), self._fleet.absent)
        else:
            reader.answer(Reply(build=self._build))
        if reader.request.ask == "stream":
            self._service.subscribe(reader)
