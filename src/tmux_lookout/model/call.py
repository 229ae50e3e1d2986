"""A tool call in words: its whole text and one line, both masked."""

from msgspec import Struct

from tmux_lookout.model.record import Dialog
from tmux_lookout.system.secrets import mask
from tmux_lookout.system.text import CUT, cut, printable

LINE_BREAK = " ⏎ "
SUMMARY_COLUMNS = 200
MAX_TEXT_CHARS = 32_000


class Call(Struct, frozen=True):
    tool: str | None
    text: str = ""
    summary: str | None = None
    whole: bool = False
    """Whether `text` is certainly all that there is."""
    ink: str = ""
    """The unmasked text without its white space, which wrapping cannot change. Never shown."""
    description: str | None = None
    """The agent's own words for it."""

    def as_dialog(self, dialog_id: str, choices: tuple[str, ...]) -> Dialog:
        return Dialog(dialog_id, self.text, self.whole, choices)


def make_call(tool: str | None, text: str, *, whole: bool = True, by_title: bool = False) -> Call:
    if len(text) > MAX_TEXT_CHARS:
        half = MAX_TEXT_CHARS // 2
        # The end starts at a word, or it might start in a secret that has lost its name.
        text, whole = f"{text[:half]}{CUT} {text[-half:].partition(' ')[2]}", False
    lines = ["\t".join(map(printable, line.split("\t"))) for line in mask(text).splitlines()]
    filled = [line.strip() for line in lines if line.strip()]
    line = filled[0].lstrip("# ") if by_title and filled else LINE_BREAK.join(filled)
    summary = cut(line, SUMMARY_COLUMNS, keep_end=True) or None
    return Call(tool and cut(tool, SUMMARY_COLUMNS), "\n".join(lines), summary, whole, ink(text))


def ink(text: str) -> str:
    return "".join(text.split())
