"""Runs the real opencode."""

import json
from pathlib import Path

from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY
from scenarios.shared.steps import call


class Opencode(pane.Pane):
    recorded_files = (".local/share/opencode/log/opencode.log",)

    def is_agent(self, process):
        return Path(process.exe()).stem == "opencode"

    def is_ready(self):
        return "ctrl+p" in (screen := self.screen) and "Fake" in screen

    def interrupt(self):
        self.keys("Escape")
        self.shows("again to interrupt")
        self.keys("Escape")


class Stage(stage.Stage):
    program = "opencode"
    package = "opencode-ai"
    tested = ("1.19.5",)
    pane_class = Opencode
    command_tool = "bash"

    def set_up(self):
        provider = {"npm": "@ai-sdk/openai-compatible", "name": "Fake"}
        provider["models"] = {"model": {"name": "Model"}}
        provider["options"] = {"baseURL": f"{self.api.url}/v1", "apiKey": KEY}
        settings = {"autoupdate": False, "share": "disabled", "model": "fake/model"}
        settings |= {"enabled_providers": ["fake"], "provider": {"fake": provider}}
        self.write(".config/opencode/opencode.json", settings)
        return {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            # By default it runs commands and makes edits unasked.
            "OPENCODE_PERMISSION": json.dumps({"bash": "ask", "edit": "ask"}),
            "npm_config_offline": "true",
        }

    def command(self, text):
        return call("bash", command=text, description="Run the step")
