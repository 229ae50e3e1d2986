"""What we do to a client: take it to a pane, show it a menu, tell it something.

The variables are those of the keys, which lookout.conf explains.
"""

import contextlib
import threading
from collections.abc import Sequence
from typing import NamedTuple

from tmux_lookout.tmux import panes, variables
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.server import Command, Server, TmuxError, literal, script, set_variable
from tmux_lookout.tmux.variables import AT, DROPPED, FROM, PICKED, SEEN, ZOOMED

HOLDING_TABLE = "lookout"
"""The key table in which a client waits for the watcher's answer."""
PICKED_TABLE = "lookout-picked"
"""The one in which it waits for the key that chose an agent to come up."""
PICK, SNOOZE = "pick", "snooze"
"""What a key asks of the watcher. Any other request is the name on an agent's ticket."""
_OPENED, _SHOWS = "@lookout-opened", "@lookout-shows"
_ZOOMED = ZOOMED + "#{window_id}"


class MenuRow(NamedTuple):
    text: str
    """As tmux draws it: with styles, and with other people's text escaped."""
    key: str
    ticket: str


def go(server: Server, client: Client, pane: str, *, zoom: bool = False) -> None:
    """As the next key does, so that the back key returns and undoes the zoom."""
    began, landed, seen, dropped, picked = (
        f"{name}{client.pid}" for name in (FROM, AT, SEEN, DROPPED, PICKED)
    )
    in_round = f"#{{==:#{{{variables.ROUND}}}{client.pane},#{{{landed}}}}}"
    switch = ("switch-client", *client.option("-c"))
    unzoom_landed = f"run -C -t '#{{s/^[0-9]+//:{landed}}}' '{literal(_unzoom(but=pane))}'"
    server.run(
        ("copy-mode", "-q", "-t", pane),
        ("run", "-C", "-t", client.pane, _unzoom(but=pane)),
        ("run", "-C", "-t", client.pane, unzoom_landed),
        ("if", "-F", in_round, "", script(set_variable(began, client.session[1:] + client.pane))),
        ("setenv", "-ghF", landed, f"#{{{variables.ROUND}}}{pane}"),
        ("if", "-F", f"#{{{seen}}}", "", script(set_variable(seen, "none"))),
        # Makes its own session the latest, which tmux prefers if several hold the pane.
        (*switch, "-E", "-t", client.session),
        (*switch, "-Z", "-t", pane),
        # That has left the holding table, and more keys may follow those that were typed.
        ("if", "-F", f"#{{{dropped}}}#{{{picked}}}", script((*switch, "-T", HOLDING_TABLE))),
        *([_zoom(pane)] if zoom else []),
    )


def _zoom(pane: str) -> Command:
    zoom = f'resize-pane -Z -t "{pane}" ; setenv -gh {_ZOOMED} "{pane}"'
    return "run", "-C", "-t", pane, f"#{{?window_zoomed_flag,,{zoom}}}"


def _unzoom(but: str) -> str:
    """A format for the commands that undo our zoom of the pane for which it is expanded."""
    now = "#{window_zoomed_flag}#{pane_active}" + f"#{{!=:#{{pane_id}},{but}}}#{{pane_id}}"
    undo = f'resize-pane -Z -t "#{{pane_id}}" ; setenv -ghu {_ZOOMED}'
    return f"#{{?#{{==:{now},111#{{E:##{{{_ZOOMED}#}}}}}},{undo},}}"


def is_asking(server: Server, client: Client, request: str) -> bool:
    """False if the user has given up waiting for the answer."""
    return server.expand(_asks(client, request)) == "1"


def release(server: Server, client: Client, request: str) -> None:
    """Gives the client its keys back, unless it has asked for something else by now."""
    server.run(("if", "-F", _asks(client, request), _answered(client)))


