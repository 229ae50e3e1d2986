"""The answers that an open dialog takes, the same for every program."""

from hashlib import blake2b
from typing import Literal, NamedTuple

from msgspec import Struct

from tmux_lookout.errors import Refused


class Choice(NamedTuple):
    """The answer that is asked for: `Choice("allow")`, `Choice("deny")` or `Choice("choose", label)`."""

    action: Literal["allow", "deny", "choose"]
    label: str = ""


class Option(Struct, frozen=True):
    """One answer that a dialog offers, and the tmux key that gives it."""

    label: str
    """Masked, as in the record."""
    text: str
    """The label as the pane shows it."""
    key: str
    allows: Literal["once", "lasting"] | None = None
    """For how long it gives the agent a permission, if it gives one."""
    refusal: str | None = None
    """Why it cannot be given from outside the pane."""


class OpenDialog(Struct, frozen=True, kw_only=True):
    """A dialog as an adapter has just read it from the pane. It is unmasked, so it is never stored."""

    dialog_id: str
    """The id that it has in the record."""
    text: str
    change: str = ""
    """What it would write to the file that `text` names."""
    whole: bool
    """Whether `text` and `change` are certainly all that it asks."""
    options: tuple[Option, ...]
    deny: Option
    obstacle: tuple[str, ...] = ()
    """If it takes no answer at all just now, the arguments of the `Refused` that says so."""

    @property
    def shown_id(self) -> str:
        """An id for one who has seen this very text. It is the record's id, a dash and a digest."""
        shown = repr((self.text, self.change, [option.text for option in self.options]))
        return f"{self.dialog_id}-{blake2b(shown.encode(), digest_size=8).hexdigest()}"

    def option_for(self, choice: Choice, *, is_complete: bool) -> Option:
        """Finds it by its text, since its place differs between dialogs. Raises Refused.

        `is_complete` says whether the one who answers has had all of the dialog's text.
        """
        if self.obstacle:
            raise Refused(*self.obstacle)
        offered = ", ".join(f'"{option.label}"' for option in self.options)
        if choice.action == "deny":
            found = [self.deny]
        elif choice.action == "allow":
            if not (found := [option for option in self.options if option.allows == "once"]):
                raise Refused(
                    "no choice allows this just once", f"use --choose with one of {offered}"
                )
        else:
            found = [option for option in self.options if option.label == choice.label]
            found = found or [o for o in self.options if _plain(o.label) == _plain(choice.label)]
            if not found:
                raise Refused("its dialog has no such choice", f"use one of {offered}")
        if len(found) > 1:
            raise Refused(f'no key picks "{found[0].label}" alone')
        if found[0].refusal:
            raise Refused(found[0].refusal)
        if found[0].allows and not is_complete:
            if self.whole:
                raise Refused(
                    "part of what it asks is masked or cut", "answer on the board or in its pane"
                )
            raise Refused("the whole of what it asks cannot be read for certain")
        return found[0]


class Answer(NamedTuple):
    """A choice, the option that it picks, and the `shown_id` of the dialog that it is meant for."""

    shown_id: str
    choice: Choice
    option: Option


def _plain(label: str) -> str:
    return " ".join(label.replace("’", "'").casefold().split())
