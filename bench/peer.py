"""claude-tmux-hop from PyPI, wired up as its own plugin would do it."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from bench.measure import to_screen

VERSION = "0.2.5"
_FOLDER = Path(__file__).parents[1] / ".cache" / f"claude-tmux-hop-{VERSION}"
_PROGRAM = _FOLDER / "bin/claude-tmux-hop"


class Peer:
    """Never call its `install`, `update` or `doctor`: they run `claude`."""

    def __init__(self, office):
        if not _PROGRAM.exists():
            subprocess.run([sys.executable, "-m", "venv", _FOLDER], check=True)
            pip = [_FOLDER / "bin/pip", "install", "-q", f"claude-tmux-hop=={VERSION}"]
            subprocess.run(pip, check=True)
        self.office = office
        (office.bin / "claude-tmux-hop").symlink_to(_PROGRAM)
        (office.bin / "pgrep").symlink_to(shutil.which("pgrep"))
        cycle = "claude-tmux-hop cycle --pane '#{pane_id}' --mode priority"
        office.tmux("set", "-g", "status-right", "#(claude-tmux-hop status)")
        office.tmux("set", "-g", "@hop-status-format", "{waiting:PEER} {idle:I}")
        office.tmux("bind", "A", "run-shell", cycle)
        self._hop("discover", "--quiet", pane="%0").wait()

    def register(self, agent, state):
        return self._hop("register", "--state", state, pane=agent.pane)

    def wait_to_screen(self, agent):
        time.sleep(1.5)  # sooner, tmux would hold its job back for a whole status interval
        took = to_screen(self.office.client, "PEER", lambda: self.register(agent, "waiting"))
        time.sleep(1.5)
        self.register(agent, "active").wait()
        self.office.client.loses("PEER", timeout=40)
        return took

    def _hop(self, *arguments, pane):
        env = {"TMUX": f"{self.office.socket},{self.office.server.pid},0", "TMUX_PANE": pane}
        return self.office.spawn(_PROGRAM, *arguments, env=env, stdout=subprocess.DEVNULL)
