"""What Claude Code's dialogs offer, and whether it is ready for an answer or a prompt."""

from collections.abc import Callable
from pathlib import Path

import psutil

from tmux_lookout.adapters.answering import Reading
from tmux_lookout.adapters.base import View
from tmux_lookout.adapters.claude import details, fields, pending, pidfile, prompting
from tmux_lookout.adapters.claude.conversation import Turn
from tmux_lookout.adapters.claude.dialog import REVIEW, Screen, dialog_id, read_screen
from tmux_lookout.adapters.claude.summary import COMMAND_TOOLS, WRITING_TOOLS
from tmux_lookout.adapters.claude.transcript import Activity, Transcript
from tmux_lookout.adapters.claude.turn_end import STATUS_LAG
from tmux_lookout.adapters.shared.diffs import unified_diff
from tmux_lookout.model.answers import Option, Shown, ShownKind
from tmux_lookout.model.call import Call
from tmux_lookout.model.record import Entry, State
from tmux_lookout.system.invisible import reveal
from tmux_lookout.system.processes import Condition, Process

# The only choices that approve this once and leave the permissions as they are.
_ALLOW_ONCE = {
    State.AWAITING_PERMISSION: "Yes",
    State.AWAITING_PLAN_APPROVAL: "Yes, manually approve edits",
}
_CHAT = "Chat about this"
_HIGHEST_DIGIT = 9


class ClaudeAnswering:
    """See `adapters.answering.Answering`."""

    drops_keys_for = 0.4
    paste_lasts = 0.0
    rows_for_lines = 12
    prepare = staticmethod(fields.prepare)
    input_box = staticmethod(prompting.input_box)

    def __init__(self, entry: Entry, look: Callable[[], View]) -> None:
        self._entry = entry
        self.is_certain = entry.status_file is not None

    def last_message(self) -> str:
        return details.last_message(self._entry)

    def current_wait(self) -> tuple[str, float | None] | None:
        process, file = _status(self._entry)
        return (process, file.status_at) if file.status == "waiting" else None

    def is_at_prompt(self) -> bool:
        _, file = _status(self._entry)
        if file.status == "busy" and (activity := _activity(self._entry)):
            # The file stays busy beside a team or a subagent.
            main = activity.main
            # After a denial, the status is written just after the turn's end.
            began = file.prompted_at or (file.status_at or 0) - STATUS_LAG
            return main.turn is not Turn.OPEN and main.ended_at > began
        return file.status in pidfile.AT_PROMPT

    def has_gone_on(self, since: float) -> bool | None:
        activity = _activity(self._entry)
        return activity.main.progress_at >= since if activity else None

    def pastes_for(self, text: str, *, raw: bool) -> list[str]:
        return prompting.pastes_for(text, self._entry.agent.cwd, raw=raw)

    def read(self, screen: str, columns: int) -> Reading | None:
        drawn, wait = read_screen(screen, columns), self.current_wait()
        if drawn is None or (wait is None and self._entry.status_file):
            return None
        call = pending.from_screen(drawn, _activity(self._entry), None)
        kind = _kind(drawn, call)
        source = details.plan_source(self._entry, drawn.call.raw_text) if kind == "plan" else None
        # The transcript's plan need only share its title with the one that is drawn.
        text, is_whole = call.raw_text, call.whole
        if kind == "plan":
            text, is_whole = source or drawn.call.raw_text, drawn.call.whole
        elif kind == "edit":  # so that the id stays when the transcript gets the full path
            text = drawn.call.raw_text or text
        options = tuple(_option(drawn, call, index) for index in range(len(drawn.choices.labels)))
        no = [o for o in options if o.label == "No" and drawn.state is State.AWAITING_PERMISSION]
        shown = Shown(
            kind=kind,
            dialog_id=dialog_id(*wait or (self._entry.process or "", self._entry.began), drawn),
            tool=call.tool,
            text=reveal(text),
            description=reveal(call.raw_description),
            change=reveal(call.raw_change),
            diff=reveal(unified_diff(call)),
            whole=is_whole,
            options=options,
            deny=no[0] if no else Option("Esc", "Esc", "Escape"),
            has_reason_field=drawn.typed_number is None and (bool(no) or kind == "plan"),
            obstacle=_obstacle(drawn),
        )
        choices = drawn.choices
        is_form = not choices.labels
        fits = is_form or (is_whole and not choices.is_cut and not choices.is_cramped)
        return Reading(shown, fits, drawn.columns in (None, columns), drawn.only_confirms)


