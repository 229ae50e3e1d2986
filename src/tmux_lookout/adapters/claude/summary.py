"""Which argument of each of Claude Code's tools says what a call does."""

import json
from typing import Any

from tmux_lookout.model.call import Call, make_call

QUESTION_TOOL = "AskUserQuestion"
PLAN_TOOL = "ExitPlanMode"
SUBAGENT_TOOLS = ("Agent", "Task")
COMMAND_TOOLS = ("Bash", "PowerShell", "Monitor")
WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")

_MAIN_ARGUMENT = {
    **dict.fromkeys(COMMAND_TOOLS, "command"),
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


def describe(tool: str | None, text: str, *, whole: bool = True, description: str = "") -> Call:
    return make_call(tool, text, whole=whole, description=description, has_title=tool == PLAN_TOOL)


def describe_input(tool: str, arguments: Any) -> Call:
    """A call as the transcript gives it."""
    text = _text_of(tool, arguments) if isinstance(arguments, dict) else None
    if not isinstance(text, str):
        return describe(tool, "", whole=False)
    said = arguments.get("description") if _MAIN_ARGUMENT.get(tool) == "command" else None
    # The dialog draws only the first of the places that `replace_all` changes.
    is_whole = not (tool == "Edit" and arguments.get("replace_all"))
    return describe(tool, text, whole=is_whole, description=said if isinstance(said, str) else "")


def is_mcp(tool: object) -> bool:
    return isinstance(tool, str) and tool.startswith("mcp__")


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
