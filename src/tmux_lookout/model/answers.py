"""What an agent asks or last said, and the answers that it takes. The same for every program."""

import contextlib
from typing import Literal, NamedTuple

from msgspec import Struct

from tmux_lookout.errors import Refused

Action = Literal["allow", "deny", "choose", "tick", "say"]
Accepted = Literal["allow", "deny", "deny_say", "choose", "tick", "say", "send"]
ShownKind = Literal["command", "edit", "plan", "question", "message", "other"]
_USE_SHOW = "read it with `lookout show`, and use that id"


class Choice(NamedTuple):
    """The answer that is asked for."""

    action: Action
    label: str = ""
    """For `choose`."""
    text: str = ""
    """With `deny`, what to do instead. With `say` or `tick`, a question's free answer."""
    ticks: tuple[str, ...] = ()
    """For `tick`, the labels of all the boxes that are to end up ticked."""

    @classmethod
    def of(
        cls, allow: bool, deny: bool, label: str | None, ticks: tuple[str, ...], text: str | None
    ) -> "Choice":
        """From the options of `answer`. Raises ValueError if they do not go together."""
        given: dict[Action, object] = {
            "allow": allow,
            "deny": deny,
            "choose": label is not None,
            "tick": ticks,
        }
        actions: list[Action] = [name for name, is_given in given.items() if is_given] or ["say"]
        if actions[1:] or (actions[0] == "say" and text is None):
            raise ValueError("give one of allow, deny, choose, tick and say")
        if text is not None and actions[0] in ("allow", "choose"):
            raise ValueError("say goes with deny or tick, or alone")
        if text is not None and not text.strip():
            raise ValueError("say needs some text")
        return cls(actions[0], label or "", text or "", ticks)

    @property
    def needs_several_keys(self) -> bool:
        return bool(self.text or self.ticks)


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
    """Why it cannot be chosen from outside the pane."""
    description: str = ""
    ticked: bool | None = None
    """None unless it is a checkbox."""
    takes_text: bool = False
    """It is the dialog's text field."""


class Shown(Struct, frozen=True, kw_only=True):
    """All that an agent asks or last said. It is unmasked, so it is never stored."""

    kind: ShownKind = "other"
    dialog_id: str = ""
    """Empty for a message."""
    tool: str | None = None
    text: str
    """The command, the path or the question; or, as Markdown, the plan or the message."""
    description: str = ""
    """The agent's own words for a command."""
    change: str = ""
    """What it would write to the file that `text` names, as the pane draws it."""
    diff: str = ""
    """The same as the hunks of a unified diff."""
    whole: bool = True
    """Whether this is certainly all of it."""
    options: tuple[Option, ...] = ()
    deny: Option | None = None
    has_reason_field: bool = False
    """Whether the dialog itself takes the reason for a denial. Otherwise that is the next prompt."""
    obstacle: tuple[str, ...] = ()
    """If it takes no answer or prompt just now, the arguments of the `Refused` that says so."""

    @property
    def id(self) -> str | None:
        """What `answer` takes from one who has seen this very text. None for a message."""
        from hashlib import blake2b  # too slow to import for `list`

        shown = repr((self.text, self.change, self.whole, [each.text for each in self.options]))
        digest = blake2b(shown.encode(), digest_size=8).hexdigest()
        return f"{self.dialog_id}-{digest}" if self.dialog_id else None

    @property
    def why_not(self) -> str | None:
        """The obstacle in one line."""
        return str(Refused(*self.obstacle)) if self.obstacle else None

    @property
    def accepts(self) -> tuple[Accepted, ...]:
        """The kinds of answer that it would take just now."""
        if not self.dialog_id:
            return () if self.obstacle else ("send",)
        tries: dict[Accepted, list[Choice]] = {
            "allow": [Choice("allow")],
            "deny": [Choice("deny")],
            "deny_say": [Choice("deny", text="text")],
            "choose": [Choice("choose", option.text) for option in self.options],
            "tick": [Choice("tick", ticks=(option.text,)) for option in self.options],
            "say": [Choice("say", text="text")],
        }
        return tuple(name for name, choices in tries.items() if any(map(self.takes, choices)))

    def takes(self, choice: Choice) -> bool:
        with contextlib.suppress(Refused):
            return bool(self.options_for(choice))
        return False

    def options_for(self, choice: Choice, *, is_complete: bool = True) -> tuple[Option, ...]:
        """What that choice picks: one option, or each box to tick. Raises Refused.

        `is_complete` says whether the one who answers has had all of this text.
        """
        if not self.deny:
            raise Refused("it shows no dialog", "give it a prompt with `lookout send`")
        if self.obstacle:
            raise Refused(*self.obstacle)
        match choice.action:
            case "deny":
                return (self.deny,)
            case "say" | "tick":
                return self._boxes_and_field(choice)
        option = self._allowing() if choice.action == "allow" else self._labelled(choice.label)
        if option.refusal:
            raise Refused(option.refusal)
        if option.allows and not self.whole:
            cure = "answer in its pane" if is_complete else _USE_SHOW
            raise Refused("the whole of what it asks cannot be read for certain", cure)
        if option.allows and not is_complete:
            raise Refused(
                "part of what it asks is masked or cut",
                _USE_SHOW,
            )
        return (option,)

    def _boxes_and_field(self, choice: Choice) -> tuple[Option, ...]:
        found = list(dict.fromkeys(map(self._labelled, choice.ticks)))
        if other := next((o for o in found if o.ticked is None or o.takes_text), None):
            raise Refused(f'"{other.label}" is no checkbox', "use --choose or --say")
        if choice.text:
            fields = [o for o in self.options if o.takes_text and self.kind == "question"]
            if not fields:
                raise Refused("its dialog takes no free answer", "--say needs --deny there")
            found += fields
        if not found:
            raise Refused("the answer is empty", "tick a box, or give some text")
        return tuple(found)

    def _allowing(self) -> Option:
        if found := [option for option in self.options if option.allows == "once"]:
            return _only(found)
        raise Refused("no choice allows this just once", f"use --choose with one of {self._offer}")

    def _labelled(self, label: str) -> Option:
        """Finds it by its text, since its place differs between dialogs."""
        for form in (str, _plain):
            if found := [o for o in self.options if form(label) in (form(o.label), form(o.text))]:
                return _only(found)
        raise Refused("its dialog has no such choice", f"use one of {self._offer}")

    @property
    def _offer(self) -> str:
        return ", ".join(f'"{option.label}"' for option in self.options)


def _only(found: list[Option]) -> Option:
    if len(found) > 1:
        raise Refused(f'no key picks "{found[0].label}" alone')
    return found[0]


def _plain(label: str) -> str:
    return " ".join(label.replace("’", "'").casefold().split())
