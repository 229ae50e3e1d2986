"""Why a turn ended with an API error."""

import re
from typing import Any, NamedTuple

from tmux_lookout.model.times import YEAR_3000

_BY_ERROR = {
    "rate_limit": "rate_limit",
    "authentication_failed": "auth",
    "billing_error": "billing",
    "overloaded": "overloaded",
}
_BY_STATUS = {401: "auth", 402: "billing", 403: "auth", 429: "rate_limit", 529: "overloaded"}
_BY_WORDS = {
    "rate_limit": re.compile(r"You.ve hit your .{0,20}limit|^Usage limit reached"),
    "too_long": re.compile(r"^Prompt is too long"),
    "auth": re.compile(r"run /login"),
    "billing": re.compile(r"^Credit balance (is )?too low"),
    "overloaded": re.compile(r"\bOverloaded|overloaded_error"),
    "timeout": re.compile(r"timed out"),
    "connection": re.compile(r"Unable to connect|Connection (?:error|refused|dropped|lost)"),
}
_STATUS_IN_WORDS = re.compile(r"API Error: (\d{3})")


class Failure(NamedTuple):
    reason: str
    resets_at: float | None = None
    """When the usage limit that caused it ends."""
    resumes_itself: bool = False


def from_row(row: dict[str, Any], words: str) -> Failure:
    error, status = str(row.get("error")), row.get("apiErrorStatus")
    reason = _BY_ERROR.get(error) or _reason(words, status if isinstance(status, int) else 0)
    match row.get("quotaLimits"):
        case {"resetsAt": int() | float() as at} if reason == "rate_limit" and 0 < at < YEAR_3000:
            return Failure(reason, at)
    return Failure("server" if (reason, error) == ("other", "server_error") else reason)


def from_words(words: str) -> Failure | None:
    """For a notice that Claude Code has drawn. None if it tells of no error."""
    status = _STATUS_IN_WORDS.match(words)
    reason = _reason(words, int(status[1]) if status else 0)
    return Failure(reason) if reason != "other" or words.startswith("API Error") else None


def _reason(words: str, status: int) -> str:
    named = (reason for reason, pattern in _BY_WORDS.items() if pattern.search(words))
    return _BY_STATUS.get(status) or next(named, "server" if status >= 500 else "other")
