"""Codex's command line, as `codex --help` describes it."""

from collections.abc import Sequence

from tmux_lookout.adapters.shared import flags
from tmux_lookout.adapters.shared.flags import Takes

CARRIED = flags.table(
    {
        Takes.NOTHING: "--strict-config --oss --no-alt-screen --no-daemon",
        Takes.ONE: "-c --config --enable --disable -p --profile --local-provider",
    }
)
# A thread keeps its own model, folder and permissions, which may have changed since its start.
DROPPED = flags.table(
    {
        Takes.NOTHING: """--approve-for-me --dangerously-bypass-approvals-and-sandbox --yolo
            --dangerously-bypass-hook-trust --search --worktree --last --all
            --include-non-interactive""",
        Takes.ONE: "-m --model -s --sandbox -a --ask-for-approval -C --cd --add-dir",
        Takes.SEVERAL: "-i --image",
    }
)
_ELSEWHERE = flags.table(
    {Takes.NOTHING: "--cloud", Takes.ONE: "--remote --remote-auth-token-env --env"}
)
_KNOWN = CARRIED | DROPPED | _ELSEWHERE
_NO_AGENT = """exec e review login logout mcp mcp-server plugin app app-server remote-control
    completion update doctor sandbox debug queue archive delete migrate-rollouts migrate-nfs-db
    unarchive exec-server features help apply cloud"""


def is_interactive(command: Sequence[str]) -> bool:
    is_brief = not {"-h", "--help", "-V", "--version"}.isdisjoint(command)
    return not is_brief and set(_NO_AGENT.split()).isdisjoint(flags.operands(command, _KNOWN)[:1])


def runs_elsewhere(command: Sequence[str]) -> bool:
    """Whether its threads are in another machine's files."""
    return any(flag.name in _ELSEWHERE for flag in flags.parse(command[1:], _KNOWN))


def folder(command: Sequence[str]) -> str:
    """Where it was told to work. Empty if that is where it was started."""
    given = flags.parse(command[1:], _KNOWN)
    return next((flag.value for flag in given if flag.name in ("-C", "--cd")), "")


def resumed_id(command: Sequence[str]) -> str | None:
    match flags.operands(command, _KNOWN):
        case ["resume", thread_id, *_]:
            return thread_id
    return None
