"""The key that gives an answer to a dialog. Choices are found by their text, never their place."""

from dataclasses import dataclass
from typing import Literal

from tmux_lookout.adapters.claude.dialog import Screen
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import State

# The only choices that approve this once and leave the permissions as they are.
_ALLOW_ONCE = {
    State.AWAITING_PERMISSION: "Yes",
    State.AWAITING_PLAN_APPROVAL: "Yes, manually approve edits",
}
_REVIEW = ("Submit answers", "Cancel")
_CHAT = "Chat about this"
_HIGHEST_DIGIT = 9


@dataclass(frozen=True, slots=True)
class Choice:
    """`Choice("allow")`, `Choice("deny")` or `Choice("choose", label)`."""

    action: Literal["allow", "deny", "choose"]
    label: str = ""


class Refused(LookoutError):
    """No key was sent."""

    def __init__(self, reason: str, cure: str = "answer in its pane") -> None:
        super().__init__(f"{reason}: {cure}")


def key_for(screen: Screen, choice: Choice, *, is_complete: bool) -> tuple[str, str]:
    """The tmux key, and the label that it picks."""
    labels, cursor = screen.choices.labels, screen.choices.cursor
    if screen.is_blocked:
        raise Refused("there is text in its input box", "send or clear that first")
    if cursor is None:
        raise Refused("its dialog is a form")
    if _takes_text(screen, cursor):
        raise Refused("someone is writing an answer in its dialog")
    label = _label_for(screen, choice)
    if label is None:
        return "Escape", "Esc"
    index = labels.index(label)
    if labels.count(label) > 1 or index >= _HIGHEST_DIGIT:
        raise Refused(f'no key picks "{label}" alone')
    if screen.choices.are_checkboxes:
        raise Refused("its question takes several answers")
    if choice.action == "choose" and _takes_text(screen, index):
        raise Refused(f'"{label}" asks for text')
    if screen.state in _ALLOW_ONCE and label.startswith("Yes") and not is_complete:
        raise Refused("the whole of what it asks cannot be read for certain")
    return str(index + 1), label


def _label_for(screen: Screen, choice: Choice) -> str | None:
    """None stands for Esc, which turns down a dialog that has no plain "No"."""
    labels = screen.choices.labels
    if choice.action == "deny":
        return "No" if screen.state is State.AWAITING_PERMISSION and "No" in labels else None
    offered = ", ".join(f'"{label}"' for label in labels)
    if choice.action == "allow":
        if _ALLOW_ONCE.get(screen.state) not in labels:
            raise Refused("no choice allows this just once", f"use --choose with one of {offered}")
        return _ALLOW_ONCE[screen.state]
    if choice.label in labels:
        return choice.label
    alike = [label for label in labels if _plain(label) == _plain(choice.label)]
    if len(alike) != 1:
        raise Refused("its dialog has no such choice", f"use one of {offered}")
    return alike[0]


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


def _plain(label: str) -> str:
    return " ".join(label.replace("’", "'").casefold().split())
