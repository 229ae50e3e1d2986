"""A simulated agent that follows a script."""

import time
from math import inf
from pathlib import Path

from tmux_lookout.adapters.claude.simulator import screen
from tmux_lookout.adapters.claude.simulator.files import SimulatedAgent
from tmux_lookout.adapters.claude.simulator.screen import BLANK, BOLD, GREY, Line
from tmux_lookout.adapters.claude.simulator.steps import (
    Checkout,
    Script,
    Start,
    Step,
    prompt,
    reply,
)

_ESCAPE, _ENTER = "\x1b", "\r"
_PASTE_MARKS = {"\x1b[200~": True, "\x1b[201~": False}
_MOVES = {"\x1b[A": -1, "\x1b[B": 1}
_AMENDING = "No, and tell Claude what to do differently"
_ANSWER_TO_ANYTHING = "Done. (A simulated agent says that to every prompt.)"
_REST_AFTER_REFUSAL = 40
_SECONDS_BETWEEN_PAST_STEPS = 10
_HISTORY_LINES = 100


class ScriptedAgent:
    """Writes each step's files, draws its screen and takes keys. At the end it starts over."""

    def __init__(self, agent: SimulatedAgent, script: Script) -> None:
        self._agent = agent
        self._steps = [step for step in script if isinstance(step, Step)]
        self._history: screen.Block = [
            Line(f"{agent.fields['name']}, a simulated agent", BOLD, "✻ ")
        ]
        self._index = self._cursor = 0
        self._call: str | None = None
        self._answer = self._status = self._typed = ""
        self._is_pasting = False
        self._aside: list[Step] = []
        """What it does about a prompt of the user's, before its script goes on."""
        self._step = self._steps[0]
        self._status_at, self._ends_at = 0.0, inf
        past, start = next((n, mark) for n, mark in enumerate(script) if isinstance(mark, Start))
        for n in range(past + 1):
            self._begin(n, start.minutes_ago * 60 + (past - n) * _SECONDS_BETWEEN_PAST_STEPS)

    def tick(self) -> None:
        if time.monotonic() >= self._ends_at and not self._typed:
            self._begin(self._index + 1)

    def press(self, key: str) -> None:
        if key in _PASTE_MARKS:
            self._is_pasting = _PASTE_MARKS[key]
        elif self._status == "idle" and key == _ENTER and not self._is_pasting:
            if typed := self._typed.strip():
                self._aside, self._typed = [prompt(typed), reply(_ANSWER_TO_ANYTHING)], ""
            self._begin(self._index + 1)
        elif self._status == "idle":
            self._edit(key)
        elif key == _ESCAPE:
            self._interrupt()
        elif self._status == "waiting" and self._step.dialog:
            self._press_in_dialog(key, self._step.dialog.labels)

    def frame(self, columns: int, rows: int) -> str:
        if self._status == "waiting" and self._step.dialog:
            bottom = self._step.dialog.draw(self._cursor, self._typed)
        else:
            is_busy = self._status == "busy"
            busy_for = time.time() - self._status_at if is_busy else None
            bottom = screen.input_box(busy_for, self._typed)
        return screen.frame(self._history, bottom, columns, rows)

    def _press_in_dialog(self, key: str, labels: tuple[str, ...]) -> None:
        """The last choice is a text field. A permission's "No" becomes one with Tab."""
        is_on_last, is_no = self._cursor == len(labels) - 1, labels[-1] == "No"
        numbered = {str(number): label for number, label in enumerate(labels, 1)}
        label = labels[self._cursor] if key == _ENTER else numbered.get(key)
        if key in _MOVES:
            self._cursor = (self._cursor + _MOVES[key]) % len(labels)
        elif is_on_last and is_no and key == "\t":
            self._typed = _AMENDING
        elif is_on_last and (self._typed or not is_no) and (key != _ENTER or self._is_pasting):
            self._typed = "No, " if self._typed == _AMENDING else self._typed
            self._edit(key)
        elif label == labels[-1] and not (self._typed and self._step.waiting_for == "input needed"):
            self._interrupt()
        elif label:
            self._answer, self._typed = self._typed if label == labels[-1] else label, ""
            self._set("busy", self._step.lasts)

    def _edit(self, key: str) -> None:
        edits = {"\x7f": self._typed[:-1], "\x15": "", "\x03": ""}
        added = "\n" if key in (_ENTER, "\n") else key if key.isprintable() else ""
        self._typed = edits.get(key, self._typed + added)

    def _begin(self, index: int, ago: float = 0) -> None:
        self._end_call(self._step.output or self._answer, ago)
        self._index = self._index if self._aside else index % len(self._steps)
        self._step = self._aside.pop(0) if self._aside else self._steps[self._index]
        self._cursor, self._answer = 0, ""
        self._call = self._step.write(self._agent, ago)
        self._history = [*self._history[-_HISTORY_LINES:], BLANK, self._step.shown]
        self._set(self._step.status, inf if self._step.dialog else self._step.lasts, ago)

    def _end_call(self, output: str, ago: float = 0) -> None:
        if self._call:
            self._agent.result(self._call, output, ago=ago)
            self._history.append(Line(output, GREY, "  └ "))
        self._call = None

    def _interrupt(self) -> None:
        self._end_call(f"Interrupted · {self._typed}" if self._typed else "Interrupted")
        self._typed = ""
        self._agent.prompt("[Request interrupted by user]")
        self._index, self._aside = len(self._steps) - 1, []
        self._set("idle", _REST_AFTER_REFUSAL)

    def _set(self, status: str, lasts: float, ago: float = 0) -> None:
        self._ends_at = time.monotonic() + lasts
        if status != self._status:
            self._status, self._status_at = status, time.time() - ago
            self._agent.set(
                status, self._step.waiting_for if status == "waiting" else None, ago=ago
            )


def in_home(home: Path, pid: int, name: str, checkout: Checkout, script: Script) -> ScriptedAgent:
    """An agent with its files in their default place, started before its script's past steps."""
    yesterday = int((time.time() - 24 * 3600) * 1000)
    folder = _worktree(home, name, checkout)
    files = SimulatedAgent(home / ".claude", pid, name, str(folder), startedAt=yesterday)
    _, files.branch, files.context_tokens, files.mode, files.model = checkout
    return ScriptedAgent(files, script)


def _worktree(home: Path, name: str, checkout: Checkout) -> Path:
    """A folder with the few files by which git marks a repository, or a worktree of one."""
    folder, git = home / name, home / checkout.repo / ".git"
    own = git if name == checkout.repo else git / "worktrees" / name
    own.mkdir(parents=True, exist_ok=True)
    (own / "HEAD").write_text(f"ref: refs/heads/{checkout.branch}\n")
    if own != git:
        (own / "commondir").write_text("../..\n")
        folder.mkdir()
        (folder / ".git").write_text(f"gitdir: {own}\n")
    return folder
