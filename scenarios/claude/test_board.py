"""The board as an inbox: eight real agents in 2x2 panes are cleared with no visit."""

import json
import re
import time

from scenarios.claude.driver import Claude
from scenarios.claude.steps import LATE, ask, bash, plan, question
from scenarios.shared.pane import PATIENCE
from scenarios.shared.steps import Reply, call
from tmux_lookout.adapters.claude.versions import TESTED

SCRIPT = [f"echo line{number:02} >> made" for number in range(12)]
NEW_LINES = [f"new{number:02}" for number in range(8)]
PLAN = ["# Add a cache", *(f"{number}. Do step{number:02} with care" for number in range(1, 40))]
LAST_WORDS = {
    "asks": "The tests pass.\n\nShall I push the branch?",
    "tells": "I renamed **three** files.",
    "lists": "Changed:\n\n- the parser\n- the printer",
    "sums": "All twelve templates are translated.",
}
REPLIES = {"asks": "yes, push it (and q, n, 1 are text)", "lists": "/now the docs\nand the tests"}


def start_in_quarters(stage, names, size):
    box, agents = stage.box, {}
    for first, *others in (names[:4], names[4:]):
        agents[first] = stage.shell(first, size=size)
        for name in others:
            where = ("-d", "-t", agents[first].pane, "-c", stage.folder(name), "-PF", "#{pane_id}")
            agents[name] = Claude(stage, box.tmux("split-window", *where, "bash", "--norc"))
            box.tmux("select-layout", "-t", agents[first].pane, "tiled")
    for name, claude in agents.items():
        claude.launch("--name", name, mode="plan" if name == "plan" else "manual")
    return {name: claude.ready() for name, claude in agents.items()}


def selected(client):
    return next((found[1] for found in re.finditer(r"─ (\w+) · ", client.text)), None)


def read_to_the_end(client, offer):
    """All that the card shows, page by page, until it offers that key."""
    seen = ""
    while True:
        screen = client.until(lambda: re.search(rf"\d+ more: Space|{offer}", client.text), PATIENCE)
        seen += screen.string
        if screen[0] == offer:
            return seen
        client.type(" ")
        client.until(lambda screen=screen: screen[0] not in client.text)


def prompts(claude):
    rows = map(json.loads, claude.transcript.read_text().splitlines())
    return json.dumps([row["message"]["content"] for row in rows if row["type"] == "user"])


def test_eight_agents_are_read_and_cleared_with_two_keys_each(stage, version):
    box = stage.box
    # Each version takes one of the sizes.
    columns, rows = (120, 35) if version == TESTED[0] else (80, 24)
    box.lookout("start")
    client = box.attach(columns=columns, rows=rows)
    note = stage.folder("edit") / "note.txt"
    note.write_text("hello\n")
    change = {"file_path": str(note), "old_string": "hello", "new_string": "\n".join(NEW_LINES)}
    turns = {
        "script": [bash("\n".join(SCRIPT), LATE, description="Number the lines")],
        "edit": [call("Read", file_path=str(note)), call("Edit", **change)],
        "plan": plan("\n".join(PLAN)),
        "question": [ask(question("Which database?"))],
        **{name: [Reply(words)] for name, words in LAST_WORDS.items()},
    }
    agents = start_in_quarters(stage, list(turns), (columns, rows - 1))
    for name, steps in turns.items():
        agents[name].play(*steps)
    for name, claude in agents.items():
        claude.record(group="done" if name in LAST_WORDS else "waiting")
    box.tmux("set-hook", "-g", "session-window-changed", "set -g @visited yes")

    client.press("B")
    client.until(lambda: selected(client), PATIENCE)
    dialogs = {
        "script": ("y allow", "y", ["Number the lines", *SCRIPT]),
        "edit": ("y allow", "y", ["note.txt", "-hello", *(f"+{line}" for line in NEW_LINES)]),
        "plan": ("y allow", "y", ["Add a cache", *PLAN[1:]]),
        "question": (" choose ", "2", ["Which database?", "Use Alpha", "Use Beta"]),
    }
    order = []
    while len(order) < len(agents):
        name = client.until(lambda: (now := selected(client)) not in order and now, PATIENCE)
        order.append(name)
        if name in dialogs:
            offer, key, parts = dialogs[name]
            seen = read_to_the_end(client, offer)
            assert not [part for part in parts if part not in seen], seen
            client.type(key)
            client.shows("Enter sends it")
            client.type("\r")
            client.shows(f"{name}: answered", PATIENCE)
            continue
        # An agent that was answered is done again, and comes after these.
        client.shows("r reply", PATIENCE)
        for line in filter(None, LAST_WORDS[name].split("\n")):
            client.shows(line.replace("**", "").removeprefix("- "))
        time.sleep(0.2)  # a second `m` at once would pass for a held key
        client.type("r" + REPLIES[name] + "\r" if name in REPLIES else "m")
        client.shows(f"{name}: {'has your reply' if name in REPLIES else 'marked read'}", PATIENCE)

    assert order[4] == "asks"
    made = stage.folder("script") / "made"
    agents["script"].until(lambda: made.exists() and len(made.read_text().split()) == len(SCRIPT))
    agents["edit"].until(lambda: note.read_text().split() == NEW_LINES)
    agents["plan"].until(lambda: "approved your plan" in prompts(agents["plan"]))
    agents["question"].until(lambda: "Beta" in prompts(agents["question"]))
    for name, claude in agents.items():
        if name in REPLIES:
            claude.until(lambda c=claude, n=name: json.dumps(REPLIES[n])[1:-1] in prompts(c))
        elif name in LAST_WORDS:
            claude.record(group="idle")
    assert (box.pane_of(client), box.format("#{@visited}")) == ("%0", "")


def test_several_questions_are_answered_with_ticks_and_text(stage):
    claude = stage.start("api")
    parts = question("Which parts?", "Parts", ("Alpha", "Beta", "Gamma"), several=True)
    claude.play(ask(parts, question("Which name?", "Name")))
    board = stage.box.terminal("lookout", "board", columns=40, rows=30)
    for offer, keys, proposal in (
        (" tick ", "1", 'Tick: "Alpha"?'),
        ("[x] Alpha", "3", 'Tick: "Alpha", "Gamma"?'),
        ("Which name?", "rmy own\r", 'Answer: "my own"?'),
        ("Submit answers", "1", 'Choose: "Submit answers"?'),
    ):
        board.until(lambda o=offer: o in board.text and "Sending" not in board.text, PATIENCE)
        board.type(keys)
        board.shows(proposal)
        if offer != " tick ":
            board.type("\r")
            board.loses(proposal)
    claude.until(lambda: all(part in prompts(claude) for part in ("Alpha, Gamma", "my own")))
