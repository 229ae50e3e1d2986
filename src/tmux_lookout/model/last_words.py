"""What an agent said at the end of its turn."""

import re
from functools import lru_cache

from tmux_lookout.system.secrets import mask
from tmux_lookout.system.text import CUT, printable

MAX_CHARS = 500
KEPT_CHARS = 8000
"""How much of a message's end is needed here. A secret's name may come well before the secret."""
_FENCE, _CODE = "```", re.compile(r"`[^`\n]*`")
_QUESTION_MARK = re.compile(r"""[?؟][*_)"'”’]*(?:\s|$)|？""")
_GOES_WITH_PREVIOUS = re.compile(r"\s|\||\*\*|```|(?:[-*•]|\w{1,2}[.)]) ")
_SPACED_KEY = re.compile(r"(?i)(?<=api) (?=key:)|(?<=access) (?=key:)|(?<=secret) (?=key:)")
_MARKS, _CELL_OR_TO = re.compile(r"\*\*|`|^\s*\| "), re.compile(r" +\| +|(?<=[A-Z]{2}) to ")


@lru_cache(maxsize=256)
def end_of(message: str) -> str | None:
    """Masked, and with nothing in it that a terminal would act on."""
    masked = mask("\n".join(map(_masked_if_marked_up, message.splitlines())))
    text = "\n".join(map(printable, masked.splitlines())).strip()
    if len(text) <= MAX_CHARS:
        return text or None
    end = text[1 - MAX_CHARS :]
    return CUT + (end.split(maxsplit=1)[-1] if " " in end[:40] else end)


@lru_cache(maxsize=256)
def asks(message: str) -> bool:
    """Whether its last paragraph holds a question. Code or choices may still follow that."""
    # Fences are paired from the end, since the message's start may be missing.
    prose = f"\n\n{_FENCE}\n\n".join(message.split(_FENCE)[::-2][::-1])
    for paragraph in reversed(prose.split("\n\n")):
        if _QUESTION_MARK.search(_CODE.sub("code", paragraph)):
            return True
        if paragraph.strip() and not _GOES_WITH_PREVIOUS.match(paragraph.lstrip("\n")):
            break
    return False


def _masked_if_marked_up(line: str) -> str:
    """Markdown can part a secret from its name. A line that has one loses its marks."""
    plain = _CELL_OR_TO.sub(": ", _MARKS.sub("", line))
    plain = _SPACED_KEY.sub("_", plain)
    return masked if plain != line and (masked := mask(plain)) != plain else line
