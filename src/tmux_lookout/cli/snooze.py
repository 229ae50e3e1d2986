import click

from tmux_lookout import feed
from tmux_lookout.actions.snooze import snooze
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import agent_argument
from tmux_lookout.model.lookup import find


@click.command("snooze")
@agent_argument(required=True)
@click.option("--undo", is_flag=True, help="Put it back in the queue.")
@pass_socket
def command(socket: str, agent: str, undo: bool) -> None:
    """Take AGENT out of the queue and the alerts until its state changes."""
    snooze(socket, find(agent, feed.snapshot(socket)), not undo)
