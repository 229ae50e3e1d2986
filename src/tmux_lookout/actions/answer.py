"""Answers one dialog, or refuses and sends no key."""

import contextlib
import os
import time
from pathlib import Path

from tmux_lookout.actions import agent_pane, send, show
from tmux_lookout.actions.agent_pane import PATIENCE, POLL_EVERY, AgentPane, polls
from tmux_lookout.adapters.answering import Reading
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.call import make_call
from tmux_lookout.model.record import Entry, State
from tmux_lookout.remote import calls
from tmux_lookout.system import paths
from tmux_lookout.tmux.server import Server

# What a dialog's field can show at once.
MAX_CHARS, MAX_LINES = 3000, 100
_YOUNGEST_WAIT = 1.5
_REPAINTED_WITHIN = 1.5
_KEEP_SPENT_IDS = 30 * 86400
_CHANGED = ("that dialog is no longer the one drawn", "look again with `lookout show`")


def answer(server: Server, entry: Entry, dialog_id: str, choice: Choice) -> str:
    """Says what was done. Takes from half a second to a few, so keep it off a UI's thread.

    `dialog_id` is the record's, or the id of what `show` gave. Only the second can allow a call whose
    text the record masks or lacks. Raises Refused if no key was sent, and another LookoutError if
    one was and nothing came of it.
    """
    agent = entry.agent
    if agent.state is State.AWAITING_TRUST:
        raise Refused("the trust question is never answered from outside")
    if choice.text:
        choice = choice._replace(text=send.typable(choice.text, MAX_CHARS, MAX_LINES))
    if agent.host:
        return calls.answer(server, entry, dialog_id, choice)
    if agent.state not in show.ASKING and agent.dialog is None:
        raise Refused(*show.NO_DIALOG)
    with agent_pane.held(server, entry) as pane:
        show.forget(entry)
        # The record may be a second old, so the pane is read again and again until the key can go.
        old_enough_in = min((entry.began or 0) + _YOUNGEST_WAIT - time.time(), _YOUNGEST_WAIT)
        ready_at = time.monotonic() + max(pane.answering.drops_keys_for, old_enough_in)
        shown = _find(pane, dialog_id, choice)
        picked = ", ".join(f'"{o.label}"' for o in shown.options_for(choice) if not o.takes_text)
        following = _give(pane, shown, choice, ready_at)
        if following and following.only_confirms and choice.needs_several_keys:
            submit = Choice("choose", following.shown.options[0].text)
            _give(pane, following.shown, submit, time.monotonic() + pane.answering.drops_keys_for)
        if choice.action == "deny" and choice.text and not shown.has_reason_field:
            _send_reason(pane, choice.text)
    said = " and ".join(filter(None, (picked, choice.text and "your text")))
    call = make_call(shown.tool, shown.text, has_title=shown.kind == "plan")
    about = ": ".join(filter(None, (call.tool, call.summary)))
    return f"answered {said}" + (f" to {about}" if about else "")


def _find(pane: AgentPane, dialog_id: str, choice: Choice) -> Shown:
    """The dialog with that id, drawn large enough for that answer."""
    view = pane.view()
    if obstacle := pane.obstacle(view):
        raise Refused(*obstacle)
    reading, recorded = pane.read(view), pane.entry.agent.dialog
    if "-" not in dialog_id:
        reading = _read_again(pane, dialog_id) if recorded and recorded.id == dialog_id else None
        if not (reading and recorded):
            raise Refused(*_CHANGED)
        if not choice.needs_several_keys:  # the others give no permission
            reading.shown.options_for(choice, is_complete=recorded.complete)
    is_found = reading is not None and dialog_id in (reading.shown.id, reading.shown.dialog_id)
    if reading and is_found and not choice.needs_several_keys:
        return reading.shown
    if reading and is_found and reading.fits:
        reading.shown.options_for(choice)  # to refuse before the pane is moved
    may_be_hidden = not (reading and reading.fits) and pane.answering.current_wait()
    if not (is_found or may_be_hidden):
        raise Refused(*_CHANGED)
    larger = pane.read_enlarged(None if is_found else dialog_id)
    if larger is None or not (is_found or larger.shown.id == dialog_id):
        raise Refused(*_CHANGED)
    return larger.shown


def _give(pane: AgentPane, shown: Shown, choice: Choice, ready_at: float) -> Reading | None:
    """Returns once the dialog has gone, with the next one of the same wait if there is one."""
    if choice.action == "deny" and not shown.has_reason_field:
        choice = Choice("deny")
    while True:
        is_ready = time.monotonic() >= ready_at
        if obstacle := pane.obstacle(pane.view()):
            raise pane.failure(*obstacle)
        if (reading := _read_again(pane, shown.id)) is None:
            raise pane.failure(*_CHANGED)
        reading.shown.options_for(choice)
        if is_ready:
            break
        time.sleep(POLL_EVERY * 4)
    receipt = _spend(shown.dialog_id)
    try:
        key = pane.answering.prepare(pane, reading.shown, choice)
        pane.press(key)
    except LookoutError:
        receipt.unlink()
        raise
    _forget_old_receipts(receipt.parent)
    for _ in polls(PATIENCE):
        if not pane.is_same_wait:
            return None
        # A pane with no dialog is only being redrawn.
        if (reading := pane.read()) and _is_another(reading.shown, shown, choice):
            return reading
    raise LookoutError("the key was sent, but the dialog is still there: look at its pane")


def _read_again(pane: AgentPane, dialog_id: str | None) -> Reading | None:
    """The dialog if it has that id. A capture may fall in the middle of a repaint."""
    for _ in polls(_REPAINTED_WITHIN):
        reading = pane.read()
        if reading and dialog_id in (reading.shown.id, reading.shown.dialog_id):
            return reading
        if not (pane.is_same_wait and pane.answering.current_wait()):
            break
    return None


def _is_another(now: Shown, before: Shown, choice: Choice) -> bool:
    """A question's id changes as it is ticked or typed in."""
    if choice.needs_several_keys and before.kind == "question":
        return now.text != before.text
    return now.dialog_id != before.dialog_id


def _send_reason(pane: AgentPane, text: str) -> None:
    """For a dialog with no field for it. Denying ends the turn, so it is the next prompt."""
    any(pane.answering.is_at_prompt() for _ in polls(PATIENCE))
    try:
        send.type_prompt(pane, text)
    except LookoutError as error:
        raise LookoutError(f"it was denied, but has not got the reason, as {error}") from error


def _spend(dialog_id: str) -> Path:
    """Only one caller can make the file, so no dialog gets a second key."""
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
