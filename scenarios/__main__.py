"""Installs real agents from npm, runs their scenarios against a fake model API, and prints a table.

\b
  scripts/scenarios                        all programs, at their tested versions
  scripts/scenarios claude -k restore      some scenarios of one
  scripts/scenarios codex@latest           a new release
  scripts/scenarios --record codex@1.2.3   and save its recordings for the tests
  scripts/scenarios mixed                  all programs in one tmux server
"""

import os
import subprocess
import sys

import click

from rig import network
from scenarios.shared import npm, programs

MIXED = "mixed"


@click.command(help=__doc__, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("targets", nargs=-1, metavar="[PROGRAM[@VERSION]]...")
@click.option(
    "--record", is_flag=True, help="Save recordings under tests/adapters/, and test them."
)
@click.option(
    "-k", "words", default="", metavar="EXPRESSION", help="Select scenarios, as pytest does."
)
@click.option("-n", "workers", default=4, show_default=True, help="How many run at once.")
def main(targets, record, words, workers):
    if npm.NPM is None:
        raise click.ClickException("npm is not installed")
    if not network.CAN_ISOLATE:
        click.echo(
            "The agents can reach the network: isolating them takes root on Linux.", err=True
        )
    targets = targets or (*programs.NAMES, MIXED)
    versions = _install(target for target in targets if target != MIXED)
    if MIXED in targets:
        _install(name for name in programs.NAMES if name not in versions)

    os.environ |= {programs.variable(name): " ".join(each) for name, each in versions.items()}
    os.environ |= {"LOOKOUT_TEST_RECORD": "1"} if record else {}
    folders = {f"scenarios/{target.partition('@')[0]}" for target in targets}
    # Claude Code's are many and short, so they go last and no worker is left alone with a long one.
    in_order = sorted(folders, key=lambda folder: (folder.endswith("claude"), folder))
    _pytest("-n", str(workers), "--dist", "worksteal", "-k", words, *in_order)
    if record and versions:
        _pytest("tests/adapters/test_contract.py", "-k", " or ".join(versions))

    for name, each in versions.items():
        for version in () if words else sorted({*each} - {*programs.stage_class(name).tested}):
            where = f"src/tmux_lookout/adapters/{name}/"
            click.echo(f"{name} {version} passes. Add it to the tested versions in {where}")


def _install(targets):
    """The exact versions of each program that the targets name."""
    versions = {}
    for name, _, wanted in (target.partition("@") for target in targets):
        if name not in programs.NAMES:
            raise click.UsageError(f"{name} is none of {', '.join(programs.NAMES)} and {MIXED}")
        stage = programs.stage_class(name)
        try:
            for version in [npm.resolve(stage.package, wanted)] if wanted else stage.tested:
                stage.install(version)
                versions.setdefault(name, []).append(version)
        except (subprocess.CalledProcessError, LookupError):
            raise click.ClickException(f"npm cannot install {stage.package} {wanted}") from None
    return versions


def _pytest(*arguments):
    if status := subprocess.call([sys.executable, "-m", "pytest", "-q", *arguments]):
        sys.exit(status)


if __name__ == "__main__":
    main(prog_name="scripts/scenarios")
