import sys

import click

from tmux_lookout.cli import pass_socket
from tmux_lookout.errors import LookoutError


@click.command("board")
@click.option("--popup", is_flag=True, help="Leave after a jump, which closes a tmux popup.")
@pass_socket
def command(socket: str, popup: bool) -> None:
    """Open the inbox: read what each agent asks or said, and answer or reply."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise LookoutError("the board needs a terminal: in a script, use lookout list or watch")
    from tmux_lookout.board.running import run

    run(socket, leaves_on_jump=popup)
