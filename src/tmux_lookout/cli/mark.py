import click

from tmux_lookout import api
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import agent_argument


@click.command("mark")
@agent_argument(required=True)
@click.option("--read", is_flag=True, help="It is no longer done.")
@click.option("--unread", is_flag=True, help="It is done again, and back in the queue.")
@pass_socket
def command(socket: str, agent: str, read: bool, unread: bool) -> None:
    """Mark AGENT's finished turn as read or as unread."""
    if read == unread:
        raise click.UsageError("give one of --read and --unread")
    api.mark(agent, read=read, socket=socket)
