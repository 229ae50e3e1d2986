from collections.abc import Iterator

import click
import msgspec

from tmux_lookout import api
from tmux_lookout.cli import pass_socket
from tmux_lookout.cli.params import agent_argument
from tmux_lookout.model.answers import Option, Shown
from tmux_lookout.system.invisible import reveal

_FIELDS = ("id", "kind", "tool", "text", "description", "diff", "whole", "accepts")
_FLAGS = {
    "allow": "--allow",
    "deny_say": "--deny [--say TEXT]",
    "choose": "--choose LABEL",
    "tick": "--tick LABEL...",
    "say": "--say TEXT",
}
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("show")
@agent_argument(required=True)
@click.option("--json", "as_json", is_flag=True, help="Print it as one JSON object.")
@pass_socket
def command(socket: str, agent: str, as_json: bool) -> None:
    """Print all of what AGENT asks or last said, unmasked."""
    shown = api.show(agent, socket=socket)
    if as_json:
        click.echo(msgspec.json.encode(_as_object(shown)))
        return
    for text, colour in _paragraphs(shown):
        click.secho(reveal(text), fg=colour)  # it may come from another host


def _as_object(shown: Shown) -> dict[str, object]:
    fields = {name: None if (value := getattr(shown, name)) == "" else value for name in _FIELDS}
    choices = [
        {
            "label": option.text,
            "description": option.description or None,
            "ticked": option.ticked,
            "allows": option.allows,
        }
        for option in shown.options
        if not option.takes_text
    ]
    return fields | {"text": shown.text, "choices": choices, "obstacle": shown.why_not}


def _paragraphs(shown: Shown) -> Iterator[tuple[str, str | None]]:
    if shown.id is None:
        yield shown.text, None
        return
    if shown.kind not in ("plan", "question"):
        yield ": ".join(filter(None, (shown.tool or "A tool", shown.description))) + "\n", "yellow"
    yield shown.text, None
    for line in filter(None, shown.diff.split("\n")):
        yield line, _COLOURS.get(line[0])
    if not shown.whole:
        yield "\nThis may not be all of it: look at its pane.", "yellow"
    yield "", None
    for option in shown.options:
        if not option.takes_text:
            yield _choice(option), None
    flags = " | ".join(_FLAGS[name] for name in shown.accepts if name in _FLAGS)
    yield f"\n--dialog {shown.id}\n{flags or shown.why_not}", "cyan"


def _choice(option: Option) -> str:
    box = {None: "", True: "[x] ", False: "[ ] "}[option.ticked]
    return f"  {option.key}. {box}{option.text}" + f"\n     {option.description}".rstrip()
