import re

import click

from tmux_lookout import api
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import agent_argument, text_of
from tmux_lookout.model.answers import Choice


@click.command("answer")
@agent_argument(required=True)
@click.option(
    "--dialog", required=True, metavar="ID", help="The id of `show`, or the record's dialog.id."
)
@click.option("--allow", is_flag=True, help="Allow it this once.")
@click.option("--deny", is_flag=True, help="Turn it down.")
@click.option("--choose", metavar="LABEL", help="Pick the choice with that text.")
@click.option("--tick", metavar="LABEL", multiple=True, help="Tick that checkbox. May be repeated.")
@click.option(
    "--say",
    metavar="TEXT",
    help="With --deny, what to do instead. Otherwise a question's free answer. - reads stdin.",
)
@pass_socket
def command(
    socket: str,
    agent: str,
    dialog: str,
    allow: bool,
    deny: bool,
    choose: str | None,
    tick: tuple[str, ...],
    say: str | None,
) -> None:
    """Answer that very dialog of AGENT, or say why not and send no key."""
    with text_of(say) as text:
        try:
            Choice.of(allow, deny, choose, tick, text)
        except ValueError as error:
            said = re.sub(r"\b(?=allow|deny|choose|tick|say)", "--", str(error))
            raise click.UsageError(said) from None
        done = api.answer(
            agent, dialog, allow=allow, deny=deny, choose=choose, tick=tick, say=text, socket=socket
        )
    click.echo(done)
