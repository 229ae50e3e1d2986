"""The tool calls in a rollout. Newer models make them from JavaScript, in a call named `exec`."""

import json
import re
from typing import Any, NamedTuple

from tmux_lookout.adapters.shared.diffs import patched_paths
from tmux_lookout.model.call import Call, make_call

COMMAND, PATCH, QUESTION = "exec_command", "apply_patch", "request_user_input"
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_TOOL = re.compile(r"\btools\.(\w+)\(")
_COMMAND = re.compile(rf"\bcmd\"?\s*:\s*({_STRING})\s*[,}}]")
_PATCH = re.compile(rf'(?<!\\)(?="\*\*\* Begin Patch){_STRING}')
# What is left of a script without its patch and white space, if it applies that and nothing else.
_ONLY_APPLIES = re.compile(
    r"(?:const(?P<name>\w+)=\0;)?(?:const\w+=|text\()?awaittools\.apply_patch\("
    r"(?(name)(?P=name)|\0)\)\)?;?(?:text\(\w+\);?)?"
)


class OpenCall(NamedTuple):
    """A call that has no output yet."""

    id: str
    at: float
    tool: str
    commands: tuple[str, ...] = ()
    patch: str = ""
    is_plain: bool = True
    """False if a script might apply something other than `patch`."""

    @property
    def paths(self) -> list[str]:
        return patched_paths(self.patch)

    def as_call(self) -> Call:
        return make_call(self.tool, "\n".join(self.commands or self.paths))


def from_row(payload: dict[str, Any], at: float) -> OpenCall:
    call = OpenCall(str(payload.get("call_id")), at, str(payload.get("name")))
    match call.tool, payload.get("input"), decoded(payload.get("arguments")):
        case "exec", str(script), _:
            return _from_script(call, script)
        case "apply_patch", str(patch), _:
            return call._replace(patch=patch)
        case _, _, {"cmd": str(command)} | {"command": str(command)}:
            return call._replace(commands=(command,))
    return call


def decoded(text: Any) -> Any:
    """None unless it is JSON."""
    try:
        return json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return None


def _from_script(call: OpenCall, script: str) -> OpenCall:
    tools = set(_TOOL.findall(script))
    call = call._replace(tool=tools.pop()) if len(tools) == 1 else call
    if call.tool == PATCH and (found := _PATCH.search(script)):
        rest = "".join(script.replace(found[0], "\0").split())
        is_plain = "\0" not in script and _ONLY_APPLIES.fullmatch(rest) is not None
        return call._replace(patch=decoded(found[0]) or "", is_plain=is_plain)
    return call._replace(commands=tuple(filter(None, map(decoded, _COMMAND.findall(script)))))
