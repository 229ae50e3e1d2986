"""Takes a client to a pane, keeping the same books as the next key does (see lookout.conf)."""

from tmux_lookout.tmux import panes
from tmux_lookout.tmux.escaping import literal
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.server import Server

_OPENED, _SHOWS = "@lookout-opened", "@lookout-shows"


def go(server: Server, client: Client, pane: str) -> None:
    landed = f"LOOKOUT_AT_{client.pid}"
    begin_round = f"setenv -gh LOOKOUT_FROM_{client.pid} '{client.session[1:]}{client.pane}'"
    in_round = f"#{{==:#{{LOOKOUT_ROUND}}{client.pane},#{{{landed}}}}}"
    server.run(
        ("copy-mode", "-q", "-t", pane),
        ("if", "-F", in_round, "", begin_round),
        ("setenv", "-ghF", landed, f"#{{LOOKOUT_ROUND}}{pane}"),
        (
            "if",
            "-F",
            f"#{{LOOKOUT_SEEN_{client.pid}}}",
            "",
            f"setenv -gh LOOKOUT_SEEN_{client.pid} none",
        ),
        # Makes its own session the latest, which tmux prefers if several hold the pane.
        ("switch-client", "-E", *client.option("-c"), "-t", client.session),
        ("switch-client", "-Z", *client.option("-c"), "-t", pane),
    )


def select(server: Server, pane: str) -> None:
    """Makes it its session's current pane, out of copy mode, for a client that is yet to attach."""
    server.run(
        ("copy-mode", "-q", "-t", pane),
        ("select-window", "-t", pane),
        ("select-pane", "-Z", "-t", pane),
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
        ("setenv", "-gh", "LOOKOUT_SAYING", literal(f"lookout: {message}")),
        ("display-message", *target, "#{LOOKOUT_SAYING}"),
    )


def _window_name(name: str) -> str:
    """Some versions expand a window's name and some do not, so it holds no `#` at all."""
    return literal(name).replace("#", "")[:24] or "agent"
