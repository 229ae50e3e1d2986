"""One request on the board, and which answers the board may offer for it."""

import contextlib

from tmux_lookout.errors import Refused
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.record import Entry, Group, State

TEXT = "enter"
"""Stands for what the user has written, where other answers have their key."""


def is_unread(entry: Entry) -> bool:
    """Whether marking it read takes it out of the queue."""
    agent = entry.agent
    return agent.group in (Group.DONE, Group.TROUBLE) and agent.state is not State.STALLED


class Reading:
    """What was fetched, whether all of it has been on the screen, and the boxes ticked so far."""

    def __init__(self, shown: Shown, now: float) -> None:
        self.shown = shown
        self.began = now
        self.is_read = False
        self.boxes = [o for o in shown.options if o.ticked is not None and not o.takes_text]
        self.ticks = {box.key for box in self.boxes if box.ticked}

    def choice_for(self, key: str, written: str = "") -> Choice:
        """What `y`, `n`, a digit or TEXT would answer. Raises Refused."""
        shown = self.shown
        option = next((option for option in shown.options if option.key == key), None)
        if not shown.id:
            raise Refused("it shows no dialog", "r replies")
        if key == "n" or (key == TEXT and shown.kind != "question"):
            choice = Choice("deny", text=written)
        elif self.boxes and (key in ("y", TEXT) or option in self.boxes):
            ticks = tuple(box.text for box in self.boxes if box.key in self.ticks)
            choice = Choice("tick", text=written, ticks=ticks)
        elif key == TEXT:
            choice = Choice("say", text=written)
        elif key == "y" and shown.kind != "question":
            choice = Choice("allow")
        elif option and not option.takes_text:
            choice = Choice("choose", option.text)
        else:
            raise Refused(f"it has no choice {key}", "press a key that is listed")
        if shown.options_for(choice) != (shown.deny,) and not self.is_read:
            raise Refused("not all of it has been shown", "Space scrolls, and Enter goes there")
        return choice

    def offers(self, key: str) -> bool:
        with contextlib.suppress(Refused):
            return bool(self.choice_for(key, "text" if key == TEXT else ""))
        return False
