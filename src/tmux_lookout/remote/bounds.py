"""Cuts what a host sends to size."""

import re

from msgspec.structs import replace

from tmux_lookout.model.record import Dialog, Entry
from tmux_lookout.system.text import CUT

_MAX_FIELD = 1024
_MAX_DIALOG = 16 * 1024
_MAX_CHOICES = 20
_YEAR_3000 = 32_503_680_000


def bounded(entry: Entry) -> Entry:
    """Cut to size. The sender does it so that a line fits, and the receiver because it may not."""
    agent = entry.agent
    texts = ("session_id", "name", "cwd", "reason", "tool", "tool_args_summary", "target")
    agent = replace(
        agent,
        **{name: _cut(text) for name in texts if (text := getattr(agent, name))},
        pane=agent.pane if re.fullmatch("%[0-9]{1,9}", agent.pane or "") else None,
        dialog=agent.dialog and _bounded_dialog(agent.dialog),
    )
    return replace(
        entry,
        agent=agent,
        began=entry.began if 0 < (entry.began or 0) < _YEAR_3000 else None,
        job_id=entry.job_id and _cut(entry.job_id),
        config_dir=entry.config_dir and _cut(entry.config_dir),
        version=entry.version and _cut(entry.version),
    )


def _bounded_dialog(dialog: Dialog) -> Dialog:
    text = _cut(dialog.text, _MAX_DIALOG)
    choices = tuple(map(_cut, dialog.choices[:_MAX_CHOICES]))
    return Dialog(_cut(dialog.id), text, dialog.complete and text == dialog.text, choices)


def _cut(text: str, most: int = _MAX_FIELD) -> str:
    return text if len(text) <= most else text[: most - 1] + CUT
