import json
import shlex

import pytest

from tmux_lookout.adapters.claude import flags
from tmux_lookout.errors import LookoutError


def resumed(command, last_mode=None, cwd="/nowhere"):
    """The flags that it comes back with. Raises LookoutError with any doubt."""
    remembered, doubts = flags.worth_remembering(shlex.split(command))
    _, words, more_doubts = flags.for_resume(remembered, last_mode, cwd)
    if doubts or more_doubts:
        raise LookoutError("; ".join(doubts + more_doubts))
    return words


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
        (
            "claude --teammate-mode tmux --channels a b --init",
            "--teammate-mode tmux --channels a b",
        ),
        ("claude --rc name --enable-auto-mode --maintenance --prefill 'fix it' -d2e", ""),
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


def test_limits_after_an_unknown_flag_are_kept_for_a_resume_anyway():
    remembered, _ = flags.worth_remembering(shlex.split("claude --odd value --tools Read"))
    assert flags.for_resume(remembered, None, "/")[1][2:] == ["--tools", "Read"]


SECRET = "Zq7hunter2x"


@pytest.mark.parametrize(
    "words",
    [
        ["--settings", {"env": {"GITHUB_TOKEN": SECRET}}],
        ["--settings", {"env": {"ANY_NAME": SECRET}}],
        ["--settings", {"apiKeyHelper": f"echo {SECRET}"}],
        ["--settings", {"hooks": {"Stop": [{"command": f"curl -u me:{SECRET} x"}]}}],
        ["--managed-settings", {"env": {"A": SECRET}}],
        [f'--settings={{"env":{{"A":"{SECRET}"}}}}'],
        ["--settings", f'{{"env": {{"A": "{SECRET}"}},}}'],
        ["--mcp-config", "a.json", {"mcpServers": {"a": {"headers": {"X-Id": SECRET}}}}],
        ["--mcp-config", {"mcpServers": {"a": {"args": ["--api-key", SECRET]}}}],
        ["--mcp-config", {"mcpServers": {"a": {"args": [SECRET * 2]}}}],
        ["--mcp-config", {"mcpServers": {"a": {"oauth": {"clientSecret": SECRET}}}}],
        ["--mcp-config", {"mcpServers": {"a": {"url": f"https://a.example/mcp?k={SECRET}"}}}],
        ["--mcp-config", {"mcpServers": {"a": {"url": f"https://a.example/{SECRET * 2}/sse"}}}],
        ["--agents", {"a": {"prompt": f"Use password={SECRET}"}}],
        ["--append-system-prompt", f"Deploy with API_KEY={SECRET}"],
        ["--allowedTools", f"Bash(curl -H 'Authorization: Bearer {SECRET}')"],
        ["--plugin-url", f"https://{SECRET}@a.example/a.zip"],
        [f"--unknown={SECRET}"],
        [f"-x{SECRET}"],
        ["--unknown", f"--{SECRET}"],
    ],
)
def test_a_secret_is_not_stored_and_the_conversation_is_held_back(words):
    command = ["claude", *(each if isinstance(each, str) else json.dumps(each) for each in words)]
    assert "hunter2" not in str(flags.worth_remembering(command))
    with pytest.raises(LookoutError, match=r"may have held a secret|does not know"):
        resumed(shlex.join(command))


@pytest.mark.parametrize(
    "value",
    [
        {"env": {"DB": "hunter"}},
        {"mcpServers": {"a": {"headers": {"X-Id": "hunter"}}}},
        {"mcpServers": {"a": {"args": ["--key", "hunter"]}}},
        {"mcpServers": {"a": {"args": ["--key=hunter"]}}},
        {"mcpServers": {"a": {"args": ["run", "-e", "DB=hunter"]}}},
        {"mcpServers": {"a": {"args": ["--header", "X-Id: hunter"]}}},
        {"a": {"prompt": "The password is hunter."}},
        "The password for the database is hunter",
        "Use the token hunter to deploy",
        "My token: hunter",
        f"Log in with {SECRET} if asked",
    ],
)
def test_a_short_or_unmarked_secret_is_not_stored(value):
    text = value if isinstance(value, str) else json.dumps(value)
    kept, doubts = flags.worth_remembering(["claude", "--append-system-prompt", text])
    assert "hunter" not in str(kept)
    assert doubts


@pytest.mark.parametrize(
    "prompt",
    [
        "Never print a token or a password. The key is to be brief.",
        "The token is in the vault. Use python311 and sha256sum, on x86_64.",
        "Keep token usage low.",
    ],
)
def test_a_prompt_with_no_secret_comes_back_as_it_was(prompt):
    assert resumed(f"claude --system-prompt '{prompt}'")[-1] == prompt


def test_the_limits_beside_a_secret_are_kept():
    limits = {"permissions": {"deny": ["Bash"]}}
    given = json.dumps(limits | {"env": {"PIN": "1234", "DEBUG": "1"}})
    (_, kept), _ = flags.worth_remembering(["claude", "--settings", given])
    assert json.loads(kept) == limits | {"env": {"DEBUG": "1"}}


@pytest.mark.parametrize(
    "value",
    [
        {"env": {"NODE_ENV": "test", "MAX_THINKING_TOKENS": "1024", "GH_TOKEN": "${GH_TOKEN}"}},
        {"env": {"ANTHROPIC_MODEL": "claude-sonnet-4-5", "API_TIMEOUT_MS": "600000"}},
        {"apiKeyHelper": "~/bin/key.sh", "permissions": {"deny": ["Read(./secrets/**)"]}},
        {
            "mcpServers": {
                "a": {"command": "npx", "args": ["-y", "@scope/server-filesystem", "/srv"]}
            }
        },
        {"mcpServers": {"a": {"type": "http", "url": "https://a.example/v1/mcp"}}},
    ],
)
def test_inline_json_with_no_secret_comes_back_as_it_was(value):
    words = ["--settings", json.dumps(value)]
    assert resumed(shlex.join(["claude", *words]))[2:] == words
