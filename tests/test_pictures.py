import socket
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tmux_lookout.tmux import options
from tmux_lookout.tmux.server import Server

ROOT = Path(__file__).parents[1]


def test_the_pictures_show_the_demo_and_nothing_of_this_machine(box):
    box.run(sys.executable, ROOT / "scripts/pictures", box.home)
    for name in ("demo.svg", "board.svg"):
        words = " ".join(ElementTree.parse(box.home / name).getroot().itertext())
        assert "git push origin main" in words
        assert "/tmp" not in words
        assert f'"{socket.gethostname()}"' not in words


@pytest.mark.parametrize("theme", sorted(ROOT.glob("tmux/themes/*")), ids=lambda path: path.stem)
def test_a_theme_is_valid_and_sets_only_known_options(tmux, theme):
    tmux.tmux("source-file", theme)
    lines = tmux.tmux("show-options", "-g").splitlines()
    named = {line.split()[0].removeprefix("@lookout-") for line in lines if line[0] == "@"}
    assert named
    assert named <= options.DEFAULTS.keys()
    assert options.read(Server(str(tmux.socket))).problems == ()
