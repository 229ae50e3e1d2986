import os
import sys

import click


@click.command(
    "python",
    add_help_option=False,
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
@click.argument("arguments", nargs=-1, type=click.Path(readable=False))
def command(arguments: tuple[str, ...]) -> None:
    """Run the Python that can import tmux_lookout, with these arguments."""
    os.execv(sys.executable, [sys.executable, *arguments])
