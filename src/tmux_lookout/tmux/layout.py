"""A server's panes and clients at one instant."""

from typing import NamedTuple

from tmux_lookout.tmux.server import Command, NoServer, Server, TmuxError


class Pane(NamedTuple):
    id: str
    pid: int
    window: str
    columns: int
    tty: str
    target: str
    caption: str
    """Its window's name and its title, which tend to change when another program takes over."""


class Client(NamedTuple):
    name: str
    pid: int
    tty: str
    session: str
    pane: str
    columns: int
    rows: int
    active_at: int
    focused: bool
    is_control: bool
    terminal: str
    is_shadowed: bool = False
    """A suspended client has the same name, and tmux would pick that one."""

    def option(self, flag: str) -> tuple[str, ...]:
        """Names it to tmux, which with no name takes the client that was typed in last."""
        return () if self.is_shadowed else (flag, self.name)


class Layout(NamedTuple):
    panes: dict[str, Pane]
    clients: tuple[Client, ...]
    outline: str = ""
    """Differs if a pane has come, gone, moved or changed size. Much cheaper to read than they."""


EMPTY = Layout({}, ())

_PANES = (
    "P\t#{pane_id}\t#{pane_pid}\t#{window_id}\t#{pane_width}\t#{pane_tty}\t"
    "#{session_name}:#{window_index}.#{pane_index}\t#{window_name} #{pane_title}"
)
_CLIENTS = (
    "C\t#{client_name}\t#{client_pid}\t#{client_tty}\t#{session_id}\t#{pane_id}\t#{client_width}\t"
    "#{client_height}\t#{client_activity}\t#{client_flags}\t#{client_termname}"
)
_LIST_OUTLINE = ("list-sessions", "-F", "O\t#{session_name}#{W: #{window_index}#{window_layout}}")
_LIST_CLIENTS = ("list-clients", "-F", _CLIENTS)


def read(server: Server) -> Layout:
    lines = _lines(server, ("list-panes", "-a", "-F", _PANES), _LIST_OUTLINE, _LIST_CLIENTS)
    panes: dict[str, Pane] = {}
    for line in lines:
        row = line.split("\t", 7)
        # Grouped sessions and linked windows list a pane again.
        if row[0] == "P" and len(row) == 8 and row[1] not in panes:
            panes[row[1]] = Pane(row[1], int(row[2]), row[3], int(row[4]), *row[5:])
    return Layout(panes, _clients(lines), _outline(lines))


def glance(server: Server, *also: Command) -> tuple[str, tuple[Client, ...], list[str]]:
    """The outline, the clients, and the lines that the `also` commands print in the same call."""
    lines = _lines(server, *also, _LIST_OUTLINE, _LIST_CLIENTS)
    return _outline(lines), _clients(lines), [x for x in lines if x[:2] not in ("O\t", "C\t")]


def _outline(lines: list[str]) -> str:
    return "".join(line for line in lines if line.startswith("O\t"))


def read_clients(server: Server) -> tuple[Client, ...]:
    return _clients(_lines(server, _LIST_CLIENTS))


def _clients(lines: list[str]) -> tuple[Client, ...]:
    rows = [line.split("\t", 10)[1:] for line in lines if line.startswith("C\t")]
    suspended = {row[0] for row in rows if "suspended" in row[8]}
    return tuple(
        _client(*row)._replace(is_shadowed=row[0] in suspended)
        for row in rows
        if "suspended" not in row[8]
    )


def _client(name: str, pid: str, tty: str, session: str, pane: str, *rest: str) -> Client:
    columns, rows, active_at = (int(number or 0) for number in rest[:3])
    flags, terminal = rest[3:]
    focused, is_control = "focused" in flags, "control-mode" in flags
    return Client(
        name, int(pid), tty, session, pane, columns, rows, active_at, focused, is_control, terminal
    )


def _lines(server: Server, *commands: Command) -> list[str]:
    try:
        return server.run(*commands)
    except NoServer:
        raise
    except TmuxError as error:
        if "no current target" in str(error):  # no session yet, as while tmux.conf loads
            return []
        raise
