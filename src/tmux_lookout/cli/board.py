import sys

import click

from tmux_lookout.cli import pass_socket
from tmux_lookout.errors import LookoutError


@click.command("board")
@click.option("--popup", is_flag=True, help="Leave after a jump, which closes a tmux popup.")
@pass_socket
def command(socket: str, popup: bool) -> None:
    """Show the live dashboard: the queue, a preview, and keys to jump and answer."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise LookoutError("the board needs a terminal: in a script, use lookout list or watch")
    from tmux_lookout.board.app import show

    show(socket, leaves_on_jump=popup)
