"""Words for a shell that is not of our choosing."""

import re
import shlex


def quote(word: str) -> str:
    """One word to sh, bash, zsh and also fish, which reads a backslash inside single quotes."""
    return "".join(
        '"\\\\"' if part == "\\" else shlex.quote(part) for part in re.split(r"(\\)", word)
    )
