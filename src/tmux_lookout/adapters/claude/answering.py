"""Which key gives which answer in Claude Code's dialogs."""

import functools
from pathlib import Path

import psutil

from tmux_lookout.adapters.claude import pending, pidfile
from tmux_lookout.adapters.claude.dialog import Screen, dialog_id, read_screen
from tmux_lookout.adapters.claude.transcript import Transcript
from tmux_lookout.model.answers import OpenDialog, Option
from tmux_lookout.model.call import Call
from tmux_lookout.model.record import Entry, State
from tmux_lookout.system.invisible import reveal
from tmux_lookout.system.processes import Condition, Process

# The only choices that approve this once and leave the permissions as they are.
_ALLOW_ONCE = {
    State.AWAITING_PERMISSION: "Yes",
    State.AWAITING_PLAN_APPROVAL: "Yes, manually approve edits",
}
_REVIEW = ("Submit answers", "Cancel")
_CHAT = "Chat about this"
_HIGHEST_DIGIT = 9


class ClaudeAnswering:
    """See `adapters.answering.Answering`."""

    drops_keys_for = 0.4

    def current_wait(self, entry: Entry) -> tuple[str, float | None] | None:
        try:
            process = Process(entry.agent.pid)
            file = pidfile.read(pidfile.path_of(entry.config_dir or "", process.pid))
        except (psutil.Error, FileNotFoundError, pidfile.Unreadable):
            return None
        is_running = process.condition(may_be_reused=False) is Condition.RUNNING
        return (
            (process.identity, file.status_at) if is_running and file.status == "waiting" else None
        )

    def read(self, entry: Entry, screen: str, columns: int) -> OpenDialog | None:
        drawn, wait = read_screen(screen, columns), self.current_wait(entry)
        if drawn is None or wait is None:
            return None
        agent = entry.agent
        activity = Transcript(
            Path(entry.config_dir or ""), agent.session_id or "", agent.cwd
        ).read()
        call = pending.from_screen(drawn, activity, None)
        options = tuple(_option(drawn, call, index) for index in range(len(drawn.choices.labels)))
        no = (o for o in options if o.label == "No" and drawn.state is State.AWAITING_PERMISSION)
        return OpenDialog(
            dialog_id=dialog_id(*wait, drawn),
            text=reveal(call.raw_text),
            change=reveal(call.raw_change),
            whole=call.whole,
            options=options,
            deny=next(no, Option("Esc", "Esc", "Escape")),
            obstacle=_obstacle(drawn),
        )


def _obstacle(screen: Screen) -> tuple[str, ...]:
    if screen.is_blocked:
        return "there is text in its input box", "send or clear that first"
    if screen.choices.cursor is None:
        return ("its dialog is a form",)
    if _takes_text(screen, screen.choices.cursor):
        return ("someone is writing an answer in its dialog",)
    return ()


def _option(screen: Screen, call: Call, index: int) -> Option:
    drawn = screen.choices.labels[index]
    label = call.mask_aside(drawn)
    option = functools.partial(Option, label, reveal(drawn), str(index + 1))
    if index >= _HIGHEST_DIGIT:
        return option(refusal=f'no key picks "{label}" alone')
    if screen.choices.are_checkboxes:
        return option(refusal="its question takes several answers")
    if _takes_text(screen, index):
        return option(refusal=f'"{label}" asks for text')
    # A wording that is new to lookout counts as lasting.
    if screen.state in _ALLOW_ONCE and label.partition(",")[0] != "No":
        return option("once" if label == _ALLOW_ONCE[screen.state] else "lasting")
    return option()


def _takes_text(screen: Screen, index: int) -> bool:
    """Whether that choice is a text field, where a digit is typed and picks nothing.

    What is typed replaces a field's label, so it is known by what it is not.
    """
    labels = screen.choices.labels
    if screen.state is State.AWAITING_USER_QUESTION:
        return labels != _REVIEW and index == len(labels) - (2 if labels[-1] == _CHAT else 1)
    if screen.state is State.AWAITING_PLAN_APPROVAL:
        return index == len(labels) - 1 or not labels[index].startswith("Yes")
    # Tab turns "Yes" or "No" into a field that starts with that word.
    word, comma, _ = labels[index].partition(",")
    return (
        screen.choices.cursor == index
        and bool(comma)
        and word in ("Yes", "No")
        and word not in labels
    )
