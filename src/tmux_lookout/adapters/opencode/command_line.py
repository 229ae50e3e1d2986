"""opencode's subcommands and flags."""

from collections.abc import Sequence

from tmux_lookout.adapters.shared.flags import Takes, operands, parse, table

CARRIED = table(
    {
        Takes.NOTHING: "--pure --print-logs --mini --no-replay",
        Takes.ONE: "-m --model --agent --log-level --replay-limit",
    }
)
# Whoever reaches its port can answer its dialogs, so a port counts as freedom.
DROPPED = table(
    {
        Takes.NOTHING: "--auto --mdns -c --continue --fork",
        Takes.ONE: "-s --session --prompt --port --hostname --mdns-domain",
        Takes.SEVERAL: "--cors",
    }
)
_KNOWN = CARRIED | DROPPED
_NO_AGENT = """completion acp mcp run debug providers auth agent upgrade uninstall serve web models
    stats export import github pr session plugin plug db generate console"""


def first_word(command: Sequence[str]) -> str | None:
    """The subcommand, or the folder to start in."""
    return next(iter(operands(command, _KNOWN)), None)


def is_interactive(command: Sequence[str]) -> bool:
    only_prints = not {"-h", "--help", "-v", "--version"}.isdisjoint(command)
    return not only_prints and first_word(command) not in _NO_AGENT.split()


def flags_of(command: Sequence[str]) -> dict[str, str]:
    return {flag.name: flag.value for flag in parse(command[1:], _KNOWN)}
