"""A server's panes and clients at one instant."""

import os
from typing import NamedTuple

from tmux_lookout.tmux.server import Command, Server, TmuxError


class Pane(NamedTuple):
    id: str
    pid: int
    """0 for a dead or empty pane, from tmux 3.8."""
    window: str
    columns: int
    tty: str
    server: int
    """The pid of its tmux server."""
    target: str
    title: str
    """The one that its program gave it, even while ours is shown."""
    window_name: str
    """Like the title, it tends to change when another program takes over the pane."""
    on_alternate_screen: bool = False


class Client(NamedTuple):
    """A terminal that is attached to the server."""

    name: str
    pid: int
    tty: str
    session: str
    pane: str
    columns: int
    rows: int
    active_at: int
    """When it was attached or last typed in."""
    focused: bool
    is_control: bool
    terminal: str
    created_at: int = 0
    shares_name: bool = False
    """A suspended client has the same name, and tmux would pick that one."""

    def option(self, flag: str) -> tuple[str, ...]:
        """Names it to tmux, which with no name takes the client that was typed in last."""
        return () if self.shares_name else (flag, self.name)


class Layout(NamedTuple):
    panes: dict[str, Pane]
    clients: tuple[Client, ...]
    outline: str = ""
    """Differs if a pane has come, gone, moved or changed size. Much cheaper to read than they."""


EMPTY = Layout({}, ())
STANDS_FOR = "@lookout-stands-for"
"""The option of a pane that holds an enlarged one's place. A layout has that one there instead."""

# Each kind of row has a random tag, because a window's name can hold a newline and look like a row.
_PANE, _CLIENT, _OUTLINE = (f"{os.urandom(4).hex()}\t" for _ in range(3))
OWN_TITLE = "#{?#{m/i:*title*,#{@lookout-show}},#{E:@lookout-own-title},#{pane_title}}"
_LIST_PANES = (
    *("list-panes", "-a", "-F"),
    _PANE + f"#{{{STANDS_FOR}}}\t"
    "#{pane_id}\t#{pane_pid}\t#{window_id}\t#{pane_width}\t#{pane_tty}\t#{pid}\t#{alternate_on}\t"
    f"#{{session_name}}:#{{window_index}}.#{{pane_index}}\t{OWN_TITLE}\t#{{window_name}}",
)
_LIST_CLIENTS = (
    *("list-clients", "-F"),
    _CLIENT + "#{client_name}\t#{client_pid}\t#{client_tty}\t#{session_id}\t"
    f"#{{?{STANDS_FOR},#{{{STANDS_FOR}}},#{{pane_id}}}}\t"
    "#{client_width}\t#{client_height}\t#{client_activity}\t#{client_created}\t"
    "#{client_flags}\t"
    # From 3.7, only this list names suspended clients.
    "#{S:#{session_attached_list}#,}\t#{client_termname}",
)
_LIST_OUTLINE = (
    *("list-sessions", "-F"),
    _OUTLINE + "#{session_name}#{W: #{window_index}#{window_layout}}",
)


def read(server: Server) -> Layout:
    lines = _lines(server, _LIST_PANES, _LIST_OUTLINE, _LIST_CLIENTS)
    panes: dict[str, Pane] = {}
    stand_ins: dict[str, str] = {}
    for stands_for, *row in (row.split("\t", 10) for row in _rows(lines, _PANE)):
        # Grouped sessions and linked windows list a pane again.
        if len(row) == 10 and row[0] not in panes:
            pane, pid, window, columns, tty, parent, alternate, target, title, name = row
            where = (pane, int(pid or 0), window, int(columns), tty, int(parent), target)
            panes[pane] = Pane(*where, title, name, alternate == "1")
            if stands_for:
                stand_ins[stands_for] = row[0]
    for pane, stand_in in stand_ins.items():
        place = panes.pop(stand_in)
        if real := panes.get(pane):
            moved = place._replace(id=pane, pid=real.pid, tty=real.tty, title=real.title)
            panes[pane] = moved._replace(on_alternate_screen=real.on_alternate_screen)
    return Layout(panes, _clients(lines), "".join(_rows(lines, _OUTLINE)))


def read_outline(server: Server, *also: Command) -> tuple[str, tuple[Client, ...], list[str]]:
    """The outline, the clients, and the lines that the `also` commands print in the same call."""
    lines = _lines(server, *also, _LIST_OUTLINE, _LIST_CLIENTS)
    others = [line for line in lines if not line.startswith((_OUTLINE, _CLIENT))]
    return "".join(_rows(lines, _OUTLINE)), _clients(lines), others


def read_clients(server: Server) -> tuple[Client, ...]:
    return _clients(_lines(server, _LIST_CLIENTS))


def _rows(lines: list[str], tag: str) -> list[str]:
    return [line.removeprefix(tag) for line in lines if line.startswith(tag)]


def _clients(lines: list[str]) -> tuple[Client, ...]:
    clients = []
    for row in _rows(lines, _CLIENT):
        name, pid, tty, session, pane, *numbers, flags, all_names, terminal = row.split("\t", 11)
        columns, rows, active_at, created_at = (int(each or 0) for each in numbers)
        if "suspended" not in flags:
            place = (name, int(pid), tty, session, pane, columns, rows)
            state = (active_at, "focused" in flags, "control-mode" in flags)
            shares_name = all_names.split(",").count(name) > 1
            clients.append(Client(*place, *state, terminal, created_at, shares_name))
    return tuple(clients)


def _lines(server: Server, *commands: Command) -> list[str]:
    try:
        return server.run(*commands)
    except TmuxError as error:
        if "no current target" in str(error):  # no session yet, as while tmux.conf loads
            return []
        raise
