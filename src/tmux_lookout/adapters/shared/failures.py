"""The `reason` of a turn that ended with an error."""

import re
from collections.abc import Mapping

_BY_STATUS = {401: "auth", 402: "billing", 403: "auth", 429: "rate_limit", 529: "overloaded"}
_MOST_CHARS = 2000


def reason_for(words: str, status: int, signs: Mapping[str, str]) -> str:
    """`status` is HTTP's, or 0. `signs` has a regular expression for the words of each reason."""
    named = (reason for reason, sign in signs.items() if re.search(sign, words[:_MOST_CHARS]))
    return _BY_STATUS.get(status) or next(named, "server" if status >= 500 else "other")
