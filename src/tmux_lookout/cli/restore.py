import sys

import click

from tmux_lookout.cli import EXIT_FAILED, pass_socket
from tmux_lookout.errors import LookoutError
from tmux_lookout.restore import run
from tmux_lookout.restore.plan import Report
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
    reports = []

    def tell(report: Report) -> None:
        reports.append(report)
        prefix = "lookout: " if report.is_failure else ""
        click.echo(prefix + printable(report.line), err=report.is_failure)

    try:
        (run.forget if forget else run.restore)(
            Server(socket), tell, dry_run=dry_run, anyway=anyway
        )
    except OSError as error:
        raise LookoutError(f"{error}: make room, or make that place writable") from error
    if any(report.is_failure for report in reports):
        sys.exit(EXIT_FAILED)
