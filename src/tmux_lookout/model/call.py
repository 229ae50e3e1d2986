"""A tool call in words."""

import re
import unicodedata
from functools import cached_property

from msgspec import Struct

from tmux_lookout.model.record import Dialog
from tmux_lookout.system.invisible import reveal
from tmux_lookout.system.secrets import MASK, mask, mask_beside
from tmux_lookout.system.text import CUT, LINE_BREAK, cut, printable

SUMMARY_COLUMNS = 200
MAX_TEXT_CHARS = 32_000
# Any line of such a file may be a secret, whatever it is called there.
_SECRETS_FILE = re.compile(
    r"(?:^|/)(?:\.env[\w.-]*|\.netrc|\.pgpass|\.?(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?"
    r"|id_[a-z\d]+)$|\.(?:env|pem|key)$",
    re.MULTILINE,  # a patch may name several files, one a line
)


class Call(Struct, frozen=True, dict=True):
    """What an agent asks of a tool. The `raw_` fields and `ink` are unmasked, and the rest masked."""

    tool: str | None
    raw_text: str = ""
    """Its main argument, such as the command or the path."""
    whole: bool = False
    """Whether `raw_text` and `raw_change` are certainly all that there is."""
    raw_change: str = ""
    """What it would write to the file, as the dialog draws it."""
    raw_description: str = ""
    has_title: bool = False
    """Whether the first line of the text sums it up."""
    has_signs: bool = False
    """Whether the lines of `raw_change` have a `+`, a `-` or a space after their number."""

    @cached_property
    def ink(self) -> str:
        """The text without its white space, which wrapping cannot change. Only for comparing."""
        return ink(self.raw_text)

    @cached_property
    def summary(self) -> str | None:
        filled = [line.strip() for line in mask(self.raw_text).splitlines() if line.strip()]
        line = filled[0].lstrip("# ") if self.has_title and filled else LINE_BREAK.join(filled)
        return cut(line, SUMMARY_COLUMNS, keep_end=True) or None

    @cached_property
    def description(self) -> str | None:
        """The agent's own words for it."""
        return cut(" ".join(self.mask_aside(self.raw_description).split()), SUMMARY_COLUMNS) or None

    @cached_property
    def text(self) -> str:
        """The argument, and below it the change."""
        parts = [mask(self.raw_text)]
        if self.raw_change:
            parts.append(MASK if _SECRETS_FILE.search(self.raw_text) else mask(self.raw_change))
        return reveal("\n".join(parts))

    def mask_aside(self, words: str) -> str:
        """Masks words that are about this call and may quote it, such as a choice's label."""
        return words and printable(mask_beside(words, self.raw_text))

    def as_dialog(self, dialog_id: str, choices: tuple[str, ...]) -> Dialog:
        is_complete = self.whole and MASK not in self.text
        return Dialog(dialog_id, self.text, is_complete, tuple(map(self.mask_aside, choices)))


def make_call(
    tool: str | None,
    text: str,
    *,
    whole: bool = True,
    description: str = "",
    has_title: bool = False,
) -> Call:
    """A call of bounded size."""
    if len(text) > MAX_TEXT_CHARS:
        half = MAX_TEXT_CHARS // 2
        # The end starts at a word, or it might start in a secret that has lost its name.
        text, whole = f"{text[:half]}{CUT} {text[-half:].partition(' ')[2]}", False
    tool = tool and cut(tool, SUMMARY_COLUMNS)
    return Call(tool, text, whole, "", description[: SUMMARY_COLUMNS * 8], has_title)


def ink(text: str) -> str:
    return "".join(text.split())


def legible(text: str, also: str = "") -> str:
    """The ink that every terminal draws alike: letters, digits and ASCII's signs."""
    composed = unicodedata.normalize("NFC", ink(text))
    return "".join(c for c in composed if c.isascii() or c.isalnum() or c in also)
