import click

from tmux_lookout.cli import pass_socket
from tmux_lookout.tmux.server import Server
from tmux_lookout.watcher import lifecycle


@click.command("stop")
@pass_socket
def command(socket: str) -> None:
    """Stop the watcher and put back what start changed."""
    lifecycle.stop(Server(socket))
