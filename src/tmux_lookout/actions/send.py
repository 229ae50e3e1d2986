"""Gives an agent at its prompt its next prompt, or refuses and types nothing."""

import re
import time

from tmux_lookout.actions import agent_pane
from tmux_lookout.actions.agent_pane import PATIENCE, AgentPane, polls
from tmux_lookout.adapters.answering import InputBox
from tmux_lookout.errors import LookoutError, Refused
from tmux_lookout.model.call import legible
from tmux_lookout.model.record import AT_PROMPT, Entry, Kind, State
from tmux_lookout.remote import calls
from tmux_lookout.system.invisible import reveal
from tmux_lookout.system.text import printable, width
from tmux_lookout.tmux.server import Server

MAX_CHARS, MAX_LINES = 100_000, 2000
TAKEN_WITHIN = 8.0
_BOX_MARGIN = 8
_NOT_AT_PROMPT = ("it is not at its prompt", "wait for that with `lookout wait`")
# Odd spaces, and the joiners within an emoji or a word, are ordinary in a prompt.
_ORDINARY = re.compile(
    "([\xa0\u2000-\u200a\u202f\u3000]|(?<=[^\x00-\x7f])[\u200c\u200d](?=[^\x00-\x7f]))"
)


def send(server: Server, entry: Entry, text: str, *, raw: bool = False) -> None:
    """Returns once the agent has taken the prompt. It blocks, so keep it off a UI's thread.

    With `raw`, the program acts on a leading `/` or `!` as if the user had typed it. Raises Refused
    if nothing was typed, and another LookoutError if something was and nothing came of it.
    """
    text = typable(text, MAX_CHARS, MAX_LINES)
    if entry.agent.host:
        calls.send(server, entry, text, raw=raw)
        return
    # Beside a subagent or a team, its own turn may be over. `check` decides that.
    if entry.agent.state not in (*AT_PROMPT, State.EXECUTING_TOOL):
        is_waiting = entry.agent.state.startswith("awaiting_")
        raise Refused(*("it shows a dialog", "answer that first") if is_waiting else _NOT_AT_PROMPT)
    with agent_pane.held(server, entry) as pane:
        type_prompt(pane, text, raw=raw)


def typable(text: str, most_chars: int, most_lines: int) -> str:
    """The text with nothing in it that a terminal would act on. Raises Refused."""
    text = re.sub(r"\r\n?", "\n", text).rstrip().lstrip("\n")
    parts = _ORDINARY.split(text)
    text = "".join(part if index % 2 else reveal(part) for index, part in enumerate(parts))
    if not text:
        raise Refused("the text is empty", "give some")
    if len(text) > most_chars or text.count("\n") >= most_lines:
        raise Refused(
            f"the text has over {most_chars:,} characters or {most_lines:,} lines",
            "put it in a file, and name that",
        )
    return text


def check(pane: AgentPane) -> None:
    """Raises Refused unless a prompt can be typed now."""
    entry, view = pane.entry, pane.view(colours=True)
    if obstacle := pane.obstacle(view):
        raise Refused(*obstacle)
    if entry.agent.kind is Kind.HEADLESS or not entry.owns_pane:
        raise Refused("it has no prompt of its own", "send to the agent that started it")
    # The pane of a background job can be switched to another.
    if entry.agent.kind is Kind.BACKGROUND and not pane.has_name_in_title():
        raise Refused("its pane may be showing another job", "look with `lookout jump`")
    if not pane.answering.is_at_prompt():
        raise Refused(*_NOT_AT_PROMPT)
    box = pane.answering.input_box("\n".join(view.lines), view.columns)
    if box is None:
        raise Refused("its pane does not show its input box", "look with `lookout jump`")
    if box.text.strip():
        raise Refused("there is text in its input box", "send or clear that first")
    if not box.is_for_prompts:
        raise Refused("its input box is set to run a shell command", "leave that mode first")


def type_prompt(pane: AgentPane, text: str, *, raw: bool = False) -> None:
    answering = pane.answering
    # The box is drawn a moment after the turn's end, or after a change of size.
    any(_box(pane) and answering.is_at_prompt() for _ in polls(1.0))
    check(pane)
    view = pane.view()
    is_one_row = "\n" not in text and width(printable(text)) < view.columns - _BOX_MARGIN
    if view.rows < answering.rows_for_lines and not is_one_row:
        pane.enlarge(agent_pane.SIZES[0])
        any((box := _box(pane)) and box.is_redrawn for _ in polls(PATIENCE))
        check(pane)
    pieces = answering.pastes_for(text, raw=raw)
    pane.paste(pieces)
    wanted = legible("".join(pieces))
    is_typed = any(_holds(_box(pane), wanted, raw=raw) for _ in polls(PATIENCE + len(pieces) / 50))
    time.sleep(answering.paste_lasts)
    if not is_typed or answering.current_wait():
        raise LookoutError("the text was typed, but not sent: look at its pane")
    sent_at, typed = time.time(), _box(pane)
    pane.press("Enter")
    for _ in polls(TAKEN_WITHIN):
        if has_gone_on := answering.has_gone_on(sent_at):
            return
        has_left_box = not ((box := _box(pane)) and box.text.strip())
        # On a busy machine the paste may last longer. Only a new line proves that Enter was spent.
        if answering.paste_lasts and _has_new_line(typed, box) and _holds(box, wanted, raw=raw):
            time.sleep(answering.paste_lasts)
            if (typed := _box(pane)) == box:
                pane.press("Enter")
        # A command of the program's own may leave no trace in the conversation.
        if raw and has_left_box:
            return
    is_working = not answering.is_at_prompt()
    if not (has_left_box and (is_working or has_gone_on is None)):
        raise LookoutError("the text was typed, but the agent has not taken it: look at its pane")


def _box(pane: AgentPane) -> InputBox | None:
    view = pane.view(colours=True)
    return pane.answering.input_box("\n".join(view.lines), view.columns)


def _has_new_line(before: InputBox | None, now: InputBox | None) -> bool:
    ends = [len(box.text) - len(box.text.rstrip("\n")) for box in (before, now) if box]
    return len(ends) > 1 and ends[1] > ends[0]


def _holds(box: InputBox | None, wanted: str, *, raw: bool) -> bool:
    """Whether the box shows the end of that text, and nothing else."""
    if box is None or not box.text.strip():
        return False
    if raw and legible(box.text).startswith(wanted):  # a command is followed by a hint
        return True
    return (box.is_for_prompts or raw) and wanted.endswith(legible(box.text))
