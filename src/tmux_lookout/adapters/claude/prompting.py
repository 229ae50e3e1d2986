"""Claude Code's input box: what is in it, and how to put text there that stays text."""

import os
import re

from tmux_lookout.adapters.answering import InputBox
from tmux_lookout.adapters.shared import colours

# A longer paste, or one with more line breaks, reaches the model wrapped up as quoted material.
# A paste that ends in an image's name becomes that image.
_PIECE = re.compile(r"(?:(?!\.(?:png|jpe?g|gif|webp))[^\n]){0,500}[\s\S]?", re.IGNORECASE)
_COMMAND = re.compile(r"\A(\s*)(/|(?:exit|quit|:w?q!?)\Z)", re.IGNORECASE)
_MENTION = re.compile(r"(?<![^\s。、？！])@(\S+)")
_TOP = re.compile("─{3}.*─")
_SCROLLED = re.compile("─{3} ↑ .*─")
_BOTTOM = re.compile("─{3}[^↑]*─")
# In screen-reader mode it is a `$` at the very end, a few lines below the permission mode.
_SPOKEN_BOX = re.compile(r"(?m)^\w[\w' ]* on\b.*\n(?:.*\n){0,4}\$(?:\xa0([\s\S]*))?\Z")
# For a prompt, for a shell command, and of a text whose start is out of sight.
_MARKS = ("❯\xa0", "!\xa0", "  ", "")


def pastes_for(text: str, cwd: str | None, *, raw: bool) -> list[str]:
    if not raw:
        text = _COMMAND.sub(r"\1\\\2", text)
        text = _MENTION.sub(lambda at: "\\" * _may_attach(at, cwd) + at[0], text)
        text = " " * text.startswith("!") + text
    # Enter would act on a last backslash, or on what a last word completes to. The space is dropped.
    return [piece for piece in _PIECE.findall(f"{text} ") if piece]


def _may_attach(mention: re.Match[str], cwd: str | None) -> bool:
    """Whether it may name a file, an agent or a resource, so that `@property` is left as it is."""
    word = mention[1][:255]
    if cwd is None or mention.start() == 0 or re.search('^agent-|[":~]', word):
        return True
    ends = [each.start() for each in re.finditer(r"\W|$", word)]
    return any(os.path.lexists(os.path.join(cwd, word[: end or 1])) for end in ends)


def input_box(screen: str, columns: int) -> InputBox | None:
    """It stands between two rules, of which a low pane may lack the second."""
    styled = screen.rstrip().split("\n")
    lines = [colours.plain(line).rstrip(" ") for line in styled]
    while lines and not lines[-1]:
        lines.pop()
    if spoken := _SPOKEN_BOX.search("\n".join(lines)):
        return InputBox(spoken[1] or "")
    # All else in the box and below it is indented, so a shell's prompt under it is noticed.
    flush = [i for i, line in enumerate(lines) if line and not line.startswith("  ")]
    is_closed = bool(flush) and _BOTTOM.fullmatch(lines[flush[-1]]) is not None
    end = flush.pop() if is_closed else len(lines)
    start = flush[-1] + bool(_SCROLLED.fullmatch(lines[flush[-1]])) if flush else 0
    if not (0 < start < end and _TOP.fullmatch(lines[start - 1])):
        return None
    mark, is_hint = lines[start][:2], _is_dim("\n".join(styled[start:end]))
    # The list of jobs, where a prompt starts a new one, has a plain space. So has a shell.
    if mark not in (*_MARKS, *(("❯", "❯ ") if is_closed and not is_hint else ())):
        return None
    text = "" if is_hint else "\n".join(line[2:] for line in lines[start:end])
    return InputBox(text, not mark.startswith("!"), len(lines[start - 1]) >= columns)


def _is_dim(styled: str) -> bool:
    """Whether the text after the mark is dim, but for its first character, which is the cursor."""
    dimness = [cell.is_dim for cell in colours.cells(styled) if not cell.character.isspace()]
    return bool(dimness[2:]) and all(dimness[2:])
