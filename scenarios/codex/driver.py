"""Runs the real Codex CLI."""

import json
import os
import re
from pathlib import Path

from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY, SIDE_ANSWER
from scenarios.shared.steps import call
from tmux_lookout.adapters.codex.adapter import ADAPTER

_SETTINGS = """model_provider = "fake"
check_for_update_on_startup = false
# Or its sandbox makes a /tmp/.git, which puts the folders of every other scenario in a repository.
[sandbox_workspace_write]
exclude_slash_tmp = true
[analytics]
enabled = false
[feedback]
enabled = false
[features]
daemon_updates = false
[model_providers.fake]
name = "Fake"
base_url = "{url}/v1"
wire_api = "responses"
experimental_bearer_token = "{key}"
"""
_UNREAD = re.compile("instructions|metadata|attribution|sandbox_policy|rate_limits|turn_id")
_BULK = ("additional_tools", "world_state", "token_usage_record", "message", "compacted")


class Codex(pane.Pane):
    recorded_files = (
        ".codex/sessions/**/*.jsonl",
        ".codex/session_index.jsonl",
        ".codex/thread-writer-locks/0*.lock",
    )

    def is_agent(self, process):
        is_native = Path(process.exe()).name == "codex"
        return is_native and all(each.name() != "codex" for each in process.parents()[:1])

    def is_ready(self):
        return "default · " in self.screen

    def say(self, text):
        """As a paste, since an Enter that follows fast typing only breaks the line."""
        self.box.tmux("set-buffer", text, ";", "paste-buffer", "-dpr", "-t", self.pane)
        self.shows(f"› {text}")
        self.keys("Enter")

    def rename(self, name):
        """The fake model gives all threads one name, and threads are told apart by their names."""
        self.until(lambda: SIDE_ANSWER in self.title)
        self.say(f"/rename {name}")
        self.until(lambda: name in self.title)

    def toggle_plan_mode(self):
        was_on = "Plan mode (" in self.screen
        self.keys("BTab")
        self.until(lambda: ("Plan mode (" in self.screen) != was_on)

    def evidence(self):
        """The first row keeps its spaces, since a recording's width is that of its longest."""
        files, columns = super().evidence(), int(self.box.format("#{pane_width}", self.pane))
        first, _, rest = files["screen.txt"].partition("\n")
        return files | {"screen.txt": f"{first.ljust(columns)}\n{rest}"}

    def without_bulk(self, path):
        """Of a rollout, the first row and what lookout reads of the last turn."""
        if not path.name.startswith("rollout-"):
            return path.read_text()
        rows = [json.loads(line) for line in path.read_text().split("\n")[:-1]]
        rows = [row for row in rows if row["payload"].get("type", row["type"]) not in _BULK]
        starts = [i for i, row in enumerate(rows) if row["payload"].get("type") == "task_started"]
        kept = rows[:1] + rows[max(starts, default=1) :]
        return "\n".join(json.dumps(_shortened(row)) for row in kept)


def _shortened(value):
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items() if not _UNREAD.search(key)}
    return value


class Stage(stage.Stage):
    program = "codex"
    package = "@openai/codex"
    tested = ADAPTER.tested
    pane_class = Codex
    command_tool = "exec_command"

    def set_up(self):
        self.write(".codex/config.toml", _SETTINGS.format(url=self.api.url, key=KEY))
        no_updates = {"updater": {"autoUpdateEnabled": False}}
        self.write(".codex/app-server-daemon/settings.json", no_updates)
        (temporary := self.box.root / "tmp").mkdir(exist_ok=True)
        return {"TMPDIR": str(temporary)}  # it wants its home to be outside TMPDIR

    def trust(self, folder):
        settings = (self.box.home / ".codex/config.toml").read_text()
        if (table := f'[projects."{folder}"]') not in settings:
            self.write(".codex/config.toml", f'{settings}\n{table}\ntrust_level = "trusted"\n')

    def command(self, text):
        asking = {"sandbox_permissions": "require_escalated", "justification": "Run the step?"}
        return call("exec_command", cmd=text, yield_time_ms=30000, **asking)

    def end_agents(self):
        super().end_agents()
        link = self.box.home / ".codex/app-server-control/app-server-control.sock"
        if link.is_symlink():  # to the daemon's socket, which is outside the sandbox
            for suffix in ("", ".lock"):
                Path(os.readlink(link) + suffix).unlink(missing_ok=True)
