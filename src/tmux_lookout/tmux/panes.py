"""Reads panes, and sends them keys."""

import contextlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from tmux_lookout.tmux.layout import OWN_TITLE
from tmux_lookout.tmux.server import Command, Server, TmuxError

_OBSTACLES = {
    "pane_in_mode": ("its pane is in copy mode", "leave that first"),
    "pane_synchronized": ("its pane's keys go to other panes too", "turn synchronize-panes off"),
    "pane_input_off": ("its pane takes no input", "turn that on with `select-pane -e`"),
    "pane_dead": ("its pane's program has ended", "close the pane"),
}
_OBSTACLE_NAMES = "".join(f"#{{?{name},{name} ,}}" for name in _OBSTACLES)
_ABOUT = (
    "#{pane_tty} #{pane_pid} #{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{alternate_on} "
)


class Obstacle(NamedTuple):
    """Why a key would not reach a pane's program, or not it alone."""

    reason: str
    cure: str


class View(NamedTuple):
    """One pane at one instant."""

    lines: list[str]
    tty: str
    pid: int
    columns: int
    rows: int
    cursor_x: int
    cursor_y: int
    on_alternate_screen: bool
    obstacle: Obstacle | None
    title: str


def capture(server: Server, *panes: str, colours: bool = False) -> list[str]:
    """The screen of each pane. Raises TmuxError if one has gone."""
    answers = server.ask(*(("capture-pane", "-ep" if colours else "-p", "-t", p) for p in panes))
    return ["\n".join(lines) for lines in answers]


def view(server: Server, pane: str, *, colours: bool = False) -> View:
    lines, (about,) = server.ask(
        ("capture-pane", "-ep" if colours else "-p", "-t", pane),
        ("display-message", "-p", "-t", pane, f"{_ABOUT}{_OBSTACLE_NAMES}\t{OWN_TITLE}."),
    )
    about, _, title = about[:-1].partition("\t")  # the dot keeps the title's last spaces
    tty, *numbers, names = about.split(" ", 7)
    pid, columns, rows, x, y, alternate = (int(number or 0) for number in numbers)
    return View(
        lines, tty, pid, columns, rows, x, y, bool(alternate), _first_obstacle(names), title
    )


def send_key(server: Server, pane: str, key: str) -> Obstacle | None:
    """Sends the key unless there is an obstacle. tmux tests and sends in one step."""
    return _first_obstacle("".join(server.run(_if_clear(pane, f"send-keys -t {pane} {key}"))))


def paste(server: Server, pane: str, pieces: Sequence[str]) -> Obstacle | None:
    """Like `send_key`, with a paste for each piece. Each must be under 14 kB."""
    buffer = f"lookout-{os.urandom(4).hex()}"
    give = _if_clear(pane, f"paste-buffer -dpr -b {buffer} -t {pane}")
    commands = (c for piece in pieces for c in (("set-buffer", "-b", buffer, "--", piece), give))
    try:
        return _first_obstacle("".join(server.run(*commands)))
    finally:
        with contextlib.suppress(TmuxError):  # it is left only if the last paste was not made
            server.run(("delete-buffer", "-b", buffer))


def _if_clear(pane: str, command: str) -> Command:
    tell = f"display -p -t {pane} '{_OBSTACLE_NAMES}'"
    return ("if-shell", "-F", "-t", pane, _OBSTACLE_NAMES, tell, command)


def _first_obstacle(names: str) -> Obstacle | None:
    return next((Obstacle(*_OBSTACLES[name]) for name in names.split()), None)


def respawn(server: Server, pane: str, command: Command) -> None:
    """Replaces the pane's program. Given several words, tmux runs them without a shell."""
    server.run(("respawn-pane", "-k", "-t", pane, "--", *command))
