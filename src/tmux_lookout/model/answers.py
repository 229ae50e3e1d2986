"""The answers that an open dialog takes, the same for every program."""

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
    key: str
    allows: Literal["once", "lasting"] | None = None
    """For how long it gives the agent a permission, if it gives one."""
    refusal: str | None = None
    """Why it cannot be given from outside the pane."""


class OpenDialog(Struct, frozen=True, kw_only=True):
    """A dialog as an adapter has just read it from the pane."""

    dialog_id: str
    options: tuple[Option, ...]
    deny: Option
    obstacle: tuple[str, ...] = ()
    """If it takes no answer at all just now, the arguments of the `Refused` that says so."""

    def option_for(self, choice: Choice) -> Option:
        """Finds it by its text, since its place differs between dialogs. Raises Refused."""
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
        return found[0]


def _plain(label: str) -> str:
    return " ".join(label.replace("’", "'").casefold().split())
