"""Titles and screens as Codex draws them."""

from pathlib import Path

WORKING, WAITING = "⠴ Cache | work", "[ ! ] Action Required | Cache | work"
RECORDINGS = Path(__file__).parent / "recordings"
_RULE = "─" * 80


def recorded(name):
    paths = [*RECORDINGS.glob(f"screens/{name}.txt"), *RECORDINGS.glob(f"*/{name}/screen.txt")]
    return min(paths).read_text()


def at_prompt(*blocks, hint="? for shortcuts"):
    box = f"{_RULE}\n› Ask Codex to do anything\n{_RULE}\n  GPT · ~/work\n  ← for agents · {hint}"
    return "\n\n".join([*blocks, box])


def approval(*rows, heading="Would you like to run the following command?", above="• I will."):
    body = "\n".join(f"  {row}".rstrip() for row in (heading, "", *rows))
    choices = "› 1. Yes, proceed (y)\n  2. No, and tell Codex what to do differently (esc)"
    return f"{above}\n\n{body}\n\n{choices}\n\n  Press enter to confirm or esc to cancel"


def edit(*paths):
    rows = (f"Destination: /home/dev/work/{path}" for path in paths)
    return approval(*rows, heading="Would you like to make the following edits?")
