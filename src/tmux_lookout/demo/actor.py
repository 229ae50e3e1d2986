"""Plays one part: writes the agent's files, keeps its screen, and takes its keys."""

import time
from math import inf

from tmux_lookout.adapters.claude.simulator import SimulatedAgent
from tmux_lookout.adapters.claude.summary import PLAN_TOOL, QUESTION_TOOL
from tmux_lookout.demo import drawing
from tmux_lookout.demo.drawing import BLANK, BOLD, GREY, RED, Block, Line
from tmux_lookout.demo.steps import (
    Command,
    Edit,
    Part,
    Plan,
    Prompt,
    Question,
    RateLimit,
    Reply,
    Step,
)

_ESCAPE, _ENTER = "\x1b", "\r"
_MOVES = {"\x1b[A": -1, "\x1b[B": 1}
_REST_AFTER_REFUSAL = 40
_SECONDS_BETWEEN_PAST_STEPS = 10
_HISTORY_LINES = 100


class Actor:
    def __init__(self, part: Part, agent: SimulatedAgent) -> None:
        self._steps = part.steps
        self._agent = agent
        self._history: Block = [
            Line(f"{part.name}, a simulated agent", BOLD, "✻ "),
            Line(f"~/{part.folder}", GREY, "  "),
        ]
        self._index = 0
        self._call: str | None = None
        self._answer = ""
        self._cursor = 0
        self._status = ""
        self._status_at = 0.0
        self._ends_at = inf
        for index in range(part.opens_at + 1):
            steps_ago = part.opens_at - index
            self._begin(index, part.minutes_in * 60 + steps_ago * _SECONDS_BETWEEN_PAST_STEPS)

    def tick(self) -> None:
        if time.monotonic() >= self._ends_at:
            self._begin(self._index + 1)

    def press(self, key: str) -> None:
        labels = drawing.choices(self._step)
        if self._status == "idle":
            if key == _ENTER:
                self._begin(self._index + 1)
        elif key == _ESCAPE:
            self._interrupt()
        elif self._status == "waiting":
            numbered = {str(number): label for number, label in enumerate(labels, 1)}
            label = labels[self._cursor] if key == _ENTER else numbered.get(key)
            self._cursor = (self._cursor + _MOVES.get(key, 0)) % len(labels)
            if label == labels[-1]:
                self._interrupt()
            elif label:
                self._answer = label
                self._set("busy", self._step.lasts)

    def frame(self, columns: int, rows: int) -> str:
        if self._status == "waiting":
            bottom = drawing.dialog(self._step, self._cursor)
        else:
            is_busy = self._status == "busy"
            bottom = drawing.input_box(time.time() - self._status_at if is_busy else None)
        return drawing.frame(self._history, bottom, columns, rows)

    @property
    def _step(self) -> Step:
        return self._steps[self._index]

    def _begin(self, index: int, ago: float = 0) -> None:
        step = self._step
        self._end_call(step.output if isinstance(step, Command) else self._answer, ago)
        self._index, self._cursor = index % len(self._steps), 0
        step, agent = self._step, self._agent
        match step:
            case Prompt():
                agent.prompt(step.text, ago=ago)
                said = Line(step.text, BOLD, "❯ ")
            case Command():
                self._call = agent.call("Bash", {"command": step.line}, ago=ago)
                said = Line(f"Bash({step.line})", lead="● ")
            case Edit():
                edit = {"file_path": step.path, "old_string": step.old, "new_string": step.new}
                self._call = agent.call("Edit", edit, ago=ago)
                said = Line(f"Update({step.path})", lead="● ")
            case Plan():
                self._call = agent.call(PLAN_TOOL, {"plan": "\n".join(step.lines)}, ago=ago)
                said = Line("I have a plan.", lead="● ")
            case Question():
                questions = [{"question": step.text, "header": step.topic}]
                self._call = agent.call(QUESTION_TOOL, {"questions": questions}, ago=ago)
                said = Line("One thing is for you to decide.", lead="● ")
            case Reply():
                agent.reply(step.text, ago=ago)
                said = Line(step.text, lead="● ")
            case RateLimit():
                agent.fail("rate_limit", 429, ago=ago)
                said = Line("API Error: 429, rate limit reached", RED, "● ")
        self._history = [*self._history[-_HISTORY_LINES:], BLANK, said]
        if drawing.choices(step):
            self._set("waiting", inf, ago)
        else:
            self._set("idle" if isinstance(step, Reply | RateLimit) else "busy", step.lasts, ago)

    def _end_call(self, output: str, ago: float = 0) -> None:
        if self._call:
            self._agent.result(self._call, output, ago=ago)
            self._history.append(Line(output, GREY, "  └ "))
        self._call = None

    def _interrupt(self) -> None:
        self._end_call("Interrupted")
        self._agent.prompt("[Request interrupted by user]")
        self._index = len(self._steps) - 1
        self._set("idle", _REST_AFTER_REFUSAL)

    def _set(self, status: str, lasts: float, ago: float = 0) -> None:
        self._ends_at = time.monotonic() + lasts
        if status == self._status:
            return
        self._status, self._status_at = status, time.time() - ago
        wanted = "input needed" if isinstance(self._step, Question) else "permission prompt"
        self._agent.set(status, wanted if status == "waiting" else None, ago=ago)
