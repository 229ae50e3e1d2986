import os

import pytest

from rig.network import only_loopback
from scenarios.claude.driver import NPM, Stage, install
from scenarios.claude.witness import COLUMNS, Witness
from tests.conftest import box  # noqa: F401
from tmux_lookout.adapters.claude.versions import TESTED

VERSIONS = os.environ.get("LOOKOUT_TEST_CLAUDE", "").split() or TESTED
IS_CI = bool(os.environ.get("CI"))


@pytest.fixture(params=VERSIONS)
def version(request):
    if NPM is None:
        stop = pytest.fail if IS_CI else pytest.skip
        stop("npm is not on the PATH, and the real Claude Code is installed with it")
    return request.param


@pytest.fixture
def stage(version, box):  # noqa: F811
    """A stock tmux server in which `claude` is the real program. Lookout is not started."""
    install(version)
    with only_loopback(), Stage(box.serve(columns=110, rows=40), version) as stage:
        yield stage


@pytest.fixture
def witness(stage, record_property):
    """Starts lookout, and fails the scenario if it ever gave a false wait or a wrong detail."""
    stage.box.lookout("start")
    witness = Witness(stage)
    yield witness
    counts, faults = witness.tally()
    record_property("scenario", counts)
    assert not faults, "\n".join(map(str, [*faults, "of:", *witness.events()]))


def pytest_terminal_summary(terminalreporter):
    rows = {
        report.nodeid.partition("::test_")[2]: counts
        for reports in terminalreporter.stats.values()
        for report in reports
        if getattr(report, "when", None) == "teardown"
        and (counts := dict(report.user_properties).get("scenario"))
    }
    if not rows:
        return
    totals = [sum(column) for column in zip(*rows.values(), strict=True)]
    width = max(map(len, rows))
    terminalreporter.section("scenarios")
    for name, cells in [("", COLUMNS), *sorted(rows.items()), ("total", totals)]:
        figures = (f"{cell:>{len(title)}}" for cell, title in zip(cells, COLUMNS, strict=True))
        terminalreporter.line("  ".join([name.ljust(width), *figures]))
