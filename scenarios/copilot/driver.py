"""Runs the real Copilot CLI."""

from pathlib import Path

from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY
from scenarios.shared.steps import call


class Copilot(pane.Pane):
    recorded_files = (
        ".copilot/logs/process-*.log",
        ".copilot/open-sessions-state.json",
        ".copilot/session-state/*/events.jsonl",
        ".copilot/session-state/*/inuse.*.lock",
    )

    def is_agent(self, process):
        return Path(process.exe()).name == "copilot"

    def is_ready(self):
        return "/ commands" in self.screen

    def interrupt(self):
        self.keys("Escape")
        self.shows("again")
        self.keys("Escape")


class Stage(stage.Stage):
    program = "copilot"
    package = "@github/copilot"
    tested = ("1.0.102",)
    pane_class = Copilot
    command_tool = "bash"

    def set_up(self):
        self.write(".copilot/config.json", {"trustedFolders": [str(self.box.home / "work")]})
        return {
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "fake-model",
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_PROVIDER_BASE_URL": f"{self.api.url}/v1",
        }

    def command(self, text):
        return call("bash", command=text, description="Run the step")
