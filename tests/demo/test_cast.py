import pyte
import pytest

from tmux_lookout.adapters.claude.dialog import read_screen
from tmux_lookout.demo import cast, drawing

PARTS = [*cast.BESIDE_THE_GUIDE, *(part for parts in cast.OTHER_WINDOWS.values() for part in parts)]
DIALOGS = [step for part in PARTS for step in part.steps if drawing.choices(step)]


@pytest.mark.parametrize("step", DIALOGS, ids=lambda step: type(step).__name__)
@pytest.mark.parametrize(("columns", "rows"), [(39, 21), (160, 40)])
def test_the_real_parser_reads_every_dialog(step, columns, rows):
    terminal = pyte.Screen(columns, rows)
    pyte.Stream(terminal).feed(drawing.frame([], drawing.dialog(step, 0), columns, rows))
    screen = read_screen("\n".join(terminal.display), columns)
    assert screen.choices.labels == drawing.choices(step)
    assert screen.call.whole
