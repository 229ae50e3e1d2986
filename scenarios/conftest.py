"""A scenario in scenarios/<program>/ runs once for each tested version of that program."""

import pytest

from rig.needs import missing
from rig.network import only_loopback
from scenarios.shared import npm, programs
from scenarios.shared.witness import COLUMNS, Witness
from tests.conftest import box  # noqa: F401


def pytest_generate_tests(metafunc):
    if "version" in metafunc.fixturenames:
        metafunc.parametrize("version", programs.versions(metafunc.definition.path.parent.name))


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.timeout(600))  # one scenario may hold many checks


@pytest.fixture(autouse=True)
def _needs_npm():
    if npm.NPM is None:
        missing("npm")


@pytest.fixture
def stage(request, version, box):  # noqa: F811
    """A stock tmux server with the real program on its PATH. Lookout is not started."""
    stage_class = programs.stage_class(request.path.parent.name)
    stage_class.install(version)
    with only_loopback(), stage_class(box.serve(columns=110, rows=40), version) as stage:
        yield stage


@pytest.fixture
def witness(stage, record_property):
    """Starts lookout, and fails the scenario if it ever gave a false wait or a wrong detail."""
    stage.box.lookout("start")
    witness = Witness(stage.box)
    yield witness
    counts, faults = witness.tally()
    record_property("scenario", counts)
    assert not faults, "\n".join(map(str, [*faults, "of:", *witness.events()]))


def pytest_terminal_summary(terminalreporter):
    rows = {
        f"{report.nodeid.split('/')[1]}: {report.nodeid.partition('::test_')[2]}": counts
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
