"""Makes an entry fit to cross the link, whichever version of lookout it comes from."""

import contextlib
import re
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from tmux_lookout.model.record import Agent, Entry, Group, usual_group
from tmux_lookout.model.times import YEAR_3000
from tmux_lookout.system.text import CUT

_MAX_TEXT, _MAX_DIALOG_TEXT, _MAX_ITEMS = 1024, 16 * 1024, 20
S = TypeVar("S", bound=msgspec.Struct)


def bounded(given: Any) -> Entry:
    """Takes an entry or its JSON. Each field is cut to size, or left out if it makes no sense."""
    fields = _cut(msgspec.convert(msgspec.to_builtins(given), dict[str, Any]))
    record = msgspec.convert(fields.get("agent", {}), dict[str, Any])
    agent = _understood({"pid": 0} | record, Agent)
    dialog = agent.dialog
    agent = replace(
        agent,
        group=agent.group if record.get("group") in list(Group) else usual_group(agent.state),
        pane=agent.pane if re.fullmatch("%[0-9]{1,9}", agent.pane or "") else None,
        dialog=dialog
        and replace(dialog, complete=dialog.complete and len(dialog.text) < _MAX_DIALOG_TEXT),
    )
    entry = _understood(fields | {"agent": agent}, Entry)
    return entry if 0 < (entry.began or 0) < YEAR_3000 else replace(entry, began=None)


def _understood(fields: dict[str, Any], kind: type[S]) -> S:
    with contextlib.suppress(msgspec.ValidationError):
        return msgspec.convert(fields, kind)
    kept = {}
    for field in msgspec.structs.fields(kind):
        with contextlib.suppress(KeyError, msgspec.ValidationError):
            kept[field.name] = msgspec.convert(fields[field.name], field.type)
    return kind(**kept)


def _cut(value: Any, most: int = _MAX_TEXT) -> Any:
    if isinstance(value, str):
        return value if len(value) <= most else value[: most - 1] + CUT
    if isinstance(value, dict):
        return {k: _cut(v, _MAX_DIALOG_TEXT if k == "text" else most) for k, v in value.items()}
    return [_cut(item) for item in value[:_MAX_ITEMS]] if isinstance(value, list | tuple) else value
