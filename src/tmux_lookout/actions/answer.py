"""Answers one dialog with one key, or refuses and sends none."""

import contextlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from tmux_lookout.adapters.claude import dialog, folders, pidfile
from tmux_lookout.adapters.claude.choices import Choice, Refused, key_for
from tmux_lookout.adapters.claude.dialog import Screen, read_screen
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Entry, State
from tmux_lookout.remote import calls
from tmux_lookout.system import paths
from tmux_lookout.system.processes import Condition, Process
from tmux_lookout.tmux.server import Server

__all__ = ["Choice", "Refused", "answer"]

# Claude Code drops the keys that come just after it has drawn a dialog.
_STEADY_FOR = 0.4
_YOUNGEST_WAIT = 1.5
_CONFIRM_WITHIN = 5.0
_POLL_EVERY = 0.03
_TYPED_WITHIN = 3
_KEEP_SPENT_IDS = 30 * 86400
_OBSTACLES = {
    "pane_in_mode": ("its pane is in copy mode", "leave that first"),
    "pane_synchronized": ("its pane's keys go to other panes too", "turn synchronize-panes off"),
    "pane_input_off": ("its pane takes no input", "turn that on with `select-pane -e`"),
}
_OBSTACLE = "".join(f"#{{?{name},{name} ,}}" for name in _OBSTACLES)
_CHANGED = ("that dialog is no longer the one drawn", "look again with `lookout list --json`")


def answer(server: Server, entry: Entry, dialog_id: str, choice: Choice) -> str:
    """Says what was done. Takes from half a second to a few, so keep it off a UI's thread.

    Raises Refused if no key was sent, and another LookoutError if one was and nothing came of it.
    """
    agent = entry.agent
    if agent.state is State.AWAITING_TRUST:
        raise Refused("the trust question is never answered from outside")
    if agent.host:
        return calls.answer(server, entry, dialog_id, choice)
    if not agent.pane:
        raise Refused("it has no pane in this tmux server", "go there with `lookout jump`")
    if agent.dialog is None:
        raise Refused("it shows no dialog that lookout can read", "look with `lookout jump`")
    if agent.dialog.id != dialog_id:
        raise Refused(*_CHANGED)
    target = _Target(server, entry, agent.pane, dialog_id)
    ready_at = time.monotonic() + max(_STEADY_FOR, _until_old_enough(entry))
    while True:
        is_ready = time.monotonic() >= ready_at
        screen = target.check()
        key, label = key_for(screen, choice, is_complete=agent.dialog.complete)
        if is_ready:
            break
        time.sleep(_POLL_EVERY * 4)
    receipt = _spend(dialog_id)
    if obstacle := target.press(key):
        receipt.unlink()
        raise Refused(*obstacle)
    _forget_old_receipts(receipt.parent)
    deadline = time.monotonic() + _CONFIRM_WITHIN
    while not target.is_gone(screen):
        if time.monotonic() > deadline:
            raise LookoutError("the key was sent, but the dialog is still there: look at its pane")
        time.sleep(_POLL_EVERY)
    about = ": ".join(filter(None, (agent.tool, agent.tool_args_summary)))
    return f'answered "{label}"' + (f" to {about}" if about else "")


def _until_old_enough(entry: Entry) -> float:
    return min((entry.began or 0) + _YOUNGEST_WAIT - time.time(), _YOUNGEST_WAIT)


@dataclass(frozen=True)
class _Target:
    """One dialog of one agent, looked at afresh each time: the watcher's word may be a second old."""

    server: Server
    entry: Entry
    pane: str
    dialog_id: str

    def check(self) -> Screen:
        """The dialog, if it is drawn now and a key would reach it alone."""
        clients, obstacles, screen = self._look()
        if obstacle := _first_obstacle(obstacles):
            raise Refused(*obstacle)
        if not screen or not self._is_it(screen):
            raise Refused(*_CHANGED)
        if _is_typed_in(self.pane, clients):
            raise Refused("someone is typing in its pane", "try again in a few seconds")
        return screen

    def press(self, key: str) -> tuple[str, str] | None:
        """tmux tests for an obstacle and sends the key in one step."""
        tell, send = f"display -p -t {self.pane} '{_OBSTACLE}'", f"send-keys -t {self.pane} {key}"
        said = self.server.run(("if-shell", "-F", "-t", self.pane, _OBSTACLE, tell, send))
        return _first_obstacle("".join(said))

    def is_gone(self, screen: Screen) -> bool:
        """Whether the wait is over or the next dialog is drawn. A blank is only a redraw."""
        if not self._is_it(screen):
            return True
        drawn = self._look()[2]
        return drawn is not None and drawn.identity != screen.identity

    def _look(self) -> tuple[list[str], str, Screen | None]:
        clients, (about,), lines = self.server.ask(
            ("list-clients", "-F", "#{client_activity} #{client_created} #{pane_id}"),
            ("display-message", "-p", "-t", self.pane, f"#{{pane_width}} {_OBSTACLE}"),
            ("capture-pane", "-p", "-t", self.pane),
        )
        columns, _, obstacles = about.partition(" ")
        return clients, obstacles, read_screen("\n".join(lines), int(columns))

    def _is_it(self, screen: Screen) -> bool:
        """Whether that screen, with the process and its pid file as they are now, has the id."""
        pid = self.entry.agent.pid
        try:
            process = Process(pid)
            file = pidfile.read(f"{folders.sessions(self.entry.config_dir or '')}/{pid}.json")
        except (psutil.Error, FileNotFoundError, pidfile.Unreadable):
            return False
        return (
            file.status == "waiting"
            and process.condition(may_be_reused=False) is Condition.RUNNING
            and dialog.dialog_id(process.identity, file.status_at, screen) == self.dialog_id
        )


def _first_obstacle(names: str) -> tuple[str, str] | None:
    return next((_OBSTACLES[name] for name in names.split()), None)


def _is_typed_in(pane: str, clients: list[str]) -> bool:
    rows = sorted((int(typed), int(born), at) for typed, born, at in map(str.split, clients))
    # In a popup, the latest keys were meant for us and not for the pane under it.
    if "TMUX" in os.environ and "TMUX_PANE" not in os.environ and os.isatty(0):
        rows = rows[:-1]
    recently = time.time() - _TYPED_WITHIN
    return any(at == pane and typed > max(born, recently) for typed, born, at in rows)


def _spend(dialog_id: str) -> Path:
    """Only one caller can make the file, so two answers at once send one key."""
    receipt = Path(paths.state_dir(), "answered", dialog_id)
    try:
        receipt.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        receipt.touch(exist_ok=False)
    except OSError as error:
        if os.path.exists(receipt):
            raise Refused("that dialog has been answered already", "look at its pane") from None
        raise Refused(f"cannot write {receipt}", "make that folder writable") from error
    return receipt


def _forget_old_receipts(folder: Path) -> None:
    with contextlib.suppress(OSError):
        for receipt in folder.iterdir():
            if receipt.stat().st_mtime < time.time() - _KEEP_SPENT_IDS:
                receipt.unlink()
