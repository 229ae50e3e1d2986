"""Compares all that `lookout watch` ever said with the waits that a scenario really caused."""

import json
import os
from collections import Counter, defaultdict
from itertools import groupby

from rig import until
from scenarios.shared import recording

COLUMNS = ("waits", "missed waits", "false waits", "wrong details")
_RECORDED_FIELDS = ("state", "reason", "tool", "tool_args_summary")


class Witness:
    def __init__(self, box):
        self._box = box
        self._log = box.root / "events"
        self._waits = defaultdict(list)
        self._counts = Counter(dict.fromkeys(COLUMNS, 0))
        with self._log.open("w") as log:
            box.spawn("lookout", "watch", "--json", stdout=log)
        until(lambda: "ready" in self._log.read_text())

    def events(self, agent=None):
        rows = map(json.loads, self._log.read_text().split("\n")[:-1])
        return [e for e in rows if "pid" in e and (agent is None or e["pid"] == agent.pid)]

    def sees(self, agent, state, *, keep=None, needs_screen=False, **fields):
        """Waits until the event stream and `lookout list` both give the agent those fields.

        With LOOKOUT_TEST_RECORD set, `keep` names the recording that is saved of this moment.
        `needs_screen` notes in it that nothing else tells the group.
        """
        expected, log = {"state": state, **fields}, self._box.log

        def latest():
            return (self.events(agent) or [{}])[-1]

        agent.until(lambda: expected.items() <= latest().items(), lambda: f"{latest()}\n{log()}")
        record = agent.record(**expected)
        kept = {name: value for name, value in expected.items() if name in _RECORDED_FIELDS}
        self._keep(agent, keep, kept | ({"needs_screen": True} if needs_screen else {}))
        return record

    def sees_wait(self, agent, state, tool=None, summary=None, *, also=(), **options):
        """The same for a wait. `also` holds other true (tool, summary) pairs that may come first."""
        self._waits[agent.pid].append({(tool, summary), *also})
        self._counts["waits"] += 1
        fields = {"group": "waiting", "tool": tool, "tool_args_summary": summary}
        try:
            return self.sees(agent, state, **fields, **options)
        except AssertionError:
            is_waiting = any(e["group"] == "waiting" for e in self.events(agent)[-1:])
            self._counts["wrong details" if is_waiting else "missed waits"] += 1
            raise

    def sees_dialog(self, agent, *details, **options):
        """The same, and then until its dialog has been read from the pane."""
        record = self.sees_wait(agent, *details, **options)
        if not record["dialog"]:
            agent.until(lambda: self.events(agent)[-1]["dialog"])
        return self.events(agent)[-1]

    def sees_gone(self, agent, *, keep=None):
        """Waits until it has left the event stream. It must not have been called crashed."""
        agent.until(
            lambda: self.events(agent)[-1]["event"] == "gone", lambda: self.events(agent)[-1]
        )
        assert "crashed" not in {event["state"] for event in self.events(agent)}
        self._keep(agent, keep, {"state": None})

    def values(self, agent, field):
        """All that the field has ever been, other than null."""
        return {event[field] for event in self.events(agent)} - {None}

    def times_done(self, agent):
        """How often it has entered the group `done`."""
        groups = groupby(event["group"] for event in self.events(agent))
        return sum(group == "done" for group, _ in groups)

    def tally(self):
        """The scenario's row of the table, and the events that count against it."""
        faults = []
        for pid in {event["pid"] for event in self.events()}:
            ahead, spare, was_waiting = self._waits[pid], len(self._waits[pid]), False
            for event in (e for e in self.events() if e["pid"] == pid):
                is_waiting = event["group"] == "waiting" and event["event"] != "gone"
                if is_waiting and not was_waiting and (spare := spare - 1) < 0:
                    faults.append(("false waits", event))
                was_waiting = is_waiting
                detail = (event["tool"], event["tool_args_summary"])
                if is_waiting and detail[1] is not None:
                    # Details come in the order of the dialogs, and never go back to an older one.
                    place = next((i for i, true in enumerate(ahead) if detail in true), None)
                    if place is None:
                        faults.append(("wrong details", event))
                    ahead = ahead[place:]
        counts = self._counts + Counter(column for column, _ in faults)
        return [counts[column] for column in COLUMNS], faults

    def _keep(self, agent, name, expected):
        if name and os.environ.get("LOOKOUT_TEST_RECORD"):
            recording.save(agent, name, expected)
