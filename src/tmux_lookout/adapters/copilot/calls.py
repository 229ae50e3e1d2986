"""The tool calls and the requests for permission in a session's events."""

import json
from typing import NamedTuple

from msgspec.structs import replace

from tmux_lookout.adapters.copilot.fields import Fields, fields_of, list_of, text_in
from tmux_lookout.adapters.shared.diffs import patched_paths
from tmux_lookout.model.answers import ShownKind
from tmux_lookout.model.call import MAX_TEXT_CHARS, Call, make_call

QUESTION_TOOL, PLAN_TOOL = "ask_user", "exit_plan_mode"
_MAIN_ARGUMENTS = {
    "bash": "command",
    "local_shell": "command",
    "create": "path",
    "edit": "path",
    "view": "path",
    "glob": "pattern",
    "grep": "pattern",
    "web_fetch": "url",
    "task": "description",
    QUESTION_TOOL: "message",
    PLAN_TOOL: "summary",
}


class Request(NamedTuple):
    """Something that the agent asks of the user."""

    id: str
    kind: ShownKind
    call: Call
    call_id: str = ""
    names: tuple[str, ...] = ()
    """What its dialog is sure to name. If empty, a command's dialog quotes just that command."""
    diff: str = ""
    form: Fields | None = None
    """The schema of each field of a question."""
    may_be_automatic: bool = False
    """Copilot may settle it with no dialog."""


def tool_call(data: Fields) -> Call:
    tool, given = text_in(data, "toolName"), data.get("arguments")
    arguments = fields_of(given)
    text = text_in(arguments, _MAIN_ARGUMENTS.get(tool, ""), "question") or _as_text(given)
    if tool == "apply_patch":  # its lines may be those of a file of secrets
        patch = given if isinstance(given, str) else text_in(arguments, "input", "patch")
        text = ", ".join(patched_paths(patch))
    description = text_in(arguments, "description") if tool == "bash" else ""
    return make_call(tool or None, text, description=description, has_title=tool == PLAN_TOOL)


def asked_by_tool(data: Fields, call: Call, mode: str | None) -> Request | None:
    """These two tools ask with no row of their own. On autopilot, they answer themselves."""
    call_id, is_autopilot = text_in(data, "toolCallId"), mode == "autopilot"
    if call.tool == PLAN_TOOL:
        return Request(call_id, "plan", call, call_id, may_be_automatic=mode != "plan")
    if call.tool != QUESTION_TOOL:
        return None
    schema = fields_of(fields_of(data.get("arguments")).get("requestedSchema"))
    form = fields_of(schema.get("properties"))
    return Request(call_id, "question", call, call_id, form=form, may_be_automatic=is_autopilot)


def permission_request(data: Fields) -> Request:
    asked, prompt = fields_of(data.get("permissionRequest")), fields_of(data.get("promptRequest"))
    kind: ShownKind = "other"
    tool, diff, words = text_in(asked, "toolName") or None, "", ""
    text = text_in(asked, "fullCommandText", "fileName", "path", "url")
    names: tuple[str, ...] = (text,)
    match asked.get("kind"):
        case "shell":
            kind, tool, names, words = "command", "bash", (), text_in(asked, "intention")
        case "write":
            _, mark, hunks = text_in(asked, "diff").partition("\n@@")
            kind, diff = "edit", (mark + hunks).strip("\n")
        case "mcp":
            text, names = _as_text(asked.get("args")), (text_in(asked, "toolTitle", "toolName"),)
        case _ if not text:
            text, names = _as_text({k: v for k, v in asked.items() if k != "toolCallId"}), ("",)
    if prompt.get("kind") == "path":
        names = tuple(map(str, list_of(prompt.get("paths")))) or ("",)
        words += f" (outside the allowed paths: {', '.join(names)})"
    # The dialog then asks for more than the call, so it has to be read in the pane.
    asks_more = any(asked.get(key) for key in ("requestSandboxBypass", "sandboxPathGrant"))
    is_whole = not asks_more and len(diff) <= MAX_TEXT_CHARS and (kind != "edit" or bool(diff))
    words = f"{words} {text_in(asked, 'warning')}".strip()
    diff = diff if len(diff) <= MAX_TEXT_CHARS else diff[:MAX_TEXT_CHARS].rpartition("\n")[0]
    call = replace(make_call(tool, text, whole=is_whole, description=words), raw_change=diff)
    is_automatic = data.get("agentMode") == "autopilot" or data.get("permissionMode") == "assisted"
    ids = text_in(data, "requestId"), text_in(asked, "toolCallId")
    return Request(ids[0], kind, call, ids[1], names, diff, may_be_automatic=is_automatic)


def _as_text(arguments: object) -> str:
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False) if arguments else ""
    return arguments.encode(errors="replace").decode()
