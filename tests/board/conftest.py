import threading

import pytest

from tmux_lookout.adapters.claude.simulator import ScriptedAgent, steps
from tmux_lookout.demo.player import Player


@pytest.fixture
def asker(tmux):
    """Makes an agent that draws the dialogs of those steps, one after another, and takes keys."""
    over = threading.Event()
    running = []

    def make(name, *asked):
        agent = tmux.agent(name, None, startedAt=1)
        script = [steps.prompt("go"), steps.Start(minutes_ago=5), *asked, steps.reply("all over")]
        player = Player({tmux.format("#{pane_tty}", agent.pane): ScriptedAgent(agent, script)})
        thread = threading.Thread(target=player.play, args=[lambda: not over.is_set()])
        thread.start()
        running.append((thread, player))
        return agent

    yield make
    over.set()
    for thread, player in running:
        thread.join()
        player.close()
