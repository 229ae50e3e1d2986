"""Tells which session a process shows, from the log, its command line and its pane's title."""

import re

from tmux_lookout.adapters.opencode.database import Database, Stored
from tmux_lookout.adapters.opencode.log import STARTS_WITHIN, Log, Run
from tmux_lookout.model.call import legible
from tmux_lookout.system.processes import Process, started_at

_HOME, _PREFIX = "OpenCode", "OC | "
_UNNAMED = re.compile(r"(New|Child) session - \d{4}-\S+")


def is_its_title(title: str | None) -> bool:
    return title == _HOME or (title or "").startswith(_PREFIX)


def name_in(title: str | None) -> str | None:
    return title.removeprefix(_PREFIX) if title and title.startswith(_PREFIX) else None


def name_of(session: Stored) -> str | None:
    return None if _UNNAMED.fullmatch(session.title) else session.title


def _is_shown(session: Stored, title: str) -> bool:
    name, shown = name_of(session), name_in(title)
    if name is None or shown is None:
        return name == shown
    is_cut = shown.endswith("…") and legible(name).startswith(legible(shown))
    return is_cut or legible(name) == legible(shown)


class Link:
    """The session is the one that it last prompted or was started on, as long as the title agrees.

    Opening another session is not logged. Then the title has to fit only one session in its folder.
    """

    def __init__(self, process: Process, log: Log, first_id: str | None) -> None:
        self.log = log
        self.started = started_at(process.pid) if process.ticks else process.started
        self.run: Run | None = None
        self.has_started = self.has_set_title = False
        """Until then, its pane may show what a killed agent has left there."""
        self._process, self._folder = process, process.cwd()
        self._run_name: str | None = None
        self._id = first_id
        self._title: str | None = None
        self._fitting_title: str | None = None
        self._left_at: dict[str, float] = {}

    def follow(self, title: str | None, now: float) -> None:
        self.log.follow()
        self._run_name = self._run_name or self.log.run_of(self._process)
        names = (
            [self._run_name] if self._run_name else self.log.runs_begun(self.started, self._folder)
        )
        self.run = self.log.runs.get(names[0]) if len(names) == 1 else None
        is_new = is_its_title(title) and self._title not in (None, title)
        self.has_set_title |= is_new or now > self.started + STARTS_WITHIN
        self.has_started |= self.has_set_title or bool(names)
        self._title = title

    def session(self, database: Database, now: float) -> Stored | None:
        prompts = self.run.prompts if self.run else {}
        ids = [each for each, at in prompts.items() if at > self._left_at.get(each, 0)]
        ids.sort(key=prompts.__getitem__, reverse=True)
        stored = (database.session(each) for each in (*ids, self._id) if each)
        likely = (each for each in stored if each and not each.parent_id)
        title, before = self._title or "", database.session(self._id) if self._id else None
        if not is_its_title(title):
            found = next(likely, None)
        elif found := next((each for each in likely if _is_shown(each, title)), None):
            self._fitting_title = title
        elif title == self._fitting_title and before:  # a new name reaches the title a little late
            found = before
        elif found := self._by_title(database, title):
            self._fitting_title = title
        elif not self._fitting_title and now < self.started + STARTS_WITHIN:
            found = before  # it is still opening the one that its command line names
        # One with no name may not be left: opencode can lose a new name that the title still shows.
        if self._fitting_title and before and before != found and name_of(before):
            self._left_at[before.id] = now
        if found or self._fitting_title:
            self._id = found.id if found else None
        return found

    def is_run_by_another(self, session: Stored) -> bool:
        """Two instances can show one session, and only the one that prompted it works on it."""
        run, at = self.log.last_to_prompt(session.id)
        return self.run is not None and run is not self.run and at > self.started

    def _by_title(self, database: Database, title: str) -> Stored | None:
        if not (self.has_set_title and (name := name_in(title))):
            return None
        # A subagent's session can be looked at from the one that started it.
        ids = {
            each.parent_id or each.id
            for each in database.titled(name.rstrip("…\ufffd"))
            if _is_shown(each, title) and each.folder == self._folder
        }
        ids = ids & {self._id} or ids
        only = database.session(ids.pop()) if len(ids) == 1 else None
        return only if only and not (only.parent_id or self.is_run_by_another(only)) else None
