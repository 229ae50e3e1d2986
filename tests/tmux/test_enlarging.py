"""A pane is lent a larger window, and comes back to its place however that ends."""

import sys

import pytest

from rig import until
from tmux_lookout.tmux import layout
from tmux_lookout.tmux.enlarging import own_window
from tmux_lookout.tmux.server import Server

DIES_INSIDE = """
import os, sys
from tmux_lookout.tmux import enlarging, server
with enlarging.own_window(server.Server(sys.argv[1]), "%1") as resize:
    resize(300, 200)
    os._exit(0)
"""


@pytest.fixture
def panes(tmux):
    """Splits the window, and gives a function that describes every pane."""
    for flag in ("-h", "-v"):
        tmux.tmux("split-window", flag, "sleep", "1000")
    about = """pane_id window_index pane_left pane_top pane_height pane_active window_zoomed_flag
        pane_input_off window-size"""
    return lambda: tmux.tmux("list-panes", "-aF", " ".join(f"#{{{n}}}" for n in about.split()))


@pytest.mark.parametrize(
    "setup", ["select-pane -t %1", "resize-pane -Z -t %1", "resize-pane -Z -t %2"]
)
def test_the_layout_is_as_before(tmux, panes, setup):
    tmux.attach()
    tmux.tmux(*setup.split())
    before, size = panes(), "#{pane_width}x#{pane_height}"
    neighbour = tmux.format(size, "%2")
    with own_window(Server(str(tmux.socket)), "%1") as resize:
        resize(300, 200)
        assert (tmux.format(size, "%1"), tmux.format(size, "%2")) == ("300x200", neighbour)
        resize(2100, 700)
        assert tmux.format(size, "%1") == "2100x700"
    assert panes() == before


@pytest.mark.parametrize("pane", ["%1", "%2"])
def test_the_last_pane_is_still_known(tmux, panes, pane):
    with own_window(Server(str(tmux.socket)), pane) as resize:
        resize(300, 200)
    tmux.tmux("last-pane")
    assert tmux.format("#{pane_id}") == "%1"


def test_who_goes_to_the_pane_meanwhile_stays_with_it(tmux, panes):
    tmux.tmux("new-window")
    with own_window(Server(str(tmux.socket)), "%1") as resize:
        resize(300, 200)
        tmux.tmux("select-window", "-t", "%1")
    assert tmux.format("#{window_index} #{pane_id}") == "0 %1"


def test_the_pane_comes_back_if_lookout_dies(tmux, panes):
    before = panes()
    tmux.run(sys.executable, "-c", DIES_INSIDE, tmux.socket)
    until(lambda: panes() == before, explain=panes)


def test_nothing_is_left_if_the_pane_closes_meanwhile(tmux, panes):
    with own_window(Server(str(tmux.socket)), "%1") as resize:
        resize(300, 200)
        tmux.tmux("kill-pane", "-t", "%1")
    assert [line.split()[0] for line in panes().split("\n")] == ["%0", "%2"]


def test_the_watcher_sees_no_pane_and_no_client_move(tmux, panes):
    tmux.attach()
    server = Server(str(tmux.socket))

    def places():
        seen = layout.read(server)
        panes = {p.id: (p.pid, p.window, p.target) for p in seen.panes.values()}
        return panes, seen.clients[0].pane

    before = places()
    with own_window(server, "%2") as resize:
        resize(300, 200)
        assert places() == before
