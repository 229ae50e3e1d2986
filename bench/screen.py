"""From a change, or a key, to the bytes at a real client: beside the peer and a bare tmux call."""

import statistics
import time

from bench.measure import against, by_size, median, samples, to_screen
from bench.office import Office
from bench.peer import Peer

PEER_SAMPLES = 7


def run():
    by_size((13, 100, 500), measure)


def measure(size):
    with Office(size) as office:
        office.marked_panes()
        bare = median(41, office.bare_to_screen)
    with Office(size) as office:
        office.marked_panes()
        peer, target = Peer(office), office.agents[-1]
        theirs = median(PEER_SAMPLES, lambda _: peer.wait_to_screen(target))
        peer.register(target, "waiting").wait()
        their_jump = median(PEER_SAMPLES, lambda _: jump(office, target))
    with Office(size) as office:
        office.marked_panes()
        office.start()
        target = office.agents[-1]
        # In a window that shows panes, so that repainting them would be seen.
        office.tmux("select-window", "-t", office.agents[0].pane)
        time.sleep(1)
        before = len(office.client.output)
        ours = samples(41, lambda _: office.wait_to_screen(target))
        repaints = office.client.output[before:].count(f"<{office.agents[0].pane}>".encode())
        target.wait()
        our_jump = median(21, lambda _: jump(office, target))
    middle = statistics.median(ours)
    return {
        "Change to screen, median, ms": middle,
        "… slowest of 41": max(ours),
        "… a bare `tmux set-option`": bare,
        "… the peer": theirs,
        "Sooner than the peer (target: 25x)": against(theirs / middle, at_least=25, unit="x"),
        "Of the bare call (target: 2x at most)": against(middle / bare, at_most=2, unit="x"),
        "Panes repainted in 82 changes (target: 0)": against(repaints, at_most=0),
        "Jump key to screen, median, ms": our_jump,
        "… with the peer": their_jump,
        "Sooner than its jump (target: 50x)": against(their_jump / our_jump, at_least=50, unit="x"),
    }


def jump(office, target):
    office.tmux("switch-client", "-t", "%0")
    time.sleep(0.3)
    return to_screen(office.client, f"<{target.pane}>", lambda: office.client.press("A"), 120)
