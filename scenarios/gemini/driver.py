"""Runs the real Gemini CLI."""

import time

from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY
from scenarios.shared.steps import call

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "telemetry": {"enabled": False},
}
# An Enter that comes sooner after fast typing counts as part of a paste. Nothing shows its end.
_PASTE_LASTS = 0.1


class Gemini(pane.Pane):
    recorded_files = (".gemini/projects.json", ".gemini/tmp/*/chats/*.jsonl")

    def is_agent(self, process):
        """The program starts itself again, as its own child."""
        commands = (process.cmdline(), process.parent().cmdline())
        return all(any(word.endswith("/gemini") for word in command) for command in commands)

    def is_ready(self):
        return "Ready" in self.title and "Type your message" in self.screen

    def has_typed(self, text):
        is_shown = text in self.screen
        time.sleep(_PASTE_LASTS * is_shown)
        return is_shown


class Stage(stage.Stage):
    program = "gemini"
    package = "@google/gemini-cli"
    tested = ("0.72.0",)
    pane_class = Gemini
    command_tool = "run_shell_command"

    def set_up(self):
        self.write(".gemini/settings.json", _SETTINGS)
        self.write(".gemini/trustedFolders.json", {str(self.box.home / "work"): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.api.url}

    def command(self, text):
        return call("run_shell_command", command=text, description="Run the step")
