"""Characters that a reader cannot see, or would take for a plain space or a line break."""

import re

# These count as printable and yet draw nothing. After a symbol, U+FE0F only makes it an emoji.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]"
    "|(?<![\u2000-\u2bff\U0001f000-\U0001faff])\ufe0f"
)
_NOT_PLAIN = re.compile(r"[^\t\n -~]")


def reveal(text: str) -> str:
    """The text with each of them spelled out, as in `<U+202E>`. Tabs and line feeds stay."""

    def spell(match: re.Match[str]) -> str:
        is_visible = match[0].isprintable() and not _BLANK.match(text, match.start())
        return match[0] if is_visible else f"<U+{ord(match[0]):04X}>"

    return _NOT_PLAIN.sub(spell, text)
