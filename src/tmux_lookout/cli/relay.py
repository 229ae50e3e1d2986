import click

from tmux_lookout import relay
from tmux_lookout.cli import pass_socket


@click.command("relay", hidden=True)
@click.argument("service", type=click.Choice(["stream", "calls", "attach"]))
@click.argument("pid", type=int, default=0)
@pass_socket
def command(socket: str, service: str, pid: int) -> None:
    """Serve the lookout of another machine, which runs this over ssh."""
    if service == "stream":
        relay.stream(socket)
    elif service == "calls":
        relay.serve_calls(socket)
    else:
        relay.attach(socket, pid)
