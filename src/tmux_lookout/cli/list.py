import click
import msgspec

from tmux_lookout import feed
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import states_option
from tmux_lookout.model.record import Entry, Group, State


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print an array of records.")
@states_option("--state", "states", among=State, metavar="STATE", help="Only those in this state.")
@states_option("--group", "groups", among=Group, metavar="GROUP", help="Only those in this group.")
@click.option("--program", metavar="PROGRAM", help="Only those of this program, such as codex.")
@pass_socket
def command(
    socket: str, as_json: bool, states: set[str], groups: set[str], program: str | None
) -> None:
    """List every agent of this user, in queue order."""
    entries, absent = feed.agents_and_absences(socket)
    program = program and _known_program(program, entries)
    entries = [entry for entry in entries if not states or entry.agent.state in states]
    entries = [entry for entry in entries if not groups or entry.agent.group in groups]
    if program:
        entries = [entry for entry in entries if entry.agent.program == program]
    if as_json:
        click.echo(msgspec.json.encode([entry.agent for entry in entries]))
    else:
        from tmux_lookout.outputs import table

        click.echo(table.of(entries))
    for absence in absent.values():
        click.echo(f"lookout: {absence.message}", err=True)


def _known_program(typed: str, entries: list[Entry]) -> str:
    """Another host may have a program that this lookout does not know."""
    if (program := typed.strip().lower()) in {entry.agent.program for entry in entries}:
        return program
    from tmux_lookout import adapters

    if program not in adapters.installed():
        known = ", ".join(adapters.installed())
        raise click.BadParameter(f"{typed!r} is not one of {known}", param_hint="--program")
    return program
