"""What an agent said at the end of its turn."""

import re
from functools import lru_cache

from tmux_lookout.system.secrets import mask
from tmux_lookout.system.text import CUT, printable

MAX_CHARS = 500
KEPT_CHARS = 8000
"""How much of a message's end is needed here. A secret's name may come well before the secret."""
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_QUESTION_MARK = re.compile(r"[?？؟][*_)]*(?:\s|$)|？")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\**\w{1,2}[.)]\**) ")


@lru_cache(maxsize=256)
def end_of(message: str) -> str | None:
    """Masked, and with nothing in it that a terminal would act on."""
    text = "\n".join(map(printable, mask(message).splitlines())).strip()
    if len(text) <= MAX_CHARS:
        return text or None
    end = text[1 - MAX_CHARS :]
    return CUT + (end.split(maxsplit=1)[-1] if " " in end[:40] else end)


@lru_cache(maxsize=256)
def asks(message: str) -> bool:
    """Whether its last paragraph, or the one that leads to a closing list, holds a question."""
    for paragraph in reversed(_CODE.sub("code", message).strip().split("\n\n")):
        if _QUESTION_MARK.search(paragraph):
            return True
        if not _LIST_ITEM.match(paragraph):
            break
    return False
