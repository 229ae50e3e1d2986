import click
import msgspec

from tmux_lookout import api
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import agent_argument, states_option
from tmux_lookout.model.record import Group, State
from tmux_lookout.system import durations


@click.command("wait")
@agent_argument(required=False)
@states_option(
    "--for",
    "until",
    among=[*Group, *State],
    required=True,
    metavar="STATE_OR_GROUP",
    help="What to wait for; several may be given.",
)
@click.option("--timeout", type=durations.parse, metavar="SECONDS", help="Give up after this long.")
@pass_socket
def command(socket: str, agent: str | None, until: set[str], timeout: float | None) -> None:
    """Block until AGENT, or any agent, is in that state or group; print its record.

    Exits 124 on time-out, and 3 if the agent goes.
    """
    click.echo(msgspec.json.encode(api.wait(agent, until=until, timeout=timeout, socket=socket)))
