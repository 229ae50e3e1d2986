"""The keys that answer opencode's dialogs, and how to put text in its input box."""

import re
from functools import partial

from tmux_lookout.adapters.answering import InputBox, Keyboard
from tmux_lookout.adapters.opencode import permission, question
from tmux_lookout.adapters.opencode.screen import highlighted, read_page
from tmux_lookout.adapters.shared.answering import SessionAnswering
from tmux_lookout.errors import Refused
from tmux_lookout.model.answers import Choice, Option, Shown
from tmux_lookout.model.call import legible

# A paste of over 150 characters or two lines is folded away, an empty one pastes the clipboard, one
# that names an image attaches it, and one that is a URL overtakes those before it.
_PIECE = re.compile(
    r"\s*\S(?:(?!(?<=\.)(?:avif|gif|jpe?g|pdf|png|svg|webp)|(?<=:)//)[^\n]){0,70}", re.IGNORECASE
)
_EXIT = ("exit", "quit", ":q")
_CONFIRMING = ("Confirm", "Cancel")


class OpencodeAnswering(SessionAnswering):
    def prepare(self, keyboard: Keyboard, shown: Shown, choice: Choice) -> str:
        options = shown.options_for(choice)
        if shown.kind == "question":
            is_one_key = choice.action in ("choose", "deny")
            return options[0].key if is_one_key else _fill_in(keyboard, shown, options, choice.text)
        if options[0].allows:
            _highlight(keyboard, permission.CHOICES, options[0].text)
            if options[0].allows == "lasting":
                _second_step(keyboard, "Enter")
                _highlight(keyboard, _CONFIRMING, _CONFIRMING[0])
            return "Enter"
        if not shown.has_reason_field:
            return "Escape"
        _second_step(keyboard, "Escape")
        if choice.text:
            _type_in_dialog(keyboard, choice.text)
        return "Enter"

    def input_box(self, screen: str, columns: int) -> InputBox | None:
        page = read_page(screen, columns)
        return InputBox(*page.box[:2]) if page.box and not page.has_menu else None

    def pastes_for(self, text: str, *, raw: bool) -> list[str]:
        if raw and text.startswith("!"):
            raise Refused("opencode runs no pasted shell command", "type it in its pane")
        if not raw:
            text = " " * text.startswith("/") + "\\" * (text.strip() in _EXIT) + text
        pieces = _PIECE.findall(text)
        # Enter would take what the last word completes to.
        if "@" in text.split()[-1]:
            pieces[-1] += " "
        return pieces


def _highlight(keyboard: Keyboard, labels: tuple[str, ...], wanted: str) -> None:
    """Only its colour shows which choice Enter would take."""

    def other_than(last: str | None, screen: str, columns: int) -> str | None:
        return found if (found := highlighted(screen, labels)) != last else None

    label = None
    while (label := keyboard.until(partial(other_than, label), colours=True)) != wanted:
        keyboard.press("Left" if labels.index(label) > labels.index(wanted) else "Right")


def _second_step(keyboard: Keyboard, key: str) -> None:
    keyboard.press(key)
    keyboard.until(lambda *screen: permission.is_second_step(read_page(*screen)))


def _fill_in(keyboard: Keyboard, shown: Shown, wanted: tuple[Option, ...], text: str) -> str:
    def becomes(key: str, **fields: object) -> None:
        def has_them(screen: str, columns: int) -> bool:
            found = question.read(read_page(screen, columns), ())
            options = [each for each in found[0].options if each.key == key] if found else []
            return any(all(getattr(o, n) == v for n, v in fields.items()) for o in options)

        keyboard.until(has_them)

    for box in shown.options:
        if box.ticked is not None and not box.takes_text and box.ticked != (box in wanted):
            keyboard.press(box.key)
            becomes(box.key, ticked=not box.ticked)
    if text:
        field = wanted[-1]
        keyboard.press(field.key)
        becomes(field.key, description=question.FIELD)  # the placeholder
        _type_in_dialog(keyboard, text)
        if field.ticked is None:
            return "Enter"
        keyboard.press("Enter")
        becomes(field.key, ticked=True)
    return "Tab"


def _type_in_dialog(keyboard: Keyboard, text: str) -> None:
    def holds_end(screen: str, columns: int) -> bool:
        drawn = legible("".join(read_page(screen, columns).dialog))
        return drawn.count(end) > before

    end = legible(text.rpartition("\n")[2])[-20:]
    page = keyboard.until(read_page)
    before = legible("".join(page.dialog)).replace(legible(question.FIELD), "").count(end)
    keyboard.paste([text])
    keyboard.until(holds_end if end else lambda *screen: read_page(*screen).dialog != page.dialog)


ANSWERING = OpencodeAnswering
