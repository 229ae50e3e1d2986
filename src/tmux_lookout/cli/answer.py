import click

from tmux_lookout import feed
from tmux_lookout.actions.answer import answer
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import agent_argument
from tmux_lookout.model.answers import Choice
from tmux_lookout.model.lookup import find
from tmux_lookout.tmux.server import Server


@click.command("answer")
@agent_argument(required=True)
@click.option(
    "--dialog", "dialog_id", required=True, metavar="ID", help="The dialog.id of `list --json`."
)
@click.option("--allow", is_flag=True, help="Allow it this once.")
@click.option("--deny", is_flag=True, help="Turn it down.")
@click.option("--choose", "label", metavar="LABEL", help="Pick the choice with that text.")
@pass_socket
def command(
    socket: str, agent: str, dialog_id: str, allow: bool, deny: bool, label: str | None
) -> None:
    """Answer that very dialog of AGENT, or say why not and send no key."""
    if allow + deny + (label is not None) != 1:
        raise click.UsageError("give one of --allow, --deny and --choose")
    choice = Choice("allow" if allow else "deny") if label is None else Choice("choose", label)
    entry = find(agent, feed.snapshot(socket))
    click.echo(answer(Server(socket), entry, dialog_id, choice))
