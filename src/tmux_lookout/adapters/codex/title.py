"""Codex's title: a mark while it works or waits, then `thread's name | project`."""

import re
from pathlib import PurePath
from typing import NamedTuple

from tmux_lookout.model.call import legible
from tmux_lookout.system.text import glob_for

_MARK = re.compile(r"(?P<spinner>[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏])(?: |$)|\[ [!.] \] Action Required(?: \| |$)")
_CUT = "..."


class Title(NamedTuple):
    """What a title says. An idle one has no mark, so any text reads as one."""

    is_working: bool = False
    is_waiting: bool = False
    name: str = ""
    """Until the thread has a name, its first prompt. Empty before that."""
    project: str = ""
    frames: str | None = None
    """A glob for all frames of its animation."""

    @classmethod
    def parse(cls, text: str) -> "Title":
        mark = _MARK.match(text)
        name, _, project = text[mark.end() if mark else 0 :].rpartition(" | ")
        if mark is None:
            return cls(name=name, project=project)
        is_working = bool(mark["spinner"])
        moving = 0 if is_working else 2
        frames = f"{glob_for(text[:moving])}?{glob_for(text[moving + 1 :])}"
        return cls(is_working, not is_working, name, project, frames)

    def has_name(self, name: str) -> bool:
        """Whether a thread with that name, or first prompt, would have this title."""
        return _is_shown_as(name, self.name)

    def is_in(self, folder: str) -> bool:
        """Whether that folder may belong to its project, which is named for its Git root."""
        return any(_is_shown_as(part, self.project) for part in PurePath(folder).parts)


def _is_shown_as(text: str, shown: str) -> bool:
    whole, start = legible(text[:500]) or text, legible(shown.removesuffix(_CUT)) or shown
    return whole.startswith(start) if shown.endswith(_CUT) else whole == start
