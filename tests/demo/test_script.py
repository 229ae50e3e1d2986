import pyte
import pytest

from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.adapters.claude.simulator import screen, steps
from tmux_lookout.demo.script import SCRIPTS

STEPS = [step for script in SCRIPTS.values() for step in script if isinstance(step, steps.Step)]


@pytest.mark.parametrize("dialog", [step.dialog for step in STEPS if step.dialog])
@pytest.mark.parametrize(("columns", "rows"), [(39, 21), (160, 40)])
def test_the_real_parser_reads_every_dialog(dialog, columns, rows):
    terminal = pyte.Screen(columns, rows)
    pyte.Stream(terminal).feed(screen.frame([], dialog.draw(0), columns, rows))
    read = read_screen("\n".join(terminal.display), columns)
    assert read.choices.labels == dialog.labels
    assert read.call.whole
