"""Runs the real Claude Code."""

import contextlib
import json
import re
import time

from scenarios.claude.steps import LATE, bash
from scenarios.shared import pane, stage
from scenarios.shared.fake_api import KEY
from tmux_lookout.adapters.claude.versions import TESTED

# Nothing on the screen or on disk tells when this is over.
_DEAF_FOR = 0.5
# Rows that repeat the system prompt and the requests: nine tenths of a transcript.
_BULK = re.compile(r"api-request.*|file-history.*|attachment")


class Claude(pane.Pane):
    def is_agent(self, process):
        """Its `.key` file is there even before its pid file."""
        return any(self.box.config_dir.glob(f"sessions/{process.pid}.*"))

    def is_ready(self):
        return self.file.get("status") == "idle" and "\n❯" in self.screen

    def has_typed(self, text):
        return text in self.screen.rpartition("\n❯")[2]

    def launch(self, *arguments, mode="manual"):
        return super().launch("--permission-mode", mode, *arguments)

    @property
    def file(self):
        """Its pid file; empty while there is none."""
        return next((file for file in self.stage.pid_files() if file["pid"] == self.pid), {})

    @property
    def transcript(self):
        slug = re.sub("[^A-Za-z0-9]", "-", (file := self.until(lambda: self.file))["cwd"])
        return self.box.config_dir / "projects" / slug / f"{file['sessionId']}.jsonl"

    def reply(self, key):
        """Presses a key in the dialog, once that takes keys: it drops those of its first moment."""
        self.until(lambda: self.file.get("status") == "waiting" or "❯ 1. " in self.screen)
        time.sleep(_DEAF_FOR)
        self.keys(key)

    def trust(self):
        self.shows("Yes, I trust")
        time.sleep(_DEAF_FOR)
        self.keys("Down")
        self.shows("❯ Yes, I trust")
        self.keys("Enter")

    def describe(self):
        return f"{self.file}\n{self.screen}"

    def evidence(self):
        file, transcript = self.file, self.transcript
        files = {"pid.json": json.dumps(file)}
        if file["status"] == "waiting":
            files["screen.txt"] = self.screen
        if transcript.exists():
            files["transcript.jsonl"] = self.without_bulk(transcript)
        for path in transcript.with_suffix("").glob("subagents/agent-*"):
            text = self.without_bulk(path) if path.suffix == ".jsonl" else path.read_text()
            files[f"subagents/{path.name}"] = text
        return files

    def without_bulk(self, path):
        kept = []
        for line in path.read_text().split("\n")[:-1]:
            row = json.loads(line)
            if not _BULK.fullmatch(row["type"]):
                kept.append(line)
            elif "mcp__" in str(row.get("attachment", {}).get("addedNames")):
                names = {key: row["attachment"][key] for key in ("type", "addedNames")}
                kept.append(json.dumps({"type": "attachment", "attachment": names}))
        return "\n".join(kept)


class Stage(stage.Stage):
    program = "claude"
    package = "@anthropic-ai/claude-code"
    tested = TESTED
    pane_class = Claude
    command_tool = "Bash"

    def set_up(self):
        settings = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(self.box.home / "work"): {"hasTrustDialogAccepted": True}},
        }
        self.write(".claude.json", settings)
        return {
            "ANTHROPIC_API_KEY": f"sk-ant-{KEY}",
            "ANTHROPIC_BASE_URL": self.api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
        }

    def command(self, text):
        return bash(text, gap=LATE)

    def configure(self, **settings):
        """Writes the user's `settings.json`, such as `tui="default"` for the classic renderer."""
        self.write(".claude/settings.json", settings)

    def keep_border_rows(self):
        """2.1.358 can garble a job that it attaches while the row for our label resizes the pane."""
        self.box.tmux("set", "-g", "pane-border-status", "top")

    def pid_files(self):
        found = []
        for path in self.box.config_dir.glob("sessions/*.json"):
            with contextlib.suppress(OSError, ValueError):  # caught in the middle of a rewrite
                found.append(json.loads(path.read_text()))
        return found
