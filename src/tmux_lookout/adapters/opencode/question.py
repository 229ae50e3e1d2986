"""Reads the dialog of the question tool."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from tmux_lookout.adapters.opencode.screen import Page
from tmux_lookout.adapters.opencode.turn import OpenCall
from tmux_lookout.adapters.shared.drawn import Drawn
from tmux_lookout.model.answers import Option
from tmux_lookout.model.call import legible, make_call

FIELD = "Type your own answer"
_HINTS = re.compile(r"(?:⇆|↑↓) .*\benter\b.*")
_TABS = re.compile(r"( .* Confirm(?:\n.+)*)\n\n+")
_CHOICE = re.compile(r"(\d+)\. (?:\[([ ✓])\] )?(.*?)(?: ✓)?")
_SEVERAL = "(select all that apply)"
_HIGHEST_DIGIT = 9


def read(page: Page, open_calls: Sequence[OpenCall]) -> tuple[Drawn, OpenCall | None] | None:
    rows = page.dialog
    end = next((i for i in reversed(range(len(rows))) if _HINTS.match(rows[i])), None)
    body = "\n".join(rows[:end]).strip("\n")
    tabs = _TABS.match(body)
    body = body[tabs.end() :] if tabs else body
    asking = next((each for each in open_calls if each.part.tool == "question"), None)
    if tabs and end and body.startswith("Review\n") and "↑↓" not in rows[end]:
        submit = Option("Submit", "Submit", "Enter")
        is_single = len(re.split(r" {3,}", tabs[1].strip())) == 2
        call = make_call("question", body.replace("\n\n", "\n"))
        return Drawn(kind="question", call=call, options=(submit,), only_confirms=is_single), asking
    text, found, choices = body.rpartition("\n\n1. ")
    if not found or (end is None and not (asking or FIELD in choices)):
        return None
    text = " ".join(text.split()).removesuffix(_SEVERAL).strip()
    options = _options(f"1. {choices}".split("\n"))
    for each in open_calls:
        if known := _as_asked(each.part.state.input.get("questions"), text, options):
            (text, options), asking = known, each
            break
    is_typed_in = any(option.takes_text and option.description for option in options)
    drawn = Drawn(
        kind="question",
        call=make_call("question", text),
        options=tuple(options),
        identity=f"{asking and asking.part.call_id} {legible(text)}",
        fits=end is not None,
        obstacle=("an answer is being typed in it", "finish in its pane") if is_typed_in else (),
    )
    return drawn, asking


def _options(rows: list[str]) -> list[Option]:
    starts = [(i, found) for i, row in enumerate(rows) if (found := _CHOICE.fullmatch(row))]
    options = []
    for (start, found), (end, _) in pairwise([*starts, (len(rows), starts[0][1])]):
        number, tick, label = found.groups()
        refusal = None
        if int(number) > _HIGHEST_DIGIT:
            refusal, tick = f'no key picks "{label}" alone', None
        elif label == FIELD:
            refusal = f'"{label}" asks for text'
        elif tick:
            refusal = "its question takes several answers"
        below = " ".join(" ".join(rows[start + 1 : end]).split())
        ticked = tick == "✓" if tick else None
        takes_text = label == FIELD and int(number) <= _HIGHEST_DIGIT
        options.append(Option(label, label, number, None, refusal, below, ticked, takes_text))
    return options


def _as_asked(questions: Any, text: str, drawn: list[Option]) -> tuple[str, list[Option]] | None:
    """The call's own words, since the screen does not tell a wrapped label from its description."""
    for each in questions if isinstance(questions, list) else ():
        match each:
            case {"question": str(asked), "options": list(given)} if legible(asked) == legible(
                text
            ):
                options = [*drawn]
                for index, (option, choice) in enumerate(zip(drawn, given, strict=False)):
                    match choice:
                        case {"label": str(label), "description": str(said)} if legible(
                            label
                        ).startswith(legible(option.text)):
                            options[index] = replace(option, text=label, description=said)
                return asked, options
    return None
