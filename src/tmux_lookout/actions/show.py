"""All of what an agent asks or last said, unmasked. It is read on demand, and never stored or logged."""

from collections.abc import Callable

from msgspec.structs import replace

from tmux_lookout.actions import agent_pane, send
from tmux_lookout.actions.agent_pane import AgentPane
from tmux_lookout.errors import Refused
from tmux_lookout.model.answers import Shown
from tmux_lookout.model.record import AT_PROMPT, Entry, State
from tmux_lookout.remote import calls
from tmux_lookout.system.invisible import reveal
from tmux_lookout.tmux.server import Server

NO_DIALOG = ("it shows no dialog that lookout can read", "look with `lookout jump`")
_NOTHING = ("it neither asks anything nor is at its prompt", "see lookout list")
ASKING = (State.AWAITING_PERMISSION, State.AWAITING_PLAN_APPROVAL, State.AWAITING_USER_QUESTION)
_REDRAWN_WITHIN = 0.5
_MOST_REMEMBERED = 100
_enlarged: dict[str | None, tuple[list[object], Shown | None]] = {}
"""By process, how a pane looked and what it showed when enlarged, so that it is enlarged once."""


def show(server: Server, entry: Entry, is_wanted: Callable[[], bool] = lambda: True) -> Shown:
    """The dialog that is drawn now, or the last message. It blocks, so keep it off a UI's thread.

    A pane that had to be enlarged is put back as soon as `is_wanted` says no.
    """
    agent = entry.agent
    if agent.host:
        return calls.show(server, entry)
    if agent.state in AT_PROMPT:
        return _message(server, entry)
    if agent.state not in ASKING and not agent.dialog:
        is_waiting = agent.state.startswith("awaiting_")
        raise Refused(*NO_DIALOG if is_waiting else _NOTHING)
    with agent_pane.held(server, entry) as pane:
        pane.is_wanted = is_wanted
        view = pane.view()
        reading, obstacle = pane.read(view), pane.obstacle(view)
        shown = reading.shown if reading else None
        if not (reading and reading.fits) and pane.answering.current_wait():
            looks, known = _enlarged.get(entry.process, ([], None))
            if (look := _look(pane)) in looks:
                shown = known or shown
            elif not obstacle:
                shown = _read_enlarged(pane, look) or shown
    if shown is None:
        raise Refused(*obstacle or NO_DIALOG)
    return replace(shown, obstacle=obstacle or shown.obstacle)


def forget(entry: Entry) -> None:
    """Has the next `show` read it afresh."""
    _enlarged.pop(entry.process, None)


def _read_enlarged(pane: AgentPane, look: object) -> Shown | None:
    reading = pane.read_enlarged()
    pane.shrink()
    looks = [look]  # the program may not draw it just as before
    for _ in agent_pane.polls(_REDRAWN_WITHIN):
        looks.append(_look(pane))
        if looks[-1] == look:
            break
    if len(_enlarged) >= _MOST_REMEMBERED:
        _enlarged.clear()
    shown = reading.shown if reading else None
    _enlarged[pane.entry.process] = looks, shown
    return shown


def _look(pane: AgentPane) -> object:
    view = pane.view()
    return pane.answering.current_wait(), pane.read(view) or view.lines[-5:]


def _message(server: Server, entry: Entry) -> Shown:
    answering = agent_pane.answering_for(server, entry)
    if entry.agent.source == "screen" and not answering.is_certain:
        raise Refused(*agent_pane.SCREEN_ONLY)
    obstacle: tuple[str, ...] = ()
    try:
        with agent_pane.held(server, entry) as pane:
            send.check(pane)
    except Refused as refusal:
        obstacle = refusal.reason, refusal.cure
    return Shown(kind="message", text=reveal(answering.last_message()), obstacle=obstacle)
