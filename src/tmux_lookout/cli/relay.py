import click

from tmux_lookout import relay
from tmux_lookout.cli import pass_socket


@click.command("relay", hidden=True)
@click.argument("service", type=click.Choice(["stream", "calls", "attach"]))
@click.argument("number", type=int, default=0)
@pass_socket
def command(socket: str, service: str, number: int) -> None:
    """Serve the lookout of another machine, which runs this over ssh.

    NUMBER is the pid to attach to, or the time from which the stream's finished turns are news.
    """
    if service == "stream":
        relay.stream(socket, since=number or None)
    elif service == "calls":
        relay.serve_calls(socket)
    else:
        relay.attach(socket, number)
