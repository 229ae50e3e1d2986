import click

from tmux_lookout import doctor
from tmux_lookout.cli import pass_socket
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.finding import Grade
from tmux_lookout.system import text
from tmux_lookout.tmux.server import Server


@click.command("doctor")
@click.option("--test-alert", is_flag=True, help="Send an alert on each channel instead.")
@pass_socket
def command(socket: str, test_alert: bool) -> None:
    """Check the set-up and say how to mend it."""
    faults = []
    for grade, line in (doctor.send_test_alert if test_alert else doctor.examine)(Server(socket)):
        colour = {Grade.OK: "green", Grade.FAULT: "red"}.get(grade)
        click.echo(f"{click.style(f'{grade:5}', fg=colour, bold=True)}  {text.printable(line)}")
        if grade is Grade.FAULT:
            faults.append(line)
    if faults:
        raise LookoutError(faults[0] + (f" (and {len(faults) - 1} more)" if faults[1:] else ""))
