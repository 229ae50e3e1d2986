"""The keys for Copilot's questions, and text for its prompt that stays text."""

import re
from collections.abc import Callable
from typing import cast

from tmux_lookout.adapters.answering import InputBox, Keyboard
from tmux_lookout.adapters.copilot import questions, screen
from tmux_lookout.adapters.copilot.questions import Field
from tmux_lookout.adapters.copilot.session import CopilotSession
from tmux_lookout.adapters.shared.answering import SessionAnswering
from tmux_lookout.errors import Refused
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.call import legible

# Copilot saves a longer paste to a file, and gives the model only the file's name.
_MOST_BYTES = 20_000
# A space would not do: Copilot runs " !rm" as a command.
_ZERO_WIDTH_SPACE = "\u200b"
_NO_MERE_TEXT = re.compile(
    r"""\s*[!/&$] | \s*(exit|exit[ ]print|quit|help|\?)\s*\Z  # a command
      | .*\.(png|jpe?g|gif|webp|bmp|tiff?|hei[cf]|avif|pdf)["']?\s*\Z  # a file to attach""",
    re.VERBOSE | re.IGNORECASE,
)
_PIECE_CHARS = 2000  # for tmux; Copilot joins pastes that follow at once
_FOLDED = re.compile(r"\[Paste #\d+ - (\d+) lines\]")


class CopilotAnswering(SessionAnswering):
    drops_keys_for = 0.2  # a margin: none was seen to be lost
    _pasted = ""

    def prepare(self, keyboard: Keyboard, shown: Shown, choice: Choice) -> str:
        if shown.kind != "question" or (choice.action == "deny" and not choice.text):
            return super().prepare(keyboard, shown, choice)
        request = cast(CopilotSession, self.session).question
        if (
            choice.action == "deny"
        ):  # the turn goes on after Esc, so there is no prompt for a reason
            if request and len(request.form or ()) > 1:
                raise Refused("a form cannot be declined with a reason", "answer it, or just deny")
            choice = Choice("say", text=choice.text)
        picked = [shown.options.index(option) for option in shown.options_for(choice)]

        def when(test: Callable[[Field, str], object]) -> Field:
            def drawn(text: str, columns: int) -> Field | None:
                form = screen.form(screen.layout(text, columns).lines)
                field = form and request and questions.current_field(form, request)
                return field if form and field and test(field, form.typed or "") else None

            return keyboard.until(drawn)

        def move_to(wanted: int) -> None:
            cursor = when(lambda *_: True).cursor
            for _ in range(abs(wanted - cursor)):
                keyboard.press("Down" if wanted > cursor else "Up")
            when(lambda field, _: field.cursor == wanted)

        def toggle(index: int) -> None:
            move_to(index)
            keyboard.press("Space")
            when(lambda field, _: field.ticks[index] == (index in picked))

        for index, option in enumerate(shown.options[:-1]):
            if option.ticked is not None and option.ticked != (index in picked):
                toggle(index)
        move_to(picked[-1])
        if choice.text:
            keyboard.paste(self._pieces(choice.text))
            when(lambda _, typed: typed and legible(choice.text).endswith(self._legible(typed)))
        return "Enter"

    def input_box(self, text: str, columns: int) -> InputBox | None:
        layout = screen.layout(text, columns)
        prompt = screen.prompt(layout.lines)
        if prompt is None or layout.is_sidebar_focused or "Cancelling" in prompt.footer:
            return None
        return InputBox(self._unfolded(prompt.text), not prompt.is_shell, layout.is_redrawn)

    def pastes_for(self, text: str, *, raw: bool) -> list[str]:
        guard = _ZERO_WIDTH_SPACE if not raw and _NO_MERE_TEXT.match(text) else ""
        # Enter would act on a last backslash, or on what a last word completes to.
        return self._pieces(f"{guard}{text} ")

    def _pieces(self, text: str) -> list[str]:
        if len(text.encode()) > _MOST_BYTES:
            raise Refused(
                f"Copilot takes no more than {_MOST_BYTES:,} bytes as text",
                "put it in a file, and name that",
            )
        self._pasted = text
        return [text[start : start + _PIECE_CHARS] for start in range(0, len(text), _PIECE_CHARS)]

    def _unfolded(self, typed: str) -> str:
        """Of a paste with over ten lines, the box shows only their number."""
        folded = _FOLDED.fullmatch(typed.strip())
        return self._pasted if folded and int(folded[1]) == self._pasted.count("\n") + 1 else typed

    def _legible(self, typed: str) -> str:
        return legible(self._unfolded(typed))


ANSWERING = CopilotAnswering
