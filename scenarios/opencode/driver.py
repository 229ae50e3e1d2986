"""Runs the real opencode."""

import contextlib
import json
import sqlite3
from pathlib import Path

from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY
from scenarios.shared.steps import call
from tmux_lookout.adapters.opencode.adapter import ADAPTER

DATA = ".local/share/opencode"
_LINES_READ = ("creating instance", "message=loop", "message=asking")
_LAST_MESSAGES = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created DESC LIMIT 2"


class Opencode(pane.Pane):
    recorded_files = (f"{DATA}/log/opencode.log",)

    def is_agent(self, process):
        return Path(process.exe()).stem == "opencode"

    def is_ready(self):
        return "ctrl+p" in (screen := self.screen) and "Fake" in screen

    def play(self, *steps):
        """Its screen lags behind its database, and drops keys while it changes to another page."""
        self.until(self.is_ready)
        super().play(*steps)
        self.until(lambda: "tab agents" not in self.screen)

    def interrupt(self):
        self.keys("Escape")
        self.shows("again to interrupt")
        self.keys("Escape")

    def quit(self):
        self.keys("C-d")
        return self.exited()

    def rename(self, name):
        """The name that the model gives can get lost, if it comes as early as the fake one's."""
        self.keys("C-r")
        self.shows("Rename Session")
        # Its field is drawn before it takes keys.
        self.until(lambda: "Enter text" in self.screen or self.keys("C-e", "C-u"))
        self.say(name)
        self.until(lambda: self.title == f"OC | {name}" and "Rename Session" not in self.screen)

    def without_bulk(self, path):
        lines = path.read_text().splitlines(keepends=True)
        lines = [line for line in lines if any(words in line for words in _LINES_READ)]
        return "".join(line for line in lines[:-6] if _LINES_READ[0] in line) + "".join(lines[-6:])

    def evidence(self):
        """With the latest rows of each session, in the form that the tests' replay.py takes."""
        with contextlib.closing(self._database()) as database:
            database.row_factory = sqlite3.Row
            rows = []
            columns = "id, parent_id, title, directory, version, time_created"
            for session in database.execute(f"SELECT {columns} FROM session").fetchall():
                rows.append({"table": "session", **session})
                for table, column in (("message", "id"), ("part", "message_id")):
                    query = f"SELECT * FROM {table} WHERE {column} IN ({_LAST_MESSAGES})"
                    for row in database.execute(query, (session["id"],)):
                        rows.append({"table": table, **row, "data": json.loads(row["data"])})
        return super().evidence() | {"rows.jsonl": "\n".join(map(json.dumps, rows))}

    def _database(self):
        return sqlite3.connect(f"file:{self.box.home / DATA}/opencode.db?mode=ro", uri=True)


class Stage(stage.Stage):
    program = "opencode"
    package = "opencode-ai"
    tested = ADAPTER.tested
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
