"""Runs the real Codex CLI."""

import os
import time
from pathlib import Path

from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY
from scenarios.shared.steps import call

_SETTINGS = """model_provider = "fake"
check_for_update_on_startup = false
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
# An Enter that comes sooner after fast typing counts as part of a paste. Nothing shows its end.
_PASTE_LASTS = 0.3


class Codex(pane.Pane):
    recorded_files = (".codex/sessions/**/*.jsonl", ".codex/session_index.jsonl")

    def is_agent(self, process):
        return Path(process.exe()).name == "codex" and "app-server" not in process.cmdline()

    def is_ready(self):
        return self.title.endswith(Path(self.process_facts["cwd"]).name) and "›" in self.screen

    def has_typed(self, text):
        is_shown = text in self.screen
        time.sleep(_PASTE_LASTS * is_shown)
        return is_shown


class Stage(stage.Stage):
    program = "codex"
    package = "@openai/codex"
    tested = ("0.177.4",)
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
