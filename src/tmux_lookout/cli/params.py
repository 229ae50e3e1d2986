"""Kinds of argument that several commands take."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import Any

import click

from tmux_lookout import feed
from tmux_lookout.api import states_and_groups
from tmux_lookout.errors import LookoutError
from tmux_lookout.system import paths
from tmux_lookout.system.invisible import reveal


def _complete_agent(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    outer = context.find_root().params
    entries = feed.snapshot(paths.tmux_socket(outer.get("path"), outer.get("name")))
    names = {f"{e.agent.host}:" * bool(e.agent.host) + (e.agent.name or "") for e in entries}
    return sorted(name for name in names if name.isprintable() and name.startswith(typed) and name)


def agent_argument(*, required: bool) -> Callable[..., Any]:
    return click.argument("agent", required=required, shell_complete=_complete_agent)


@contextlib.contextmanager
def text_of(given: str | None) -> Iterator[str | None]:
    """The text, or for `-` all of stdin. That cannot be given again, so it is printed on a failure."""
    if given != "-":
        yield given
        return
    text = sys.stdin.buffer.read().decode(errors="replace")
    try:
        yield text
    except LookoutError:
        click.echo(reveal(text) if sys.stdout.isatty() else text, nl=False, color=True)
        raise


def states_option(*names: str, among: Iterable[StrEnum], **settings: Any) -> Callable[..., Any]:
    """An option that may be repeated, or hold several names with commas. Gives a set."""
    allowed = [str(each) for each in among]

    def read(_context: click.Context, _option: click.Parameter, values: list[str]) -> set[str]:
        try:
            chosen = states_and_groups(values) if values else set()
        except LookoutError:
            chosen = {""}
        if not chosen <= set(allowed):
            raise click.BadParameter(f"choose from {', '.join(allowed)}")
        return chosen

    def complete(_context: click.Context, _option: click.Parameter, typed: str) -> list[str]:
        return [name for name in allowed if name.startswith(typed)]

    return click.option(*names, multiple=True, callback=read, shell_complete=complete, **settings)
