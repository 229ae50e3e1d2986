"""Draws the bottom lines: the keys that would work now, or the answer that is proposed."""

from collections.abc import Mapping

from rich.text import Text

from tmux_lookout.board.card import Card
from tmux_lookout.board.lines import BOLD, GREY, SELECTED, WARNING, paragraph, span
from tmux_lookout.board.reading import TEXT, Reading, is_unread
from tmux_lookout.model import wording
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.record import QUEUED_GROUPS, Entry, State
from tmux_lookout.system import text

LASTING = "Lasting freedom: the agent may then do such things without asking"
WHILE_FILTERING = {"enter": "keep filter", "esc": "clear", "↑↓": "move"}
WHILE_WRITING = {"enter": "send", "ctrl-j": "new line", "esc": "keep for later"}
_WHILE_PROPOSING = {"Enter": "sends it", "any other key": "withdraws it"}
_VERBS = {
    "allow": "Allow once",
    "deny": "Deny",
    "choose": "Choose",
    "tick": "Tick",
    "say": "Answer",
}


def keys(card: Card, columns: int, *, is_grouped: bool) -> list[Text]:
    """First the selected agent's, then the list's. The height stays the same as the selection moves."""
    own = flow(_keys_for(card.entry, card.reading), columns) if card.entry else []
    own += [Text()] * ((1 if columns >= 70 else 2) - len(own))
    pane = card.has_request and ("request" if card.wants_pane else "pane")
    order = "by urgency" if is_grouped else "by repo"
    general = {"↑↓": "move", "tab": "next", "p": pane, "/": "filter", "b": order, "q": "quit"}
    return own + flow(general, columns)


def _keys_for(entry: Entry, reading: Reading | None) -> dict[str, object]:
    agent, words = entry.agent, dict[str, object]()
    if reading:
        digits = list(filter(reading.offers, "123456789"))
        if reading.boxes and reading.is_read and "tick" in reading.shown.accepts:
            digits = [box.key for box in reading.boxes]
        words["y"] = reading.offers("y") and ("submit" if reading.boxes else "allow")
        words["n"] = reading.offers("n") and "deny"
        if len(digits) > 1:
            words[f"{digits[0]}-{digits[-1]}"] = "tick" if reading.boxes else "choose"
        words["r"] = (reading.offers(TEXT) or "send" in reading.shown.accepts) and purpose(reading)
    if is_unread(entry) or (agent.state is State.IDLE_REPL and entry.prompted):
        words["m"] = "mark read" if is_unread(entry) else "mark unread"
    words["s"] = agent.group in QUEUED_GROUPS and ("wake" if entry.snoozed else "snooze")
    return words | {"enter": entry.reachable and "go"}


def purpose(reading: Reading | None) -> str:
    """What written text would do."""
    if not (reading and reading.shown.id):
        return "reply"
    return "own answer" if reading.shown.kind == "question" else "deny with reason"


def proposal(entry: Entry, shown: Shown, choice: Choice, columns: int) -> list[Text]:
    options = shown.options_for(choice)
    is_reason = choice.action == "deny" and choice.text
    picked = [option.text for option in options if not (option.takes_text or is_reason)]
    said = [text.cut(choice.text, 2 * columns, keep_end=True)] if choice.text else []
    quoted = ", ".join(f'"{each}"' for each in picked + said)
    verb = "Deny and say" if is_reason else _VERBS[choice.action]
    asked = f" {text.cut(wording.name(entry.agent), 24)} · {verb}: {quoted}? "
    lines = paragraph(asked, columns, BOLD + SELECTED)
    if any(option.allows == "lasting" for option in options):
        lines += paragraph(f" {LASTING} ", columns, WARNING)
    return lines + flow(_WHILE_PROPOSING, columns)


def flow(words: Mapping[str, object], columns: int) -> list[Text]:
    """Each key that has a word, on as many lines as it takes."""
    lines = [Text()]
    for key, word in words.items():
        hint = span(key, BOLD) + span(f" {word}  ", GREY) if word else Text()
        if word and lines[-1].cell_len + hint.cell_len - 2 > columns:
            lines.append(Text())
        lines[-1] += hint
    return lines
