import sys

import click

from tmux_lookout.cli import EXIT_FAILED, pass_socket
from tmux_lookout.errors import LookoutError
from tmux_lookout.restore import run
from tmux_lookout.restore.plan import Order
from tmux_lookout.system.text import printable
from tmux_lookout.tmux.server import Server


@click.command("restore")
@click.option("--dry-run", is_flag=True, help="Only say what would be done.")
@click.option("--forget", is_flag=True, help="Drop them from the memory instead.")
@click.option(
    "--anyway",
    metavar="ID",
    multiple=True,
    help="Take only this conversation, even if it was held back.",
)
@pass_socket
def command(socket: str, dry_run: bool, forget: bool, anyway: tuple[str, ...]) -> None:
    """Resume the conversations that a crash or a reboot ended."""
    failures = []

    def say(line: str) -> None:
        click.echo(printable(line))

    def fail(line: str) -> None:
        failures.append(line)
        click.echo(f"lookout: {printable(line)}", err=True)

    try:
        (run.forget if forget else run.restore)(Order(Server(socket), dry_run, anyway, say, fail))
    except OSError as error:
        raise LookoutError(f"{error}: make room, or make that place writable") from error
    if failures:
        sys.exit(EXIT_FAILED)
