"""Answers one dialog with one key, or refuses and sends none."""

import contextlib
import os
import time
from pathlib import Path

from tmux_lookout.actions.show import NO_DIALOG, answering_and_pane, show
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.model.answers import Choice, OpenDialog
from tmux_lookout.model.record import Entry, State
from tmux_lookout.remote import calls
from tmux_lookout.system import paths
from tmux_lookout.tmux import layout, panes
from tmux_lookout.tmux.server import Server

_YOUNGEST_WAIT = 1.5
_CONFIRM_WITHIN = 5.0
_POLL_EVERY = 0.03
_TYPED_WITHIN = 3
_KEEP_SPENT_IDS = 30 * 86400
_CHANGED = ("that dialog is no longer the one drawn", "look again with `lookout list --json`")


def answer(server: Server, entry: Entry, dialog_id: str, choice: Choice) -> str:
    """Says what was done. Takes from half a second to a few, so keep it off a UI's thread.

    `dialog_id` is the record's, or the `shown_id` of what `show` gave. Only the second can allow a
    call whose text the record masks. Raises Refused if no key was sent, and another LookoutError if
    one was and nothing came of it.
    """
    agent = entry.agent
    if agent.state is State.AWAITING_TRUST:
        raise Refused("the trust question is never answered from outside")
    if agent.host:
        return calls.answer(server, entry, dialog_id, choice)
    answering, pane = answering_and_pane(agent)
    if agent.dialog is None:
        raise Refused(*NO_DIALOG)
    if agent.dialog.id != dialog_id.partition("-")[0]:
        raise Refused(*_CHANGED)
    # The record may be a second old, so the pane is read again and again until the key can go.
    until_old_enough = min((entry.began or 0) + _YOUNGEST_WAIT - time.time(), _YOUNGEST_WAIT)
    ready_at = time.monotonic() + max(answering.drops_keys_for, until_old_enough)
    wait = answering.current_wait(entry)
    while True:
        is_ready, is_typed_in = time.monotonic() >= ready_at, _is_typed_in(server, pane)
        view = panes.view(server, pane)
        dialog = answering.read(entry, "\n".join(view.lines), view.columns)
        if view.obstacle or dialog is None or dialog_id not in (dialog.dialog_id, dialog.shown_id):
            raise Refused(*view.obstacle or _CHANGED)
        if is_typed_in:
            raise Refused("someone is typing in its pane", "try again in a few seconds")
        is_complete = dialog.whole and (dialog_id == dialog.shown_id or agent.dialog.complete)
        option = dialog.option_for(choice, is_complete=is_complete)
        if is_ready:
            break
        time.sleep(_POLL_EVERY * 4)
    receipt = _spend(dialog.dialog_id)
    if obstacle := panes.send_key(server, pane, option.key):
        receipt.unlink()
        raise Refused(*obstacle)
    _forget_old_receipts(receipt.parent)
    deadline = time.monotonic() + _CONFIRM_WITHIN
    while answering.current_wait(entry) == wait and not _is_replaced(server, entry, dialog):
        if time.monotonic() > deadline:
            raise LookoutError("the key was sent, but the dialog is still there: look at its pane")
        time.sleep(_POLL_EVERY)
    about = ": ".join(filter(None, (agent.tool, agent.tool_args_summary)))
    return f'answered "{option.label}"' + (f" to {about}" if about else "")


def _is_replaced(server: Server, entry: Entry, dialog: OpenDialog) -> bool:
    """Whether the next dialog of the same wait is drawn. A pane with none is only being redrawn."""
    with contextlib.suppress(Refused):
        return show(server, entry).dialog_id != dialog.dialog_id
    return False


def _is_typed_in(server: Server, pane: str) -> bool:
    clients = sorted(layout.read_clients(server), key=lambda client: client.active_at)
    # In a popup, the latest keys were meant for us and not for the pane under it.
    if "TMUX" in os.environ and "TMUX_PANE" not in os.environ and os.isatty(0):
        clients = clients[:-1]
    recently = time.time() - _TYPED_WITHIN
    return any(c.pane == pane and c.active_at > max(c.created_at, recently) for c in clients)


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
