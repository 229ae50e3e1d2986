"""A jump zooms a pane whose dialog does not fit it, and the next one undoes that."""

import pytest

from rig import until
from tests.board.conftest import asker  # noqa: F401
from tmux_lookout.adapters.claude.simulator import steps

LONG = steps.command(" ".join(f"word{n:03}" for n in range(300)), "", asks="Say it")
SHORT = steps.command("ls", "", asks="List")


@pytest.fixture
def panes(tmux, client, asker):  # noqa: F811
    """Three waits in this order. The dialogs of the first two do not fit their half of a window."""
    agents = [asker(name, step) for name, step in (("one", LONG), ("two", LONG), ("fits", SHORT))]
    for agent in agents:
        tmux.tmux("resize-window", "-t", agent.pane, "-x", 160, "-y", 39)
        tmux.tmux("split-window", "-d", "-t", agent.pane, "-l", 20)
    for agent in agents[:2]:
        tmux.expect(f"#{{LOOKOUT_CRAMPED_{agent.pane[1:]}}}", "1")
    client.shows("◆ 3")
    return [agent.pane for agent in agents]


def is_at(tmux, client, pane, zoomed):
    def now():
        listed = tmux.tmux("list-windows", "-F", "#{?window_zoomed_flag,#{pane_id},}")
        return tmux.pane_of(client), listed.split()

    until(lambda: now() == (pane, zoomed), explain=now)


def is_cramped_again(tmux, pane):
    tmux.expect(f"#{{LOOKOUT_CRAMPED_{pane[1:]}}}", "1")


def test_the_keys_zoom_and_undo_only_their_own_zoom(tmux, client, panes):
    one, two, fits = panes
    for pane, zoomed in ((one, [one]), (two, [two]), (fits, [])):
        client.press("A")
        is_at(tmux, client, pane, zoomed)
    is_cramped_again(tmux, one)
    client.press("A")
    is_at(tmux, client, one, [one])
    client.press("3")
    is_at(tmux, client, fits, [one])
    client.press("G")
    is_at(tmux, client, "%0", [])

    is_cramped_again(tmux, one)
    client.press("A")
    is_at(tmux, client, one, [one])
    for zoomed in ([], [one]):
        client.press("z")
        is_at(tmux, client, one, zoomed)
    client.press("G")
    is_at(tmux, client, "%0", [one])


def test_so_do_the_command_the_picker_and_the_board(tmux, client, panes):
    one, two, fits = panes
    for _ in range(2):
        tmux.lookout("jump", "one")
        is_at(tmux, client, one, [one])
    client.press("W")
    client.shows("Board")
    client.type("2")
    is_at(tmux, client, two, [two])
    tmux.tmux("select-window", "-t", "%0")
    tmux.lookout("jump", "fits")
    is_at(tmux, client, fits, [])
    is_cramped_again(tmux, one)
    until(lambda: tmux.tmux("list-clients", "-F", "#{client_key_table}") == "root")
    client.press("B")
    client.shows("n deny", 30)
    client.type("\r")
    is_at(tmux, client, one, [one])
