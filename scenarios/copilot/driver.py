"""Runs the real Copilot CLI."""

import json
import re
from pathlib import Path

from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY
from scenarios.shared.steps import call
from tmux_lookout.adapters.copilot.adapter import ADAPTER
from tmux_lookout.system.processes import live

_BULKY_ROWS = ("system.message", "session.usage_checkpoint", "model.")
_BULKY_FIELDS = re.compile(r"transformedContent|toolTelemetry|.*Metrics|accounting.*|.*Watermarks")
_USAGE = ("inputTokens", "outputTokens")


class Copilot(pane.Pane):
    recorded_files = (
        ".copilot/logs/process-*.log",
        ".copilot/open-sessions-state.json",
        ".copilot/session-state/*/events.jsonl",
        ".copilot/session-state/*/inuse.*",
        ".copilot/session-state/*/workspace.yaml",
    )

    def is_agent(self, process):
        self.launcher = process.ppid()
        return Path(process.exe()).name == "copilot"

    def is_ready(self):
        return "/ commands" in self.screen

    def has_typed(self, text):
        """It ignores Enter while it cancels a turn."""
        return f"\n❯ {text}" in (screen := self.screen) and "Cancelling" not in screen

    def interrupt(self):
        self.keys("Escape")
        self.shows("again")
        self.keys("Escape")

    def exited(self):
        """npm's launcher outlasts it by a moment."""
        super().exited()
        self.until(lambda: not live(self.launcher))
        return self

    def without_bulk(self, path):
        lines = path.read_text().split("\n")[:-1]
        if path.suffix == ".log":
            return "\n".join(
                line for line in lines if re.search(r"INFO\] [^[]*(ession|CLI|Work)", line)
            )
        if path.suffix != ".jsonl":
            return path.read_text()
        rows = [row for row in map(json.loads, lines) if not row["type"].startswith(_BULKY_ROWS)]
        is_prompt = [row["type"] == "user.message" and "agentId" not in row for row in rows]
        rows = rows[:1] + rows[max([1, *(i for i, yes in enumerate(is_prompt) if yes)]) :]
        return "\n".join(json.dumps(_trimmed(row), ensure_ascii=False) for row in rows)


def _trimmed(row):
    data = {key: value for key, value in row["data"].items() if not _BULKY_FIELDS.fullmatch(key)}
    if "usage" in data:
        data["usage"] = {key: data["usage"][key] for key in _USAGE}
    return row | {"data": data}


class Stage(stage.Stage):
    program = "copilot"
    package = "@github/copilot"
    tested = ADAPTER.tested
    pane_class = Copilot
    command_tool = "bash"

    def set_up(self):
        self.write(".copilot/config.json", {"trustedFolders": [str(self.box.home / "work")]})
        # It unpacks and compiles itself, which would take seconds in each new home.
        cache = self.install(self.version).parents[2] / "cache"
        return {
            "COPILOT_PKG_CACHE_HOME": str(cache),
            "NODE_COMPILE_CACHE": str(cache / "compiled"),
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "fake-model",
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_PROVIDER_BASE_URL": f"{self.api.url}/v1",
        }

    def command(self, text):
        return call("bash", command=text, description="Run the step")
