"""Dialogs laid out as Claude Code lays them out."""

import os

COLUMNS = 60
EDGE, DASHES = "─" * COLUMNS, "╌" * COLUMNS
INPUT_BOX = f"{EDGE}\n❯ \n{EDGE}\n  ⏸ manual mode on\n"


def permission(*lines, title="Bash command", choices=("Yes", "Yes, and don’t ask again", "No")):
    rows = [f" {'❯' if n == 1 else ' '} {n}. {label}" for n, label in enumerate(choices, 1)]
    box = [DASHES, *(f" {line}" for line in lines), DASHES]
    parts = [EDGE, f" {title}", " Run the step", *box, "", " Do you want to proceed?", *rows]
    return "\n".join([*parts, "", " esc to cancel", ""])


def file_change(*rows, note=""):
    box = [DASHES, *(f" {row}" for row in rows), DASHES, f" {note}"]
    asking = [
        " Do you want to make this edit to a.py?",
        " ❯ 1. Yes",
        "   2. Yes, always",
        "   3. No",
    ]
    return "\n".join([EDGE, " Edit file", " a.py", *box, *asking, "", " esc to cancel", ""])


def start_up(*lines, choices=("No, exit", "Yes, I trust this folder")):
    rows = [f" {' ' if n else '❯'} {label}" for n, label in enumerate(choices)]
    return "\n".join([EDGE, *(f" {line}" for line in lines), *rows, " enter to confirm", ""])


def draw(box, pane, screen, title=None):
    """Replaces what a pane shows, as its program would."""
    naming = "" if title is None else f"\x1b]2;{title}\a"
    tty = os.open(box.format("#{pane_tty}", pane), os.O_WRONLY | os.O_NOCTTY)
    with open(tty, "w") as terminal:
        terminal.write(f"{naming}\x1b[H\x1b[2J" + screen.rstrip("\n").replace("\n", "\r\n"))
