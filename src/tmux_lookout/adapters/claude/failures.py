"""Why a turn ended with an API error."""

import re
from typing import Any, NamedTuple

from tmux_lookout.adapters.shared.failures import reason_for
from tmux_lookout.model.times import YEAR_3000

_BY_ERROR = {
    "rate_limit": "rate_limit",
    "authentication_failed": "auth",
    "billing_error": "billing",
    "overloaded": "overloaded",
}
_BY_WORDS = {
    "rate_limit": r"You.ve hit your .{0,20}limit|^Usage limit reached",
    "too_long": r"^Prompt is too long",
    "auth": r"run /login",
    "billing": r"^Credit balance (is )?too low",
    "overloaded": r"\bOverloaded|overloaded_error",
    "timeout": r"timed out",
    "connection": r"Unable to connect|Connection (?:error|refused|dropped|lost)",
}
_STATUS_IN_WORDS = re.compile(r"API Error: (\d{3})")


class Failure(NamedTuple):
    reason: str
    resets_at: float | None = None
    """When the usage limit that caused it ends."""
    resumes_itself: bool = False


def from_row(row: dict[str, Any], words: str) -> Failure:
    error, status = str(row.get("error")), row.get("apiErrorStatus")
    reason = _BY_ERROR.get(error) or reason_for(
        words, status if isinstance(status, int) else 0, _BY_WORDS
    )
    match row.get("quotaLimits"):
        case {"resetsAt": int() | float() as at} if reason == "rate_limit" and 0 < at < YEAR_3000:
            return Failure(reason, at)
    return Failure("server" if (reason, error) == ("other", "server_error") else reason)


def from_words(words: str) -> Failure | None:
    """For a notice that Claude Code has drawn. None if it tells of no error."""
    status = _STATUS_IN_WORDS.match(words)
    reason = reason_for(words, int(status[1]) if status else 0, _BY_WORDS)
    return Failure(reason) if reason != "other" or words.startswith("API Error") else None
