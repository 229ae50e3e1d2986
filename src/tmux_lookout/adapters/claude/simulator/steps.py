"""The steps of a script. A step `lasts` that many seconds, counted from its dialog's answer."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from tmux_lookout.adapters.claude.simulator import screen
from tmux_lookout.adapters.claude.simulator.files import SimulatedAgent
from tmux_lookout.adapters.claude.simulator.screen import BLANK, BOLD, RULE, Block, Dialog, Line
from tmux_lookout.adapters.claude.summary import PLAN_TOOL, QUESTION_TOOL


class Step(NamedTuple):
    shown: Line
    write: Callable[[SimulatedAgent, float], str | None]
    """Adds it to the transcript, as of so many seconds ago. Returns a tool call's id."""
    lasts: float
    status: str = "busy"
    dialog: Dialog | None = None
    waiting_for: str = "permission prompt"
    output: str = ""


class Start(NamedTuple):
    """Marks where a script starts. The steps before it are past, and the next is under way."""

    minutes_ago: float = 0


class Checkout(NamedTuple):
    """Where an agent works, and what its transcript says of it."""

    repo: str
    branch: str = "main"
    context_tokens: int = 20_000
    mode: str = "default"
    model: str = "claude-opus-5-6"


Script = list[Step | Start]
_TOP, _DASHES = RULE._replace(style=screen.ACCENT), RULE._replace(text="╌")


def prompt(text: str, lasts: float = 3) -> Step:
    return Step(Line(text, BOLD, "❯ "), lambda agent, ago: agent.prompt(text, ago=ago), lasts)


def reply(text: str, lasts: float = inf) -> Step:
    """Of its Markdown, the screen shows only the prose."""
    prose = " ".join(line for line in text.split("\n") if line and line[0] != "|")
    shown = Line(prose.replace("`", "").replace("**", ""), lead="● ")
    return Step(shown, lambda agent, ago: agent.reply(text, ago=ago), lasts, "idle")


def rate_limit() -> Step:
    shown = Line("API Error: 429, rate limit reached", screen.RED, "● ")
    return Step(shown, lambda agent, ago: agent.fail("rate_limit", 429, ago=ago), inf, "idle")


def command(line: str, output: str, lasts: float = 4, asks: str | None = None) -> Step:
    """With `asks`, it needs permission, and that is its description."""
    top = _permission("Bash command", asks or "", [Line(line, lead=" ")], "proceed")
    dialog = Dialog(top, ("Yes", "Yes, and don’t ask again", "No")) if asks else None
    return _call(f"Bash({line})", "Bash", lasts, dialog, command=line)._replace(output=output)


def edit(path: str, old: str, new: str, lasts: float = 2) -> Step:
    diff = [Line(old, screen.RED, " 12 -"), Line(new, screen.GREEN, " 12 +")]
    top = _permission("Edit file", path, diff, f"make this edit to {path.rpartition('/')[2]}")
    dialog = Dialog(top, ("Yes", "Yes, and switch to accept edits", "No"))
    arguments = {"file_path": path, "old_string": old, "new_string": new}
    return _call(f"Update({path})", "Edit", lasts, dialog, **arguments)


def plan(title: str, items: tuple[str, ...], lasts: float = 3) -> Step:
    lines = [title, "", *(f"{number}. {item}" for number, item in enumerate(items, 1))]
    margin, dashes = "   ", _DASHES._replace(lead="  ")
    top = [_TOP._replace(text="▔"), Line("Ready to code?", BOLD, margin)]
    top += [Line("Here is Claude's plan:", lead=margin), BLANK, dashes]
    top += [*(Line(line, lead=margin) for line in lines), dashes, BLANK]
    top += [RULE._replace(lead="  "), Line("Would you like to proceed?", lead=margin), BLANK]
    labels = "Yes, and use auto mode", "Yes, manually approve edits", "Tell Claude what to change"
    dialog = Dialog(top, labels, margin)
    return _call("I have a plan.", PLAN_TOOL, lasts, dialog, plan="\n".join(lines))


def question(topic: str, text: str, options: tuple[tuple[str, str], ...], lasts: float = 3) -> Step:
    """Each option is a label and its description."""
    labels, hints = zip(*options, strict=True)
    top = [_TOP, Line(f"Ask · {topic}", BOLD, "  "), BLANK, Line(text, lead="  ")]
    dialog = Dialog(top, (*labels, "Type something else"), "  ", hints)
    offered = [{"label": label, "description": hint} for label, hint in options]
    asked = [{"question": text, "header": topic, "options": offered, "multiSelect": False}]
    step = _call("One thing is for you to decide.", QUESTION_TOOL, lasts, dialog, questions=asked)
    return step._replace(waiting_for="input needed")


def _call(shown: str, tool: str, lasts: float, dialog: Dialog | None, **arguments: object) -> Step:
    def write(agent: SimulatedAgent, ago: float) -> str:
        return agent.call(tool, arguments, ago=ago)

    return Step(Line(shown, lead="● "), write, lasts, "waiting" if dialog else "busy", dialog)


def _permission(title: str, subtitle: str, body: Block, act: str) -> Block:
    heading = [_TOP, Line(title, BOLD, " "), Line(subtitle, screen.GREY, " "), BLANK]
    return [*heading, _DASHES, *body, _DASHES, BLANK, Line(f"Do you want to {act}?", lead=" ")]
