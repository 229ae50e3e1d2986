"""Runs the real Gemini CLI."""

import json
import time

from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY
from scenarios.shared.steps import call
from tmux_lookout.adapters.gemini.adapter import ADAPTER

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "telemetry": {"enabled": False},
}
# An Enter that comes sooner after fast typing counts as part of a paste. Nothing shows its end.
_PASTE_LASTS = 0.1
_ROWS_RECORDED, _BULK = 8, ("resultDisplay", "result", "updates", "removeIds", "orderIds")


class Gemini(pane.Pane):
    recorded_files = (
        ".gemini/projects.json",
        ".gemini/tmp/*/logs.json",
        ".gemini/tmp/*/chats/*.jsonl",
    )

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

    def without_bulk(self, path):
        """Of a chat, the first row and the last few, with no long text."""
        if path.name == "logs.json":
            typed = json.loads(path.read_text())
            kept = [each for each in typed[:-2] if each["message"].startswith("/")] + typed[-2:]
            return json.dumps(kept, indent=2)
        if path.suffix != ".jsonl":
            return path.read_text()
        rows = [json.loads(row, object_hook=_shortened) for row in path.read_text().splitlines()]
        kept = [rows[0], *rows[1:][-_ROWS_RECORDED:]]
        return "\n".join(json.dumps(row, ensure_ascii=False) for row in kept)


def _shortened(fields):
    fields = {name: value for name, value in fields.items() if name not in _BULK}
    if fields.get("text", "").startswith("<session_context>"):
        fields["text"] = "<session_context>"
    if "displayName" in fields:
        del fields["description"]
    return fields


class Stage(stage.Stage):
    program = "gemini"
    package = "@google/gemini-cli"
    tested = ADAPTER.tested
    pane_class = Gemini
    command_tool = "run_shell_command"

    def set_up(self):
        self.write(".gemini/settings.json", _SETTINGS)
        self.write(".gemini/trustedFolders.json", {str(self.box.home / "work"): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.api.url}

    def command(self, text):
        return call("run_shell_command", command=text, description="Run the step")
