"""Compares all that `lookout watch` ever said with the waits that a scenario really caused."""

import json
import os
import time
from collections import Counter, defaultdict
from itertools import groupby

from rig import until
from scenarios.claude import recording

COLUMNS = ("waits", "missed waits", "false waits", "wrong details")
_RECORDED_FIELDS = ("state", "reason", "tool", "tool_args_summary")


class Witness:
    def __init__(self, stage):
        self._stage = stage
        self._log = stage.box.root / "events"
        self._waits = defaultdict(list)
        self._counts = Counter(dict.fromkeys(COLUMNS, 0))
        with self._log.open("w") as log:
            stage.box.spawn("lookout", "watch", "--json", stdout=log)
        until(lambda: "ready" in self._log.read_text())

    def events(self, claude=None):
        rows = map(json.loads, self._log.read_text().split("\n")[:-1])
        return [e for e in rows if "pid" in e and (claude is None or e["pid"] == claude.pid)]

    def sees(self, claude, state, *, keep=None, **fields):
        """Waits until the event stream and `lookout list` both give the agent those fields.

        With LOOKOUT_TEST_RECORD set, `keep` names the recording that is saved of this moment.
        """
        expected, log = {"state": state, **fields}, self._stage.box.log

        def latest():
            return (self.events(claude) or [{}])[-1]

        claude.until(lambda: expected.items() <= latest().items(), lambda: f"{latest()}\n{log()}")
        record = claude.record(**expected)
        if keep and os.environ.get("LOOKOUT_TEST_RECORD"):
            self._save(keep, claude, {k: v for k, v in expected.items() if k in _RECORDED_FIELDS})
        return record

    def sees_wait(self, claude, state, tool=None, summary=None, *, also=(), keep=None):
        """The same for a wait. `also` holds other true (tool, summary) pairs that may come first."""
        self._waits[claude.pid].append({(tool, summary), *also})
        self._counts["waits"] += 1
        fields = {"group": "waiting", "tool": tool, "tool_args_summary": summary}
        try:
            return self.sees(claude, state, keep=keep, **fields)
        except AssertionError:
            is_waiting = any(e["group"] == "waiting" for e in self.events(claude)[-1:])
            self._counts["wrong details" if is_waiting else "missed waits"] += 1
            raise

    def sees_dialog(self, claude, *details, **options):
        """The same, and then until its dialog has been read from the pane."""
        record = self.sees_wait(claude, *details, **options)
        if not record["dialog"]:
            claude.until(lambda: self.events(claude)[-1]["dialog"])
        return self.events(claude)[-1]

    def times_done(self, claude):
        """How often it has entered the group `done`."""
        groups = groupby(event["group"] for event in self.events(claude))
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

    def _save(self, name, claude, expected):
        box, file = self._stage.box, claude.file

        def rewrite(text):
            # In two steps, since a narrow pane may have wrapped the path.
            text = text.replace(str(box.home), "/home/dev").replace(str(box.root), "/home/dev/tmp")
            return text.replace(box.root.name, "x" * len(box.root.name))

        recording.save(
            recording.RECORDINGS / file["version"] / name,
            file=file,
            screen=claude.screen if file["status"] == "waiting" else None,
            transcript=claude.transcript,
            now=time.time() + 1,
            expected=expected,
            rewrite=rewrite,
        )
