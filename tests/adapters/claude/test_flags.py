import shlex

import pytest

from tmux_lookout.adapters.claude import flags
from tmux_lookout.errors import LookoutError


def resumed(command, last_mode=None, cwd="/nowhere"):
    remembered = flags.worth_remembering(shlex.split(command))
    return flags.for_resume(remembered, last_mode, cwd)[1]


@pytest.mark.parametrize(
    ("given", "carried"),
    [
        ("claude 'fix it' --model opus", "--model opus"),
        ("claude --model=opus 'fix it'", "--model=opus"),
        ("claude --tools '' --verbose 'fix it'", "--tools '' --verbose"),
        ("claude --disallowedTools Edit 'Bash(rm *)' -c", "--disallowedTools Edit 'Bash(rm *)'"),
        ("claude --disallowed-tools=Edit 'fix it'", "--disallowed-tools=Edit"),
        ("claude --add-dir a b -- --restricted", "--add-dir a b"),
        ("claude --system-prompt --bare", "--system-prompt --bare"),
        ("claude -r --restricted -w tree -nname --session-id 1 --fork-session", "--restricted"),
        ("claude --dangerously-skip-permissions --allow-dangerously-skip-permissions", ""),
        ("/bin/node --no-warnings /lib/cli.js --safe-mode", "--safe-mode"),
        ("""claude --settings '{"model":"opus"}'""", """--settings '{"model":"opus"}'"""),
        (
            """claude --settings='{"permissions":{"defaultMode":"bypassPermissions","deny":[]}}'""",
            """--settings '{"permissions": {"deny": []}}'""",
        ),
    ],
)
def test_limits_are_carried_over_and_the_prompt_and_freedoms_are_not(given, carried):
    assert resumed(given) == ["--permission-mode", "manual", *shlex.split(carried)]


@pytest.mark.parametrize(
    ("given", "last", "mode"),
    [
        ("", "auto", "auto"),
        ("", "default", "manual"),
        ("", "bypassPermissions", "manual"),
        ("--permission-mode acceptEdits", None, "acceptEdits"),
        ("--permission-mode acceptEdits", "plan", "plan"),
        ("--permission-mode=dontAsk", "auto", "dontAsk"),
        ("--permission-mode bypassPermissions", None, "manual"),
        ("--dangerously-skip-permissions", "plan", "plan"),
    ],
)
def test_the_mode_is_the_stricter_of_the_flag_and_the_transcript(given, last, mode):
    assert resumed(f"claude {given}", last) == ["--permission-mode", mode]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("claude --no-network=yes", "--no-network,"),
        ("claude -cx", "-cx,"),
        ("claude --permission-mode lockdown", "mode lockdown"),
        ("claude --settings limits.json", "limits.json is missing"),
        ("claude '' '' ''", "could not be read"),
        ("claude --tools \udcff", "could not be read"),
    ],
)
def test_it_is_refused_where_a_limit_might_be_lost(given, cause):
    with pytest.raises(LookoutError, match=cause):
        resumed(given)


def test_a_settings_file_is_looked_for_in_the_agents_folder(tmp_path):
    (tmp_path / "limits.json").touch()
    assert resumed("claude --settings limits.json", cwd=tmp_path)[-1] == "limits.json"
