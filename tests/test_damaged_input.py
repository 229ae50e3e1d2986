"""No reader raises on a damaged screen, title, file or line from a host.

Each case comes from a seed. LOOKOUT_FUZZ_SECONDS has each test go on with new seeds, for that much
processor time.
"""

import itertools
import json
import os
import random
import shutil
import time

import msgspec
import pytest

from tests.adapters.test_contract import ADAPTERS, RECORDINGS, Recording, read
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.model import wording
from tmux_lookout.model.record import Agent, Dialog, Entry, in_queue_order
from tmux_lookout.monitor.rules import Facts, Timing, decide
from tmux_lookout.outputs import render, table
from tmux_lookout.remote import wire
from tmux_lookout.tmux import options

SECONDS = float(os.environ.get("LOOKOUT_FUZZ_SECONDS", "0"))
VALUES = [None, True, 0, -1, 1.5, 1e300, 10**30, -(10**18), "", " ", "a\0b", "\ud800", "../x"]
VALUES += ["x" * 40_000, "\n", "0001-01-01T00:00:00+23:00", [], [None], [[]], [{}], {}, {"": []}]
PIECES = ["", " ", "\t", "│", "┃", "─" * 30, "❯ ", "› 1. ", "● 2. "]
PIECES += [
    "漢",
    "\u0301",
    "👩‍👧",
    "9" * 30,
    "²",
]
SETTINGS = options.parse({})

pytestmark = [pytest.mark.timeout(0)] if SECONDS else []


def cases(count):
    """The source of chance for each case. A failure's captured output ends with its seed."""
    until = time.process_time() + SECONDS
    new = itertools.count(random.getrandbits(40)) if SECONDS else ()
    more = itertools.takewhile(lambda _: time.process_time() < until, new)
    for seed in itertools.chain(range(count), more):
        print(seed)
        yield random.Random(seed)


def damaged_value(value, chance):
    if not (value and isinstance(value, dict | list)) or chance.random() < 0.15:
        is_edited = isinstance(value, str) and chance.random() < 0.4
        return damaged_text(value, chance) if is_edited else chance.choice(VALUES)
    value = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.2:
        del value[key]
    else:
        value[key] = damaged_value(value[key], chance)
    return value


def damaged_text(text, chance):
    lines = text.split("\n")
    filled = [index for index, line in enumerate(lines) if line.strip()] or [0]
    for _ in range(chance.randint(1, 3)):
        index = min(chance.choice(filled[-chance.choice((8, 1000)) :]), len(lines) - 1)
        line, at = lines[index], chance.randint(0, len(lines[index]))
        edits = [
            [line[:at]],
            [line[at:]],
            [line[:at], line[at:]],
            [line[:at] + chance.choice(PIECES) + line[at + chance.randint(0, 5) :]],
            [line, chance.choice(lines)],
        ]
        lines[index : index + chance.choice((1, 1, 1, 2, 5))] = chance.choice(edits)
    return "\n".join(chance.choice((lines, lines, lines, lines[index:], lines[: index + 1])))


def damaged_json(text, chance):
    try:
        return json.dumps(damaged_value(json.loads(text), chance))
    except ValueError:
        return damaged_text(text, chance)


def damage_files(recording, home, chance):
    paths = sorted(p for p in home.rglob("*") if p.suffix in (".json", ".jsonl", ".log"))
    for path in chance.sample(paths, min(len(paths), 2)):
        text = path.read_text(errors="replace")
        rows = [text] if path.suffix == ".json" else text.split("\n")
        for index in chance.choices(range(len(rows))[-12:], k=3):
            rows[index] = damaged_json(rows[index], chance)
        path.write_text("\n".join(rows), errors="replace")
    if writer := getattr(recording.process, "writer", None):
        name = chance.choice(("message", "part"))
        for row_id, data in writer.execute(f"SELECT id, data FROM {name}").fetchall():
            if chance.random() < 0.5:
                new = damaged_json(data, chance).encode(errors="replace").decode()
                writer.execute(f"UPDATE {name} SET data = ? WHERE id = ?", (new, row_id))


def show_everywhere(entry):
    msgspec.json.encode(entry)
    render.label(entry, 80, SETTINGS, True).encode()
    render.segment(wording.counts([entry]), entry, SETTINGS, time.time(), True)
    table.of(in_queue_order([entry, entry])).encode()


@pytest.mark.parametrize("program", ADAPTERS)
def test_an_agent_with_damaged_files_titles_and_screens(program, tmp_path, monkeypatch):
    monkeypatch.delenv(ADAPTERS[program].folder_variable or "NONE", raising=False)
    for number, chance in enumerate(cases(15)):
        (home := tmp_path / str(number)).mkdir()
        monkeypatch.setenv("HOME", str(home))
        folder = chance.choice(RECORDINGS[program])
        recording = Recording(program, folder, home)
        for step in range(8):
            if chance.random() < 0.3:
                damage_files(recording, home, chance)
                recording.find()
            shown = chance.choice((folder, folder, chance.choice(RECORDINGS[program])))
            title, text = (read(shown / name) or "" for name in ("title.txt", "screen.txt"))
            title = damaged_text(title, chance).replace("\n", "") if step % 4 == 3 else title
            columns = chance.choice((110, 110, max(map(len, text.split("\n"))) or 1, 1, 40))
            view = View(True, title, Screen(damaged_text(text, chance), columns))
            now = recording.now + step * chance.choice((0.1, 3))
            if observed := recording.session.observe(view, now):
                facts = Facts(pid=1, program=program, pane="%1")
                show_everywhere(decide(observed, facts, Timing(0, 600), now)[0])
        shutil.rmtree(home)


def test_a_damaged_line_from_a_host():
    dialog = Dialog("id", "make", True, ("Yes", "No"))
    agent = Agent(pid=7, name="api", state="awaiting_permission", dialog=dialog, until=None)
    messages = [wire.Put(Entry(agent=agent, began=1.0)), wire.Gone(7), wire.Beat(1.0)]
    lines = wire.encode([*messages, wire.Hello("a"), wire.Result("done", "")]).decode().splitlines()
    understood = 0
    for chance in cases(1000):
        line = chance.choice((*lines, *lines[:1] * 10))
        for _ in range(chance.randint(1, 2)):
            line = chance.choice((damaged_json,) * 9 + (damaged_text,))(line, chance)
        try:
            message = wire.decode(line.encode(errors="replace"))
        except msgspec.DecodeError:
            continue
        if isinstance(message, wire.Put):
            show_everywhere(message.entry)
            understood += 1
    assert understood > 100
