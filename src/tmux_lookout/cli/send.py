import click

from tmux_lookout import api
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import agent_argument, text_of


@click.command("send")
@agent_argument(required=True)
@click.argument("text")
@click.option("--raw", is_flag=True, help="Let a leading / or !, or an @, act as when typed.")
@pass_socket
def command(socket: str, agent: str, text: str, raw: bool) -> None:
    """Give AGENT its next prompt, or say why not and type nothing.

    With - for TEXT it is read from stdin, and printed if it was not taken. Put -- before a TEXT that
    starts with a dash.
    """
    with text_of(text) as prompt:
        api.send(agent, prompt or "", raw=raw, socket=socket)
