"""Saves what Claude Code wrote and drew at one moment, for the tests of the adapter."""

import json
import re
import shutil
from pathlib import Path

RECORDINGS = Path(__file__).parents[2] / "tests/adapters/claude/recordings"
# Rows that repeat the system prompt and the requests: nine tenths of a transcript.
_BULK = re.compile(r"api-request.*|file-history.*|attachment")
_MACHINE_ID = re.compile(r"(?<=linux:)[0-9a-f]{32}")


def save(folder, *, file, screen, transcript, now, expected, rewrite=lambda text: text):
    """`transcript` is the path that it has or would have. `rewrite` takes the sandbox out."""
    shutil.rmtree(folder, ignore_errors=True)

    def write(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_MACHINE_ID.sub("0" * 32, rewrite(text)).rstrip() + "\n")

    write("pid.json", json.dumps(file))
    write("expected.json", json.dumps({"now": now, **expected}, ensure_ascii=False))
    if screen is not None:
        write("screen.txt", screen)
    if transcript.exists():
        write("transcript.jsonl", _without_bulk(transcript))
    for path in transcript.with_suffix("").glob("subagents/agent-*"):
        text = _without_bulk(path) if path.suffix == ".jsonl" else path.read_text()
        write(f"subagents/{path.name}", text)


def _without_bulk(transcript):
    kept = []
    for line in transcript.read_text().split("\n")[:-1]:
        row = json.loads(line)
        if not _BULK.fullmatch(row["type"]):
            kept.append(line)
        elif "mcp__" in str(row.get("attachment", {}).get("addedNames")):
            names = {key: row["attachment"][key] for key in ("type", "addedNames")}
            kept.append(json.dumps({"type": "attachment", "attachment": names}))
    return "\n".join(kept)
