import sys

import click


@click.command("demo")
def command() -> None:
    """Try lookout on simulated agents, in a private tmux server.

    Needs no agent, touches nothing of yours, and is gone when you detach.
    """
    from tmux_lookout.demo import stage
    from tmux_lookout.outputs import table

    if sys.stdin.isatty() and sys.stdout.isatty():
        stage.run()
        click.echo("Those agents were simulated. To watch your own, run lookout start in tmux.")
    else:
        click.echo(table.of(stage.snapshot()))
        click.echo("\nThese agents are simulated. Run lookout demo in a terminal to try the keys.")
