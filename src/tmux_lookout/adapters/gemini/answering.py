"""The keys that answer Gemini CLI's dialogs, and how to put text in its input box as mere text."""

import re
import time

from tmux_lookout.adapters.answering import InputBox, Keyboard
from tmux_lookout.adapters.gemini import dialog
from tmux_lookout.adapters.gemini.dialog import Item
from tmux_lookout.adapters.gemini.screen import Layout
from tmux_lookout.adapters.shared import colours
from tmux_lookout.adapters.shared.answering import SessionAnswering
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.call import legible

# A long paste is folded, and so cannot be checked. One of three characters or more that is the path
# of a file attaches that file.
_PIECE = re.compile(r"""(?=\s{0,200}(?:[/~.'"\\]|\w:))[\s\S]{1,2}|[^\n]{0,200}[\s\S]""")
# Any word after an `@` attaches the first file whose name contains it.
_SPECIAL = re.compile(r"""\A\s*(?=/(?![/*]))|(?<!\\)(?=@[^\s,;!?()\[\]{}'`])""")
_MOST_ITEMS = 12
_UNEXPECTED = "stopped halfway, as its dialog has other choices than expected: look at its pane"


class GeminiAnswering(SessionAnswering):
    drops_keys_for = 0.2
    paste_lasts = 0.2
    rows_for_lines = 22

    def input_box(self, screen: str, columns: int) -> InputBox | None:
        return Layout(colours.plain(screen), columns).input

    def pastes_for(self, text: str, *, raw: bool) -> list[str]:
        # Enter would act on a last backslash, or on what a last word completes to.
        return _PIECE.findall((text if raw else _SPECIAL.sub(r"\g<0>\\", text)) + " ")

    def prepare(self, keyboard: Keyboard, shown: Shown, choice: Choice) -> str:
        picked = shown.options_for(choice)
        if not choice.needs_several_keys:
            return picked[0].key
        field = next((each for each in shown.options if each.takes_text), None)
        if any(each.ticked is not None for each in shown.options):
            _tick(keyboard, {each.key for each in picked})
        if choice.text and field:
            _move_to(keyboard, int(field.key))
            keyboard.paste(_PIECE.findall(choice.text))
            keyboard.until(lambda *screen: _holds(_current(*screen), legible(choice.text)))
        else:
            # "Done" is last. Going up avoids the text field, which can pull the cursor back.
            _move_to(keyboard, 1)
            _step(keyboard, "Up")
            keyboard.until(lambda *screen: _is_done(_items(*screen)))
        time.sleep(self.paste_lasts)
        return "Enter"


def _items(screen: str, columns: int) -> list[Item]:
    box = Layout(screen, columns).box
    return dialog.items_in(box) if box else []


def _current(screen: str, columns: int) -> Item | None:
    return next((item for item in _items(screen, columns) if item.has_cursor), None)


def _is_done(items: list[Item]) -> bool:
    """Whether "Done" is highlighted, with nothing in the text field above it."""
    match items:
        case [*_, field, done]:
            return done.has_cursor and done.number is None and not field.ticked
    return False


def _holds(field: Item | None, wanted: str) -> bool:
    """The field shows only its last rows."""
    seen = legible(field.label + field.below) if field else ""
    return bool(seen) and wanted.endswith(seen)


def _step(keyboard: Keyboard, key: str) -> Item:
    """Presses the key, and gives the highlighted choice once that has changed."""
    before = keyboard.until(_current)
    keyboard.press(key)
    return keyboard.until(lambda *screen: now if (now := _current(*screen)) != before else None)


def _move_to(keyboard: Keyboard, number: int) -> Item:
    item = keyboard.until(_current)
    for _ in range(_MOST_ITEMS):
        if item.number == number:
            return item
        item = _step(keyboard, "Down" if item.number and item.number < number else "Up")
    raise LookoutError(_UNEXPECTED)


def _tick(keyboard: Keyboard, keys: set[str]) -> None:
    """Visits every box, since the list scrolls."""
    item = _move_to(keyboard, 1)
    for _ in range(_MOST_ITEMS):
        if item.below == dialog.ALL or item.number is None:
            return
        if item.ticked != (str(item.number) in keys):
            _step(keyboard, "Space")
        item = _step(keyboard, "Down")
    raise LookoutError(_UNEXPECTED)


ANSWERING = GeminiAnswering
