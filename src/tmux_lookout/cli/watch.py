import click
import msgspec

from tmux_lookout.api import event_batches
from tmux_lookout.cli import pass_socket
from tmux_lookout.feed import Feed


@click.command("watch")
@click.option("--json", "as_json", is_flag=True, help="Print one event a line.")
@pass_socket
def command(socket: str, as_json: bool) -> None:
    """Print the present agents, then each change as it happens."""
    feed = Feed(socket)
    lost: set[str] = set()
    programs: set[str | None] = set()
    for index, events in enumerate(event_batches(feed)):
        told, lost = lost, {host for host, absence in feed.absent.items() if absence.is_lost}
        for host in sorted(lost - told):
            click.echo(f"lookout: {feed.absent[host].message}", err=True)
        if as_json:
            ready = [{"event": "ready"}] if index == 0 else []
            click.echo(msgspec.json.Encoder().encode_lines([*events, *ready]), nl=False)
        else:
            from tmux_lookout.model import wording
            from tmux_lookout.outputs.table import line_for

            programs.update(event.program for event in events)
            for event in events:
                click.echo(line_for(event, wording.are_mixed(programs)))
