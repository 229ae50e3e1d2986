"""The notifiers of macOS, as stand-ins that follow their source and their users' reports."""

import pytest

from rig import until
from tmux_lookout.outputs.alerts import channels
from tmux_lookout.tmux import options

DIAGNOSIS = """case $1 in
-version) echo 'terminal-notifier {version}.' ;;
-diagnose) printf 'terminal-notifier {version}\\n\\n  authorization       {permission}\\n{more}' ;;
esac"""
REFUSAL = "echo 'Notifications are not allowed for this application' >&2; exit 3"


def stand_in(box, name, script=""):
    """Returns a function that gives the arguments of its last call."""
    record = box.root / name
    keep = f"printf '%s\\0' \"$@\" >{record}.new; mv {record}.new {record}"
    (box.bin / name).write_text(f"#!/bin/sh\n{keep}\n{script}\n")
    (box.bin / name).chmod(0o755)
    return lambda: record.read_text().split("\0")[:-1] if record.exists() else None


def findings():
    return [(str(grade), line) for grade, line in channels.check(options.parse({}))]


def test_terminal_notifier_is_preferred_and_gets_text_as_text(box):
    notifier, osascript = stand_in(box, "terminal-notifier"), stand_in(box, "osascript")
    box.serve("set -g @lookout-alert-after 0").lookout("start")
    box.tmux("new-session", "-d", "-s", "-execute (x)")
    agent = box.agent('["api', "waiting", where=("new-window", "-t", "$1:"))
    title = 'lookout: ["api: permission'
    *shown, on_click = until(notifier)
    assert shown == ["-title", title, "-message", "\\-execute (x):1.0", "-execute"]
    assert osascript() is None
    client = box.attach()
    box.run("sh", "-c", f"PATH=/nonexistent; {on_click}")
    assert box.pane_of(client) == agent.pane


@pytest.mark.parametrize(
    "script",
    [
        'case $1 in --action*) echo "Unknown option" >&2; exit 1;; esac',
        'case $1 in --help) echo --action;; *) echo "Displaying non-interactively." >&2; exit 1;; esac',
    ],
    ids=["an old notify-send", "a desktop with no actions"],
)
def test_a_notifier_that_tells_of_no_click_still_alerts(box, script):
    notifier = stand_in(box, "notify-send", script)
    box.serve("set -g @lookout-alert-after 0").lookout("start")
    for name in ("first", "second"):  # the first has ended by the time that the second is sent
        box.agent(name, "waiting")
        until(lambda name=name: f"{name}: permission" in (notifier() or ()))
    assert "failed" not in box.log()


def test_a_refusal_is_told_and_osascript_still_tries(tmux):
    stand_in(tmux, "terminal-notifier", REFUSAL)
    osascript = stand_in(tmux, "osascript")
    done = tmux.lookout("doctor", "--test-alert", check=False)
    assert done.returncode == 1
    assert "terminal-notifier: Notifications are not allowed" in done.stdout
    assert osascript()[2:] == ["--", "lookout: lookout test: dialog", "this is a test alert"]


@pytest.mark.parametrize(
    ("permission", "more", "grade", "words"),
    [
        ("authorized", "", "ok", "lets terminal-notifier show"),
        ("denied", "", "FAULT", "(denied): allow terminal-notifier in System Settings"),
        ("authorized", r"Problems found:\n  - Alert style is None.\n", "FAULT", "style is None"),
    ],
)
def test_doctor_asks_terminal_notifier(box, permission, more, grade, words):
    script = DIAGNOSIS.format(version="3.1.0", permission=permission, more=more)
    stand_in(box, "terminal-notifier", script)
    ((found, line),) = findings()
    assert found == grade
    assert words in line


def test_doctor_says_what_to_allow_when_it_cannot_tell(box):
    stand_in(box, "osascript")
    ((grade, line),) = findings()
    assert grade == "note"
    assert "allow Script Editor in System Settings > Notifications" in line

    old = stand_in(box, "terminal-notifier", "echo 'terminal-notifier 2.0.0.'")
    ((grade, line),) = findings()
    assert grade == "note"
    assert "allow terminal-notifier in System Settings > Notifications" in line
    assert old() == ["-version"]


@pytest.mark.parametrize("name", channels.CHANNELS)
def test_every_channel_can_be_named_in_the_option(name):
    assert options.parse({"alert": name}).alert == {name}
