"""A tool call in words: its whole text and one line, both masked."""

import json
from typing import Any

from msgspec import Struct

from tmux_lookout.claude.secrets import mask
from tmux_lookout.text import CUT, cut, printable

QUESTION_TOOL = "AskUserQuestion"
PLAN_TOOL = "ExitPlanMode"
SUBAGENT_TOOLS = ("Agent", "Task")
LINE_BREAK = " ⏎ "
SUMMARY_COLUMNS = 200
MAX_TEXT_CHARS = 32_000

_MAIN_ARGUMENT = {
    "Bash": "command",
    "PowerShell": "command",
    "Monitor": "command",
    "Read": "file_path",
    "Write": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
    "Glob": "pattern",
    "Grep": "pattern",
    "WebFetch": "url",
    "WebSearch": "query",
    "Skill": "skill",
    PLAN_TOOL: "plan",
    **dict.fromkeys(SUBAGENT_TOOLS, "description"),
}


class Call(Struct, frozen=True):
    tool: str | None
    text: str = ""
    summary: str | None = None
    whole: bool = False
    """Whether `text` is certainly all that there is."""
    ink: str = ""
    """The unmasked text without its white space, which wrapping cannot change. Never shown."""


def describe(tool: str | None, text: str, *, whole: bool = True) -> Call:
    if len(text) > MAX_TEXT_CHARS:
        half = MAX_TEXT_CHARS // 2
        # The end starts at a word, or it might start in a secret that has lost its name.
        text, whole = f"{text[:half]}{CUT} {text[-half:].partition(' ')[2]}", False
    lines = ["\t".join(map(printable, line.split("\t"))) for line in mask(text).splitlines()]
    filled = [line.strip() for line in lines if line.strip()]
    line = filled[0].lstrip("# ") if tool == PLAN_TOOL and filled else LINE_BREAK.join(filled)
    summary = cut(line, SUMMARY_COLUMNS, keep_end=True) or None
    return Call(tool and cut(tool, SUMMARY_COLUMNS), "\n".join(lines), summary, whole, ink(text))


def describe_input(tool: str, arguments: Any) -> Call:
    """A call as the transcript gives it."""
    text = _text_of(tool, arguments) if isinstance(arguments, dict) else None
    return describe(tool, text) if isinstance(text, str) else describe(tool, "", whole=False)


def is_mcp(tool: object) -> bool:
    return isinstance(tool, str) and tool.startswith("mcp__")


def ink(text: str) -> str:
    return "".join(text.split())


def _text_of(tool: str, arguments: dict[str, Any]) -> Any:
    if tool in _MAIN_ARGUMENT:
        return arguments.get(_MAIN_ARGUMENT[tool])
    if tool == QUESTION_TOOL:
        match arguments.get("questions"):
            case [{"question": first}, *_]:
                return first
        return None
    # As the dialog draws an MCP tool's arguments.
    pairs = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return "\n".join(pairs)
