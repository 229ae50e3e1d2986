"""A dialog as it was read from the screen, and its forms for the record and for `show`."""

from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from tmux_lookout.adapters.answering import Reading
from tmux_lookout.model.answers import Option, Shown, ShownKind
from tmux_lookout.model.call import Call
from tmux_lookout.model.record import Dialog
from tmux_lookout.system.invisible import reveal

ESCAPE = Option("Esc", "Esc", "Escape")


class Drawn(Struct, frozen=True, kw_only=True):
    """Give all text as it is drawn. It is masked and made safe here."""

    kind: ShownKind
    call: Call
    """Its `whole` decides whether it may be allowed from outside."""
    options: tuple[Option, ...] = ()
    deny: Option = ESCAPE
    identity: str | None = None
    """What tells it from the next dialog of the same wait, in a pane of any size.

    The call's text, if None.
    """
    diff: str = ""
    fits: bool = True
    """False if a larger pane might show more of it."""
    is_redrawn: bool = True
    """False while it is still drawn for another width than the pane has."""
    only_confirms: bool = False
    has_reason_field: bool = False
    obstacle: tuple[str, ...] = ()

    def id_in(self, wait: object) -> str:
        made_of = f"{wait}\n{self.call.ink if self.identity is None else self.identity}"
        return blake2b(made_of.encode(errors="replace"), digest_size=6).hexdigest()

    def as_dialog(self, wait: object) -> Dialog:
        return self.call.as_dialog(self.id_in(wait), tuple(each.text for each in self.options))

    def as_reading(self, wait: object) -> Reading:
        call = self.call
        shown = Shown(
            kind=self.kind,
            dialog_id=self.id_in(wait),
            tool=call.tool,
            text=reveal(call.raw_text),
            description=reveal(call.raw_description),
            change=reveal(call.raw_change),
            diff=reveal(self.diff),
            whole=call.whole,
            options=tuple(map(self._safe, self.options)),
            deny=self._safe(self.deny),
            has_reason_field=self.has_reason_field,
            obstacle=self.obstacle,
        )
        return Reading(shown, self.fits, self.is_redrawn, self.only_confirms)

    def _safe(self, option: Option) -> Option:
        label, description = self.call.mask_aside(option.text), reveal(option.description)
        return replace(option, label=label, text=reveal(option.text), description=description)
