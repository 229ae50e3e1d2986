"""Answers one dialog with one key, or refuses and sends none."""

import contextlib
import os
import time
from pathlib import Path

from tmux_lookout import adapters
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.model.answers import Choice, OpenDialog
from tmux_lookout.model.record import Entry, State
from tmux_lookout.remote import calls
from tmux_lookout.system import paths
from tmux_lookout.tmux.server import Server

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
    answering, pane = adapters.installed()[agent.program or ""].answering, agent.pane
    if answering is None:
        raise Refused(f"lookout cannot answer the dialogs of {agent.program}")

    def read() -> tuple[OpenDialog | None, tuple[str, str] | None]:
        clients, (about,), lines = server.ask(
            ("list-clients", "-F", "#{client_activity} #{client_created} #{pane_id}"),
            ("display-message", "-p", "-t", pane, f"#{{pane_width}} {_OBSTACLE}"),
            ("capture-pane", "-p", "-t", pane),
        )
        columns, _, obstacles = about.partition(" ")
        typing = ("someone is typing in its pane", "try again in a few seconds")
        obstacle = _first_obstacle(obstacles) or (typing if _is_typed_in(pane, clients) else None)
        return answering.read(entry, "\n".join(lines), int(columns)), obstacle

    # The record may be a second old, so the pane is read again until the key can go.
    until_old_enough = min((entry.began or 0) + _YOUNGEST_WAIT - time.time(), _YOUNGEST_WAIT)
    ready_at = time.monotonic() + max(answering.drops_keys_for, until_old_enough)
    wait = answering.current_wait(entry)
    while True:
        is_ready = time.monotonic() >= ready_at
        dialog, obstacle = read()
        if obstacle or dialog is None or dialog.dialog_id != dialog_id:
            raise Refused(*obstacle or _CHANGED)
        option = dialog.option_for(choice)
        if option.allows and not agent.dialog.complete:
            raise Refused("the whole of what it asks cannot be read for certain")
        if is_ready:
            break
        time.sleep(_POLL_EVERY * 4)
    receipt = _spend(dialog_id)
    tell, send = f"display -p -t {pane} '{_OBSTACLE}'", f"send-keys -t {pane} {option.key}"
    said = server.run(("if-shell", "-F", "-t", pane, _OBSTACLE, tell, send))
    if obstacle := _first_obstacle("".join(said)):
        receipt.unlink()
        raise Refused(*obstacle)
    _forget_old_receipts(receipt.parent)
    deadline = time.monotonic() + _CONFIRM_WITHIN
    # A pane with no dialog during the same wait is only being redrawn.
    while answering.current_wait(entry) == wait and (read()[0] or dialog).dialog_id == dialog_id:
        if time.monotonic() > deadline:
            raise LookoutError("the key was sent, but the dialog is still there: look at its pane")
        time.sleep(_POLL_EVERY)
    about = ": ".join(filter(None, (agent.tool, agent.tool_args_summary)))
    return f'answered "{option.label}"' + (f" to {about}" if about else "")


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
