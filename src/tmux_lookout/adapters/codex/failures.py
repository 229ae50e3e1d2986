"""Why a turn ended with an error."""

import re

from tmux_lookout.adapters.shared.failures import reason_for

_STATUS = re.compile(r"""(?:status|code)["': ]{1,4}(\d{3})\b""")
_SIGNS = {
    "too_long": r"context.window",
    "billing": r"quota exceeded|out of credits",
    "rate_limit": r"(?:usage|rate).limit",
    "auth": r"unauthorized|sign in again",
    "overloaded": r"overloaded|at capacity",
    "server": r"internal.server.error|high demand",
    "timeout": r"timed out|timeout",
    "connection": r"connection.failed|stream.disconnected|error sending request",
}


def reason_in(error: str) -> str:
    """From the error's code and message in the rollout, or its message on the screen."""
    status = _STATUS.search(error)
    return reason_for(error.lower(), int(status[1]) if status else 0, _SIGNS)
