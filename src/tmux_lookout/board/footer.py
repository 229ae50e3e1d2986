"""Draws the bottom lines: the keys that apply to the selected agent, or the answer that is proposed."""

from tmux_lookout.board.lines import BOLD, GREY, SELECTED, WARNING, Line, paragraph, rule, span
from tmux_lookout.board.reading import Reading
from tmux_lookout.model import wording
from tmux_lookout.model.answers import Answer
from tmux_lookout.model.record import QUEUED_GROUPS, Entry

LASTING = "Lasting freedom: the agent may then do such things without asking"
_ALL_KEYS_FROM = 50
_WHILE_FILTERING = [("enter", "keep filter"), ("esc", "clear"), ("↑↓", "move")]
_WHILE_PROPOSING = [("Enter", "sends it"), ("any other key", "withdraws it")]
_VERBS = {"allow": "Allow once", "deny": "Deny", "choose": "Choose"}


def keys(
    entry: Entry | None, reading: Reading | None, columns: int, is_filtering: bool
) -> list[Line]:
    """Always as many lines as the fullest set takes, so that the list keeps its height."""
    choices = [digit for digit in "123456789" if reading and reading.offers(digit)]
    is_in_queue = entry and entry.agent.group in QUEUED_GROUPS
    offered = (
        ("enter", "go", entry),
        ("y", "allow", reading and reading.offers("y")),
        ("n", "deny", reading and reading.offers("n")),
        (f"{choices[0]}-{choices[-1]}" if choices else "1-9", "choose", len(choices) > 1),
        ("s", "wake  " if entry and entry.snoozed else "snooze", is_in_queue),
        ("↑↓", "move", entry),
        *([("tab", "next", entry)] if columns >= _ALL_KEYS_FROM else []),
        ("/", "filter", True),
        ("q", "quit", True),
    )
    fullest = _flow([(key, word) for key, word, _ in offered], columns)
    applying = [(key, word) for key, word, applies in offered if applies]
    lines = _flow(_WHILE_FILTERING if is_filtering else applying, columns)
    return [rule("", columns), *lines, *[[]] * (len(fullest) - len(lines))]


def proposal(entry: Entry, answer: Answer, columns: int) -> list[Line]:
    lines = [rule(wording.describe(entry.agent, columns - 4), columns, BOLD)]
    asked = f'{_VERBS[answer.choice.action]}: "{answer.option.text}"?'
    lines += paragraph(asked, columns, BOLD + SELECTED)
    if answer.option.allows == "lasting":
        lines += paragraph(LASTING, columns, WARNING)
    return lines + _flow(_WHILE_PROPOSING, columns)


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
