import click
from click.shell_completion import get_completion_class

from tmux_lookout.cli import lookout


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def command(shell: str) -> None:
    """Print the completion script for a shell."""
    if completion := get_completion_class(shell):
        click.echo(completion(lookout, {}, "lookout", "_LOOKOUT_COMPLETE").source())
