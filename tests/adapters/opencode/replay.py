"""Lays out a recording of opencode. Its `rows.jsonl` has rows of the database, with their `table`."""

import json
import sqlite3
from types import SimpleNamespace

from tests.adapters import replaying

DATA = ".local/share/opencode"
_SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE session (id PRIMARY KEY, parent_id, title, directory, version, time_created);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);"""


class Writer(sqlite3.Connection):
    """Keeps the database open, as a live agent does."""

    def put(self, table, **row):
        values = [json.dumps(each) if isinstance(each, dict) else each for each in row.values()]
        marks = ", ".join("?" * len(row))
        self.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", values)

    def __del__(self):
        self.close()


def open_database(home):
    (home / DATA / "log").mkdir(parents=True, exist_ok=True)
    writer = Writer(home / DATA / "opencode.db", isolation_level=None, check_same_thread=False)
    writer.executescript(_SCHEMA)
    return writer


def replay(recording, home, process):
    writer, rows = open_database(home), recording / "rows.jsonl"
    for line in rows.read_text().splitlines() if rows.exists() else ():
        if line:
            writer.put(**json.loads(line))
    recorded = replaying.replay(recording, home, process, name="opencode", command=["opencode"])
    recorded.writer, log = writer, home / DATA / "log/opencode.log"
    # With a recorded process, the run is found as it is without /proc.
    if log.exists() and not (recording / "process.json").exists():
        position = SimpleNamespace(path=str(log.resolve()), position=log.stat().st_size)
        recorded._handle.open_files = lambda: [position]
    return recorded
