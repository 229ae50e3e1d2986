import click
import msgspec

from tmux_lookout.model.record import Agent, Event


@click.command("schema")
@click.option("--event", is_flag=True, help="That of an event instead.")
def command(event: bool) -> None:
    """Print the JSON Schema of a record."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema = dialect | msgspec.json.schema(Event if event else Agent)
    click.echo(msgspec.json.format(msgspec.json.encode(schema)))
