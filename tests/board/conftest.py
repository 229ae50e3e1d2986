import threading

import pytest
from tmux_lookout.demo.actor import Actor
from tmux_lookout.demo.puppets import Puppets
from tmux_lookout.demo.steps import Part, Prompt, Reply


@pytest.fixture
def asker(tmux):
    """Makes an agent that draws the dialogs of those steps, one after another, and takes keys."""
    over = threading.Event()
    running = []

    def make(name, *steps):
        agent = tmux.agent(name, None, startedAt=1)
        part = Part(name, name, (Prompt("go"), *steps, Reply("all over")), 1, minutes_in=5)
        puppets = Puppets({tmux.format("#{pane_tty}", agent.pane): Actor(part, agent)})
        thread = threading.Thread(target=puppets.play, args=[lambda: not over.is_set()])
        thread.start()
        running.append((thread, puppets))
        return agent

    yield make
    over.set()
    for thread, puppets in running:
        thread.join()
        puppets.close()
