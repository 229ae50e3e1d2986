import logging

import click

from tmux_lookout.cli import pass_socket
from tmux_lookout.errors import LookoutError
from tmux_lookout.system import log
from tmux_lookout.tmux.server import Server
from tmux_lookout.watcher import lifecycle


@click.command("start")
@click.option("-q", "--quiet", is_flag=True, help="For tmux.conf: report only to the log.")
@pass_socket
def command(socket: str, quiet: bool) -> None:
    """Wire up the tmux server and start its watcher."""
    if not quiet:
        for note in lifecycle.start(Server(socket)):
            click.echo(f"lookout: {note}", err=True)
        return
    try:
        lifecycle.start(Server(socket), despite_bad_options=True)  # the watcher logs those
    except LookoutError as error:
        log.start()
        logging.error("cannot start: %s", error)
