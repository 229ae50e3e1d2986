import signal
import sys

import click

from tmux_lookout.cli import pass_socket
from tmux_lookout.watcher.standalone import keep_state_files


@click.command("state-files")
@pass_socket
def command(socket: str) -> None:
    """Keep the state files current with no tmux, until ended."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit())
    keep_state_files(socket)