def show_picker(server: Server, client: Client, rows: Sequence[MenuRow], last_row: str) -> None:
    """Answers PICK with a menu, whose last row opens the board."""
    menu, asked = f"{variables.MENU}{client.pid}", f"{variables.ASKED}{client.pid}"

    def command(routine: str) -> str:
        # From tmux 3.8, every client on the window has the menu. Another's key only reopens it.
        own = f"#{{==:#{{client_pid}},{client.pid}}}"
        return f"run -C '#{{?{own},{routine},#{{{menu}}}}}'".replace("#", "##")

    # Each row goes through a variable, so that tmux reads nothing in it as a format.
    texts, items = [], []
    for number, row in enumerate(rows):
        # tmux measures a row in bytes and adds ">" if they are more than the columns. This puts
        # that mark inside a style, which tmux skips as not valid.
        texts.append(set_variable(f"{variables.ROW}{number}", f"{row.text}#["))
        note_key = f"setenv -gh {PICKED}{client.pid} {row.key}"
        go_there = f"{note_key} ; setenv -gh {asked} {row.ticket} ; #{{E:@lookout-ask-to-go}}"
        items += [f"#{{{variables.ROW}{number}}}", row.key, command(go_there)]
    items += [*([""] if rows else []), last_row, "b", command("#{E:@lookout-board}")]
    where = (*client.option("-c"), "-t", f"{client.session}:", "-x", "C", "-y", "C")
    display = ("display-menu", *where, "-T", " lookout " if client.columns > 18 else "", *items)
    finish = server.send(
        *texts,
        set_variable(menu, f"{_answered(client)} ; {script(display)}"),
        ("run-shell", "-C", f"#{{?{_asks(client, PICK)},#{{{menu}}},}}"),
    )

    def wait() -> None:
        with contextlib.suppress(TmuxError):  # the client has left
            finish()

    # Before 3.8, tmux answers only when the menu closes.
    threading.Thread(target=wait, daemon=True).start()


def _asks(client: Client, request: str) -> str:
    return f"#{{==:#{{{variables.ASKED}{client.pid}}},{request}}}"


def _answered(client: Client) -> str:
    return script(set_variable(f"{variables.ASKED}{client.pid}", None))


def select(server: Server, pane: str, *, zoom: bool = False) -> None:
    """Makes it its session's current pane, out of copy mode, for a client that is yet to attach."""
    server.run(
        ("copy-mode", "-q", "-t", pane),
        ("run", "-C", _unzoom(but=pane)),
        ("select-window", "-t", pane),
        ("select-pane", "-Z", "-t", pane),
        *([_zoom(pane)] if zoom else []),
    )


def here(server: Server) -> tuple[str, str]:
    """The client's name and the session that this process runs in, or else the latest ones."""
    name, _, session = server.expand("#{client_name}\t#{session_id}").partition("\t")
    return name, session


def window_for(
    server: Server, purpose: str, name: str, command: list[str], session: str, *, anew: bool = False
) -> str:
    """The pane that was opened for `purpose`; if there is none, a new window runs `command`.

    With `anew`, `command` replaces what an existing one runs.
    """
    for line in server.run(
        ("list-panes", "-a", "-F", f"#{{pane_id}} #{{pane_dead}} #{{{_OPENED}}}")
    ):
        pane, rest = line.split(" ", 1)
        if rest == f"0 {purpose}":
            if anew:
                panes.respawn(server, pane, ("env", *command))
            return pane
    # Given several words, tmux runs them without a shell.
    new_window = ("new-window", "-d", "-t", f"{session}:", "-n", _window_name(name))
    (pane,) = server.run((*new_window, "-PF", "#{pane_id}", "--", "env", *command))
    server.run(("set-option", "-pq", "-t", pane, _OPENED, purpose))
    return pane


def label(server: Server, pane: str, shows: str) -> None:
    """Notes what a window that we opened was last made to show."""
    server.run(("set-option", "-pq", "-t", pane, _SHOWS, shows))


def label_of(server: Server, pane: str) -> str:
    return "".join(server.run(("display-message", "-p", "-t", pane, f"#{{{_SHOWS}}}")))


def say(server: Server, client: Client, message: str) -> None:
    """The message goes through a variable, so that tmux reads nothing in it as a format."""
    target = client.option("-c") if server.at_least("3.3") else ("-t", client.pane)
    server.run(
        set_variable(variables.SAYING, literal(f"lookout: {message}")),
        ("display-message", *target, f"#{{{variables.SAYING}}}"),
    )


def _window_name(name: str) -> str:
    """Some versions expand a window's name and some do not, so it holds no `#` at all."""
    return literal(name).replace("#", "")[:24] or "agent"
