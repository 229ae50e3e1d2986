"""The keys for Codex's dialogs, and how to put text in its input box so that it stays text."""

import re
from collections.abc import Callable
from functools import partial

from tmux_lookout.adapters.answering import InputBox, Keyboard
from tmux_lookout.adapters.codex import dialogs
from tmux_lookout.adapters.codex.screen import Layout, Menu
from tmux_lookout.adapters.shared import colours
from tmux_lookout.adapters.shared.answering import SessionAnswering
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.call import legible

# A paste of over 1,000 characters is drawn as a placeholder, and one that names an image becomes
# that image. One that starts within a quotation has all its lines quoted.
_PIECE = re.compile(r"[\s\S]{0,899}\n|[^\n]{1,900}")
_IMAGE = re.compile(r"(?<=\.)(?=(?:png|jpe?g|gif|webp|bmp)\b)", re.IGNORECASE)
_SCROLL_MARK = re.compile(r" {2,}[↑↓]$")


class CodexAnswering(SessionAnswering):
    """A digit gives an answer at once. Only a free answer needs the cursor and Enter."""

    def prepare(self, keyboard: Keyboard, shown: Shown, choice: Choice) -> str:
        option = shown.options_for(choice)[0]
        is_in_passing = shown.deny == dialogs.SKIP
        if is_in_passing:
            self._unfold(keyboard, shown)
        if choice.action != "say":
            return option.key
        while (key := _highlighted(_until(keyboard, bool))) != option.key:
            keyboard.press("Down")
            _until(keyboard, partial(_has_left, key))
        if not is_in_passing:
            keyboard.press("Tab")
            _until(keyboard, lambda menu: "clear notes" in "".join(menu.below))
        keyboard.paste(_pieces(choice.text))
        _until(keyboard, partial(_holds, option.key, choice.text))
        return "Enter"

    def input_box(self, screen: str, columns: int) -> InputBox | None:
        plain = colours.plain(screen)
        if (start := Layout(plain).input_at) is None:
            return None
        cells, rows = [*colours.cells(screen)], []
        at = first = sum(len(row) + 1 for row in plain.split("\n")[:start])
        for row in plain.split("\n")[start:]:
            # It has either a background of its own or a rule below it.
            if row[:1] == "─" or (row.strip() and cells[at].background != cells[first].background):
                break
            rows.append(_SCROLL_MARK.sub("", row[2:].rstrip()))
            at += len(row) + 1
        is_placeholder = bool(rows[0]) and cells[first + 2].is_dim
        return InputBox("" if is_placeholder else "\n".join(rows).rstrip(), plain[first] != "!")

    def pastes_for(self, text: str, *, raw: bool) -> list[str]:
        """A first space undoes `!` and `/`, and a last one closes a list of files. It drops both."""
        return _pieces(" " * (not raw and text.startswith(("!", "/"))) + f"{text} ")

    def _unfold(self, keyboard: Keyboard, shown: Shown) -> None:
        def is_open(screen: str, columns: int) -> bool:
            reading = self.read(screen, columns)
            return bool(reading and reading.shown == shown and Layout(screen).menu)

        if not keyboard.until(lambda screen, _: Layout(screen)).menu:
            keyboard.press("S-Left")
        keyboard.until(is_open)


def _until(keyboard: Keyboard, test: Callable[[Menu], bool]) -> Menu:
    return keyboard.until(lambda s, _: menu if (menu := Layout(s).menu) and test(menu) else None)


def _highlighted(menu: Menu) -> str:
    return next(each.key for each in menu.choices if each.is_highlighted)


def _has_left(key: str, menu: Menu) -> bool:
    return _highlighted(menu) != key


def _holds(key: str, text: str, menu: Menu) -> bool:
    """Whether the end of the text is in that choice, or in the notes below it."""
    drawn = legible("".join([*menu.choices[-1].rows, *menu.below]))
    return _highlighted(menu) == key and legible(text)[-40:] in drawn


def _pieces(text: str) -> list[str]:
    return [piece for part in _IMAGE.split(text) for piece in _PIECE.findall(part)]


ANSWERING = CodexAnswering
