"""The `lookout` command. Each subcommand is a file with a `command`, imported only when called."""

import importlib
import io
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from tmux_lookout.errors import AgentGone, LookoutError
from tmux_lookout.system import paths

EXIT_FAILED, EXIT_GONE, EXIT_TIMED_OUT = 1, 3, 124
_COMMANDS = """start stop list board demo jump show answer send mark snooze watch wait
    state-files schema restore doctor completion python relay"""


def _server_options(function: Callable[..., Any]) -> Callable[..., Any]:
    function = click.option("-L", "name", metavar="NAME", help="The tmux server's name.")(function)
    return click.option("-S", "path", metavar="PATH", help="The tmux server's socket.")(function)


def pass_socket(function: Callable[..., Any]) -> Callable[..., Any]:
    """Passes the tmux server's socket first. `-S` and `-L` may come before or after the command."""

    @_server_options
    @wraps(function)
    def with_socket(path: str | None, name: str | None, **options: Any) -> Any:
        outer = click.get_current_context().find_root().params
        given = (path, name) if path or name else (outer["path"], outer["name"])
        return function(paths.tmux_socket(*given), **options)

    return with_socket


class _Commands(click.Group):
    """Imports a command only when it is called or listed."""

    ignore_unknown_options = True

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS.split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        # Given a short help, click wraps it. One of its own making it cuts off.
        command.short_help = " ".join((command.help or "").partition("\n\n")[0].split())
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Options that the group does not know are those of `list`."""
        return super().resolve_command(ctx, ["list", *args] if args[0].startswith("-") else args)


@click.group(
    "lookout",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@_server_options
@click.version_option(package_name="tmux-lookout", message="%(prog)s %(version)s")
@click.pass_context
def lookout(context: click.Context, path: str | None, name: str | None) -> None:
    """See which coding agent waits, for what and since when.

    With no command it is `list`, and takes the same options.
    """
    if context.invoked_subcommand is None:
        context.invoke(importlib.import_module(f"{__name__}.list").command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    else:  # it was closed
        sys.stdout = io.StringIO()
    try:
        lookout(prog_name="lookout")
    except (LookoutError, OSError, UnicodeError) as error:
        from tmux_lookout.system.text import printable

        click.echo(f"lookout: {printable(str(error))}", err=True)
        codes = {AgentGone: EXIT_GONE, TimeoutError: EXIT_TIMED_OUT}
        sys.exit(codes.get(type(error), EXIT_FAILED))
