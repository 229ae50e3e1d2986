"""Reads the call out of the parts of a permission dialog."""

import re
from itertools import pairwise

from msgspec.structs import replace

from tmux_lookout.adapters.claude.summary import describe
from tmux_lookout.adapters.claude.wrapping import as_prose, mend, unwrap
from tmux_lookout.adapters.shared.diffs import LINE_NUMBER
from tmux_lookout.model.call import Call, ink
from tmux_lookout.system.text import CUT

_MCP_TOOL = re.compile(r"(.{1,200}?)(?: Tool:)? \(MCP\)")
_SHOWN_CALL = re.compile(r'([A-Z][\w ]{0,40})\(("?)(.*)\2\)', re.DOTALL)
# What Claude Code draws in place of a value that is too long or too strange.
_WITHHELD = "cannot be shown in full"
_TIP = re.compile(r"^Tip: .*?(?:\bbelow\b|$) ?")
_NO_DESCRIPTION = "Run shell command"
_LEFT_OUT = re.compile(r"… \[?\+\d+ (?:char|line)")
# The most columns that a version leaves free beside a file's lines.
_FILE_MARGIN = 3
_COMMAND_TITLES = {"Bash command": "Bash", "PowerShell command": "PowerShell", "Monitor": "Monitor"}
_FILE_TITLES = {
    "Create file": "Write",
    "Overwrite file": "Write",
    "Write file": "Write",
    "Edit file": "Edit",
    "Edit notebook": "NotebookEdit",
}


def read_call(
    title: str, heading: list[str], boxed: list[str], note: str, columns: int
) -> tuple[Call, bool]:
    """The call, and whether a notice is drawn in place of its argument.

    `heading` stands below the title, `boxed` between the dashed rules, and `note` below those.
    """
    kind = re.split(r" ·| \(", title)[0]
    if kind in _FILE_TITLES:
        call = _file_call(kind, heading, boxed, note, columns)
    else:
        call = _call_of(kind, heading, boxed, columns)
    if _WITHHELD not in as_prose([*heading, *boxed]):
        return call, False
    # A command may hold those words too, so only a bare notice counts as nothing shown.
    is_withheld = call.raw_text.startswith("(") and call.raw_text.endswith(")")
    return replace(call, raw_text="" if is_withheld else call.raw_text, whole=False), is_withheld


def _file_call(title: str, heading: list[str], rows: list[str], note: str, columns: int) -> Call:
    """A write or an edit. `note` stands below the change, and may say that not all of it is shown."""
    tool = _FILE_TITLES[title]
    # After the path comes what is done to a notebook's cell, or why no change is drawn.
    path_ends = len(heading) - (tool == "NotebookEdit") if rows else 1
    path, _ = unwrap(heading[:path_ends], columns)
    cell = heading[path_ends:] if rows else []
    is_diff = title == "Overwrite file" or tool == "Edit" or as_prose(cell).startswith("Replace")
    change = "\n".join([*cell, *_file_lines(rows, columns, is_diff=is_diff), *filter(None, [note])])
    has_lines = any(map(LINE_NUMBER.match, rows))  # not yet, while the file is being read
    is_cut = CUT in path or "show" in note or _LEFT_OUT.search(change)
    call = describe(tool, path, whole=bool(path) and has_lines and not is_cut)
    return replace(call, raw_change=change, has_signs=is_diff)


def _file_lines(rows: list[str], columns: int, *, is_diff: bool) -> list[str]:
    """Undoes the wrapping. A row that continues a line has no number, and in a diff repeats its sign."""
    first = LINE_NUMBER.match(rows[0]) if rows else None
    if first is None:
        return rows
    numbers = first.end()
    gutter = numbers + 1 + is_diff
    starts = [index for index, row in enumerate(rows) if row[:numbers].strip()]
    lines = []
    for start, end in pairwise([*starts, len(rows)]):
        parts = mend([row[gutter:] for row in rows[start:end]], columns - gutter - _FILE_MARGIN)
        rest = "".join(f" {part.removeprefix(' ')}" for part in parts[1:])
        lines.append(rows[start][:gutter] + parts[0] + rest)
    return lines


def _call_of(title: str, heading: list[str], boxed: list[str], columns: int) -> Call:
    text, is_certain = unwrap(boxed, columns)
    if tool := _COMMAND_TITLES.get(title):
        said = _TIP.sub("", as_prose(mend(heading, columns - 2)))
        said = "" if said == _NO_DESCRIPTION else said
        return describe(tool, text, whole=is_certain and bool(text), description=said)
    is_certain &= CUT not in text
    if title == "Fetch" and text.startswith("url:"):
        url, prompt, _ = as_prose(boxed).removeprefix("url:").partition(" prompt:")
        return describe("WebFetch", ink(url), whole=bool(prompt) and CUT not in url)
    if mcp := _MCP_TOOL.match(as_prose(heading)):
        # Each argument starts a line, however full the line before it is.
        starts = [i for i, line in enumerate(boxed) if not i or re.match(r"[\w-]+: ", line)]
        pairs = [unwrap(boxed[a:b], columns)[0] for a, b in pairwise([*starts, None])]
        return describe(mcp[1], "\n".join(pairs), whole=is_certain)
    if shown := _SHOWN_CALL.fullmatch(text):
        return describe(shown[1].replace(" ", ""), shown[3], whole=is_certain)
    return describe(None, text or as_prose([title, *heading]), whole=False)
