"""Draws the keys that apply to the selected agent."""

from tmux_lookout.board.lines import BOLD, GREY, Line, span
from tmux_lookout.model.record import QUEUED_GROUPS, Entry, State

_ALL_KEYS_FROM = 50
_WHILE_FILTERING = [("enter", "keep filter"), ("esc", "clear"), ("↑↓", "move")]


def draw(
    entry: Entry | None, columns: int, *, is_filtering: bool, shows_dialog: bool
) -> list[Line]:
    """Always as many lines as the fullest set takes, so that the list keeps its height."""
    agent = entry.agent if entry else None
    dialog = agent.dialog if agent else None
    is_question = agent and agent.state is State.AWAITING_USER_QUESTION
    choices = min(len(dialog.choices), 9) if dialog else 0
    offered = (
        ("enter", "go", entry),
        ("y", "allow", dialog and dialog.complete and shows_dialog and not is_question),
        ("n", "deny", dialog),
        (f"1-{choices}", "choose", choices and shows_dialog),
        (
            "s",
            "wake  " if entry and entry.snoozed else "snooze",
            agent and agent.group in QUEUED_GROUPS,
        ),
        ("↑↓", "move", entry),
        *([("tab", "next", entry)] if columns >= _ALL_KEYS_FROM else []),
        ("/", "filter", True),
        ("q", "quit", True),
    )
    fullest = [(key, word) for key, word, _ in offered]
    keys = [(key, word) for key, word, applies in offered if applies]
    lines = _flow(_WHILE_FILTERING if is_filtering else keys, columns)
    return lines + [[]] * (len(_flow(fullest, columns)) - len(lines))


def _flow(keys: list[tuple[str, str]], columns: int) -> list[Line]:
    lines: list[Line] = []
    used = columns
    for key, word in keys:
        needs = len(f" {key} {word}")
        if used + needs > columns:
            lines.append([])
            used = 0
        lines[-1] += [span(f" {key}", BOLD), span(f" {word} ", GREY)]
        used += needs + 1
    return lines
