import logging

import click

from tmux_lookout.cli import pass_socket
from tmux_lookout.errors import LookoutError
from tmux_lookout.system import log
from tmux_lookout.tmux.server import Server
from tmux_lookout.watcher import lifecycle

_WORDS = {
    "next": "next agent",
    "back": "back",
    "pick": "picker",
    "board": "board",
    "snooze": "snooze",
}


@click.command("start")
@click.option("-q", "--quiet", is_flag=True, help="For tmux.conf: report only to the log.")
@pass_socket
def command(socket: str, quiet: bool) -> None:
    """Wire up the tmux server and start its watcher."""
    server = Server(socket)
    if not quiet:
        notes = lifecycle.start(server)
        keys = lifecycle.bound_keys(server)
        told = [f"{' or '.join(keys[each])} {_WORDS[each]}" for each in keys if keys[each]]
        click.echo(f"lookout is running in tmux {server.version}.")
        click.echo(f"After the prefix: {', '.join(told)}." if told else "It has bound no keys.")
        for note in notes:
            click.echo(f"lookout: {note}", err=True)
        return
    try:
        lifecycle.start(server, despite_bad_options=True)  # the watcher logs those
    except LookoutError as error:
        log.start()
        logging.error("cannot start: %s", error)
