"""Finds or makes the pane in which a conversation comes back."""

import os
import time
from collections.abc import Iterable

from tmux_lookout.monitor.panes import Panes
from tmux_lookout.restore import prompt
from tmux_lookout.restore.store import Conversation
from tmux_lookout.tmux.server import NoServer, Server


def old_panes(
    server: Server, identity: str | None, conversations: Iterable[Conversation]
) -> dict[str, str]:
    """By session id, the old panes that exist and are at an idle prompt."""
    panes = Panes(server).layout(if_changed=False).panes
    by_target = {pane.target: pane for pane in panes.values()}
    found: dict[str, str] = {}
    for each in conversations:
        # A pane's id means something only to the server that gave it.
        pane = panes.get(each.pane) if each.server == identity else by_target.get(each.target)
        if pane is None or pane.id in found.values():
            continue
        while not (is_idle := prompt.is_idle(server, pane.id)) and prompt.may_be_starting(pane.pid):
            time.sleep(0.05)
        if is_idle:
            found[each.session_id] = pane.id
    return found


def session_name(conversation: Conversation) -> str:
    return conversation.target.rpartition(":")[0]


def new_pane(server: Server, conversation: Conversation) -> str:
    """A window with the user's shell in its old session, which is made if need be."""
    name = session_name(conversation)
    where = ("-d", "-c", _unexpanded(conversation.cwd), "-PF", "#{pane_id}")
    # tmux shows a name with its backslashes escaped, and would escape them again.
    new_session = ("new-session", *where, "-s", _unexpanded(_unescaped(name)))
    try:
        rows = server.run(("list-sessions", "-F", "#{session_id} #{session_name}"))
    except NoServer:
        os.makedirs(os.path.dirname(server.socket), mode=0o700, exist_ok=True)  # /tmp was emptied
        return server.start(new_session)[0]
    session = next((row.split(" ")[0] for row in rows if row.partition(" ")[2] == name), None)
    if session is None:
        return server.run(new_session)[0]
    index = conversation.target.rpartition(":")[2].partition(".")[0]
    if index in server.run(("list-windows", "-t", session, "-F", "#{window_index}")):
        index = ""
    return server.run(("new-window", *where, "-t", f"{session}:{index}"))[0]


def _unexpanded(text: str) -> str:
    return text.replace("#", "##")


def _unescaped(name: str) -> str:
    return name.replace("\\\\", "\\").replace("\\$", "$")
