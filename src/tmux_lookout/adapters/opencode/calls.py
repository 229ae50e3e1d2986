"""Which argument of each of opencode's tools says what a call does, and what an edit would write."""

import difflib
import json
from typing import Any

from msgspec.structs import replace

from tmux_lookout.adapters.opencode.rows import Part
from tmux_lookout.adapters.shared.diffs import patched_paths
from tmux_lookout.model.call import MAX_TEXT_CHARS, Call, make_call

WRITING_TOOLS = ("write", "edit", "apply_patch")
_MAIN_ARGUMENT = {
    "bash": "command",
    "read": "filePath",
    "write": "filePath",
    "edit": "filePath",
    "webfetch": "url",
    "websearch": "query",
    "skill": "name",
    "task": "description",
}


def describe(part: Part) -> Call:
    arguments = part.state.input
    if not isinstance(text := _text(part.tool, arguments), str):
        return make_call(part.tool, "", whole=False)
    said = arguments.get("description", "") if part.tool == "bash" else ""
    if part.tool == "bash" and (folder := arguments.get("workdir")):
        said = f"In {folder}: {said}".removesuffix(": ")
    return make_call(part.tool, text, description=str(said))


def with_change(call: Call, part: Part) -> Call:
    """Adds the lines that a writing tool would add and remove, each after its sign."""
    match part.tool, part.state.input:
        case "write", {"content": str(content)}:
            lines = ["@@ all of the file @@", *(f"+{line}" for line in _lines(content))]
        case "edit", {"oldString": str(old), "newString": str(new), **rest}:
            lines = [f"@@ {'every' if rest.get('replaceAll') else 'one'} place in the file @@"]
            lines += _compared(_lines(old), _lines(new))
        case "apply_patch", {"patchText": str(patch)}:
            lines = _lines(patch)
        case _:
            return replace(call, whole=False)
    change = "\n".join(lines)
    longest = max(len(str(each)) for each in (change, *part.state.input.values()))
    is_whole = call.whole and longest <= MAX_TEXT_CHARS
    return replace(call, raw_change=change[:MAX_TEXT_CHARS], whole=is_whole)


def _lines(text: str) -> list[str]:
    return text[: MAX_TEXT_CHARS + 1].removesuffix("\n").split("\n") if text else []


def _compared(old: list[str], new: list[str]) -> list[str]:
    return [*difflib.unified_diff(old, new, n=len(old), lineterm="")][3:]


def _text(tool: str, arguments: dict[str, Any]) -> object:
    match tool, arguments:
        case "question", {"questions": [{"question": first}, *_]}:
            return first
        case "apply_patch", {"patchText": str(patch)}:
            return "\n".join(patched_paths(patch))
    if tool in _MAIN_ARGUMENT:
        return arguments.get(_MAIN_ARGUMENT[tool])
    pairs = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return "\n".join(pairs)
