import click

from tmux_lookout import feed
from tmux_lookout.actions import jump
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import agent_argument
from tmux_lookout.model.lookup import find
from tmux_lookout.tmux.server import Server


@click.command("jump")
@agent_argument(required=False)
@pass_socket
def command(socket: str, agent: str | None) -> None:
    """Go to AGENT, or to the head of the queue.

    AGENT is a pid, a %pane, a name or a part of one, a branch, a folder, a repository, or the start
    of a session id.
    """
    entries = feed.snapshot(socket)
    head = next((each for each in entries if each.is_next_stop), None)
    if entry := head if agent is None else find(agent, entries):
        jump.jump_from_here(Server(socket), entry)
    else:
        click.echo("Nobody waits.")
