"""All of what an agent asks, unmasked. It is read on demand, and never stored or logged."""

from tmux_lookout import adapters
from tmux_lookout.adapters.answering import Answering
from tmux_lookout.errors import Refused
from tmux_lookout.model.answers import OpenDialog
from tmux_lookout.model.record import Agent, Entry
from tmux_lookout.remote import calls
from tmux_lookout.tmux import panes
from tmux_lookout.tmux.server import Server

NO_DIALOG = ("it shows no dialog that lookout can read", "look with `lookout jump`")


def show(server: Server, entry: Entry) -> OpenDialog:
    """The dialog that is drawn now. It may block, so keep it off a UI's thread."""
    if entry.agent.host:
        return calls.show(server, entry)
    answering, pane = answering_and_pane(entry.agent)
    view = panes.view(server, pane)
    if dialog := answering.read(entry, "\n".join(view.lines), view.columns):
        return dialog
    raise Refused(*NO_DIALOG)


def answering_and_pane(agent: Agent) -> tuple[Answering, str]:
    """Who reads the dialogs of an agent on this machine, and where. Raises Refused."""
    adapter = adapters.installed().get(agent.program or "")
    if adapter is None or adapter.answering is None:
        raise Refused("lookout cannot read this program's dialogs")
    if not agent.pane:
        raise Refused("it has no pane in this tmux server", "go there with `lookout jump`")
    return adapter.answering, agent.pane
