"""The keys that lead up to an answer with text or ticks. Each is seen to work before the next."""

import re

from tmux_lookout.adapters.answering import Keyboard
from tmux_lookout.adapters.claude.dialog import Choices, read_screen
from tmux_lookout.errors import Refused
from tmux_lookout.model.answers import Choice, Option, Shown
from tmux_lookout.model.call import legible

_ON_SUBMIT = re.compile(r"(?m)^ *❯ +(?:Next|Submit) *$")
_AMENDING = re.compile(r"(?m)^ *❯ \d\. No, ")
_EMPTY_FIELD = ("Type something", "Tell Claude what to change")


def prepare(keyboard: Keyboard, shown: Shown, choice: Choice) -> str:
    """See `Answering.prepare`."""
    picked = shown.options_for(choice)
    if not choice.needs_several_keys:
        key = picked[0].key
        return key if key == "Escape" else _choose(keyboard, key)
    field = next((option for option in shown.options if option.takes_text), picked[0])
    if choice.text and field.takes_text and not field.text.startswith(_EMPTY_FIELD):
        raise Refused("there is text in its dialog's field")
    if _is_spoken(keyboard):
        return _choose(keyboard, ",".join(option.key for option in picked))
    for box in shown.options:
        # The field's own box is ticked by typing in it.
        if box.ticked is not None and box.ticked != (box in picked and not box.takes_text):
            _toggle(keyboard, box)
    _move_to(keyboard, field)
    if not field.takes_text:
        keyboard.press("Tab")
        keyboard.until(lambda screen, _: _AMENDING.search(screen))
    if choice.text:
        # After a backslash, Enter would start a new line.
        keyboard.paste([choice.text + " " * choice.text.endswith("\\")])
        typed = re.compile(rf"❯{field.key}\.(?:No,|\[.\])?{re.escape(legible(choice.text))}")
        keyboard.until(lambda screen, _: typed.search(legible(screen, also="❯✔")))
    if field.ticked is not None:
        keyboard.press("Down")
        keyboard.until(lambda screen, _: _ON_SUBMIT.search(screen))
    return "Enter"


def _choose(keyboard: Keyboard, numbers: str) -> str:
    if not _is_spoken(keyboard):
        return numbers
    for key in numbers:
        keyboard.press(key)
    keyboard.until(lambda *pane: (drawn := read_screen(*pane)) and drawn.typed_number == numbers)
    return "Enter"


def _is_spoken(keyboard: Keyboard) -> bool:
    return keyboard.until(read_screen).typed_number is not None


def _toggle(keyboard: Keyboard, box: Option) -> None:
    keyboard.press(box.key)
    place = slice(int(box.key) - 1, int(box.key))
    keyboard.until(lambda *pane: _choices(*pane).ticks[place] == (not box.ticked,))


def _move_to(keyboard: Keyboard, option: Option) -> None:
    """With arrows, since a digit would answer if the dialog had just been replaced."""
    place, cursor = int(option.key) - 1, keyboard.until(read_screen).choices.cursor or 0
    step = 1 if cursor < place else -1
    for wanted in range(cursor + step, place + step, step):
        keyboard.press("Down" if step == 1 else "Up")
        _await_cursor(keyboard, wanted)


def _await_cursor(keyboard: Keyboard, place: int) -> None:
    keyboard.until(lambda *pane: _choices(*pane).cursor == place)


def _choices(screen: str, columns: int) -> Choices:
    drawn = read_screen(screen, columns)
    return drawn.choices if drawn else Choices()
