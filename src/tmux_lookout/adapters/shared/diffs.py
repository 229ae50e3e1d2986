"""Turns a change that a dialog draws with line numbers into a unified diff."""

import re
from itertools import groupby

from tmux_lookout.model.call import Call

LINE_NUMBER = re.compile(r" *\d+")

_PATCHED_PATH = re.compile(r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+)")


def unified_diff(call: Call) -> str:
    """The change as hunks. What the dialog says beside its lines follows a backslash."""
    rows = call.raw_change.split("\n")
    first = next(filter(None, map(LINE_NUMBER.match, rows)), None)
    digits = first.end() if first else 0
    lines, ahead = [], 0
    for is_numbered, group in groupby(rows, lambda row: row[:digits].strip().isdecimal()):
        if not is_numbered:
            lines += [f"\\ {row.strip()}" for row in group if row.strip(" .…")]
            continue
        hunk = [*group]
        signed = [(not call.has_signs) * "+" + row[digits + 1 :] or " " for row in hunk]
        old, new = (sum(line[0] != other for line in signed) for other in "+-")
        # A removed line has its number in the old file, and any other in the new.
        start = int(hunk[0][:digits]) + ahead * (signed[0][0] == "-")
        lines += [f"@@ -{start - ahead - (not old)},{old} +{start - (not new)},{new} @@", *signed]
        ahead += new - old
    return "\n".join(lines)


def patched_paths(patch: str) -> list[str]:
    """The files that an `apply_patch` call names."""
    return list(dict.fromkeys(path.strip() for path in _PATCHED_PATH.findall(patch)))