def _status(entry: Entry) -> tuple[str, pidfile.PidFile]:
    """The process's identity and its pid file, which is empty unless it is running."""
    try:
        process = Process(entry.agent.pid)
        file = pidfile.read(entry.status_file or "")
    except (psutil.Error, FileNotFoundError, pidfile.Unreadable):
        return "", pidfile.PidFile()
    is_running = process.condition(may_be_reused=False) is Condition.RUNNING
    return process.identity, file if is_running else pidfile.PidFile()


def _activity(entry: Entry) -> Activity | None:
    agent = entry.agent
    return Transcript(Path(entry.config_dir or ""), agent.session_id or "", agent.cwd).read()


def _kind(screen: Screen, call: Call) -> ShownKind:
    if screen.state is State.AWAITING_PLAN_APPROVAL:
        return "plan"
    if screen.state is State.AWAITING_USER_QUESTION:
        return "question"
    if call.tool in COMMAND_TOOLS:
        return "command"
    return "edit" if call.tool in WRITING_TOOLS else "other"


def _obstacle(screen: Screen) -> tuple[str, ...]:
    if screen.is_blocked:
        return "there is text in its input box", "send or clear that first"
    if screen.choices.cursor is None:
        return ("its dialog is a form",)
    if screen.typed_number or _takes_text(screen, screen.choices.cursor):
        return ("someone is writing an answer in its dialog",)
    return ()


def _option(screen: Screen, call: Call, index: int) -> Option:
    choices = screen.choices
    drawn, is_field = choices.labels[index], _takes_text(screen, index)
    label, description = call.mask_aside(drawn), "".join(choices.descriptions[index : index + 1])
    # In screen-reader mode, lookout does not type in a field.
    is_usable = not is_field or screen.typed_number is None
    refusal = None
    if index >= _HIGHEST_DIGIT:
        refusal = f'no key picks "{label}" alone'
    elif is_field:
        refusal = f'"{label}" asks for text'
    elif choices.ticks:
        refusal = "its question takes several answers"
    # A wording that is new to lookout counts as lasting.
    allows = screen.state in _ALLOW_ONCE and label.partition(",")[0] != "No" and not is_field
    is_once = label == _ALLOW_ONCE.get(screen.state)
    return Option(
        label,
        reveal(drawn),
        str(index + 1),
        allows=("once" if is_once else "lasting") if allows else None,
        refusal=refusal,
        description="" if is_field else reveal(description),
        ticked=choices.ticks[index] if choices.ticks and drawn != _CHAT and is_usable else None,
        takes_text=is_field and is_usable,
    )


def _takes_text(screen: Screen, index: int) -> bool:
    """Whether that choice is a text field, where a digit is typed and picks nothing.

    What is typed replaces a field's label, so it is known by what it is not.
    """
    labels = screen.choices.labels
    if screen.state is State.AWAITING_USER_QUESTION:
        is_last = index == len(labels) - (2 if labels[-1] == _CHAT else 1)
        return labels != REVIEW and is_last and not screen.choices.is_cut
    if screen.state is State.AWAITING_PLAN_APPROVAL:
        return 1 < index == len(labels) - 1 or not labels[index].startswith("Yes")
    # Tab turns "Yes" or "No" into a field that starts with that word.
    word, comma, _ = labels[index].partition(",")
    return (
        screen.choices.cursor == index
        and bool(comma)
        and word in ("Yes", "No")
        and word not in labels
    )
