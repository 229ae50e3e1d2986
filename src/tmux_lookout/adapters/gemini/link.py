"""Tells which chat file belongs to a process. No file names its pid, and none is held open.

A process opens its first session as it starts, and logs all that is typed under that session's id.
So the first session is found by its time, or else by a prompt that the pane shows, and the log
leads from there through each `/clear` and `/resume`. Where two would fit, there is no link.
"""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterable, Mapping
from typing import ClassVar, TypeVar

import psutil

from tmux_lookout.adapters.gemini import launch, project
from tmux_lookout.adapters.gemini.chat import start_of
from tmux_lookout.adapters.gemini.project import SHORT_ID, ChatFile, Project, Typed
from tmux_lookout.system import processes
from tmux_lookout.system.processes import Process

_STARTS_WITHIN, _STARTS_DIFFER_BY, _WRITES_WITHIN, _CHOOSES_WITHIN = 20.0, 10.0, 5.0, 120.0
_MINUTE = 60
_CLEAR, _RESUME = re.compile(r"/(?:clear|new)$"), re.compile(r"/(?:resume|chat)")
T = TypeVar("T")


class Link:
    """`first` is the id of the first session, if an earlier watcher has found it."""

    _scan: ClassVar[tuple[float, list[Process]]] = 0.0, []

    def __init__(self, process: Process, config_dir: str, first: str | None) -> None:
        self.first = first or launch.named_session(process)
        self.project: Project | None = None
        self.chat: ChatFile | None = None
        self.started = _start_of(process)
        self._process, self._config_dir, self._cwd = process, config_dir, ""
        self._of_others: set[str | None] = set()
        self._earlier: Project | None = None
        self._is_unchecked = False

    @property
    def session_id(self) -> str | None:
        if self.chat is None:
            return None
        is_first = (self.first or "")[:SHORT_ID] == self.chat.short_id
        return self.chat.id or (self.first if is_first else None)

    @property
    def typed(self) -> list[Typed]:
        """What is known to have been typed in this process."""
        own = (self.first, self.chat and self.chat.id)
        return [each for each in self.project.typed if each.instance in own] if self.project else []

    def update(self, cwd: str, known: Mapping[int, str | None]) -> None:
        """`known` has the first sessions of other processes, by pid."""
        if self.project is None or cwd != self._cwd:
            folder, self._cwd = project.folder_of(self._config_dir, cwd), cwd
            self.project, self.chat = Project(folder, self.started) if folder else None, None
        if self.project is None:
            return
        self._of_others.update(name for pid, name in known.items() if pid != self._process.pid)
        has_news, last = self.project.read_log(), self.typed[-1:]
        may_switch = has_news or any(_CLEAR.match(t.text) or _RESUME.match(t.text) for t in last)
        if self.chat and not may_switch:
            with contextlib.suppress(OSError):
                self.chat.follow(os.stat(self.chat.path))
                return
        chats = self.project.chats()
        if self.first is None:
            self.first = self._first_by_time(self.project, chats, known)
            self._is_unchecked = bool(self.typed)
        self.chat = self._current(self.project, chats)

    def take_screen(self, prompt: str, taken_by: float, *, is_unused: bool) -> None:
        """The pane shows that prompt, if any. Each chat that has it had got it by that time."""
        # If its own file was deleted, the time may have led to that of a process that has ended.
        if self._is_unchecked and is_unused and self.chat and _is_prompted(self.chat, self.started):
            self._of_others.add(self.first)
            self.first = self.chat = None
        self._is_unchecked = False
        if self.first is None and self.project and (start := start_of(prompt)):
            chats = self.project.chats()
            having = _only(c for c in chats.values() if c.reader.took(prompt, 0, math.inf))
            # Two writers can cost the log an entry, so the chats have to agree with it.
            if having and having.reader.took(prompt, self.started, taken_by):
                self.first = _only(
                    {each.instance for each in self.project.typed if each.text.startswith(start)}
                )
                self.chat = self._current(self.project, chats)

    def take_session(self, session_id: str) -> None:
        """The agent's record has that session."""
        if (
            self.first is None
            and self.project
            and (chat := self.project.chats().get(session_id[:SHORT_ID]))
        ):
            self.first = _only({t.instance for t in self.project.typed if _has_taken(chat, t)})
            self.chat = chat

    def _first_by_time(
        self, shared: Project, chats: Mapping[str, ChatFile], known: Mapping[int, str | None]
    ) -> str | None:
        cleared = [each.at for each in shared.typed if _CLEAR.match(each.text)]
        logged = {each.instance for each in shared.typed}
        opened = {
            chat.id: at
            for chat in chats.values()
            # A headless run logs no prompt.
            if chat.id and (chat.id in logged or not _is_prompted(chat, self.started))
            for at in (chat.resumed_at, chat.started_at)
            if 0 <= at - self.started < _STARTS_WITHIN
            and not any(0 <= at - clear < _WRITES_WITHIN for clear in cleared)
        }
        nameless = (chat.minute - self.started for chat in chats.values() if chat.id is None)
        if not opened or any(-_MINUTE < offset < _STARTS_WITHIN for offset in nameless):
            return None
        starts = []
        for rival in self._rivals(max(opened.values())):
            if first := known.get(rival.pid) or launch.named_session(rival):
                self._of_others.add(first)
            else:
                starts.append(_start_of(rival))
        opened = {name: at for name, at in opened.items() if name not in self._of_others}
        earlier = [at for at in starts if 0 <= self.started - at < _STARTS_WITHIN]
        if earlier and not self._have_opened(shared, earlier):
            return None
        later = [at for at in starts if at > self.started]
        until = min([min(opened.values(), default=0) + _STARTS_DIFFER_BY, *later])
        return _only(name for name, at in opened.items() if at < until)

    def _have_opened(self, shared: Project, starts: list[float]) -> bool:
        """Whether the processes that started then had all opened a session before this one began."""
        self._earlier = self._earlier or Project(shared.folder, self.started - _STARTS_WITHIN)
        chats = self._earlier.chats().values()
        opened = [max(chat.started_at, chat.resumed_at) for chat in chats]
        return all(
            sum(start <= at < self.started for at in opened) >= sum(at >= start for at in starts)
            for start in starts
        )

    def _current(self, shared: Project, chats: Mapping[str, ChatFile]) -> ChatFile | None:
        chat = chats.get((self.first or "")[:SHORT_ID]) if shared.has_all_typed else None
        for typed in shared.typed:
            if typed.instance not in (self.first, chat and chat.id):
                continue
            if _CLEAR.match(typed.text):
                new = (c for c in chats.values() if 0 <= c.started_at - typed.at < _WRITES_WITHIN)
                chat = _only(new)
            elif _RESUME.match(typed.text):
                resumed = [c for c in chats.values() if c.resumed_at >= typed.at]
                chat = self._chosen(shared, typed, resumed) if resumed else chat
            elif chat is None:
                chat = _only(c for c in chats.values() if _has_taken(c, typed))
        return chat

    def _chosen(self, shared: Project, asked: Typed, resumed: list[ChatFile]) -> ChatFile | None:
        """The user may have closed the list instead, and another process have resumed that one."""
        chat = _only(resumed)
        if chat is None or chat.resumed_at > asked.at + _CHOOSES_WITHIN:
            return None
        others = [_start_of(rival) + _STARTS_WITHIN for rival in self._rivals(chat.resumed_at)]
        others += [
            each.at + _CHOOSES_WITHIN
            for each in shared.typed
            if each.instance != asked.instance and _RESUME.match(each.text)
        ]
        return None if any(at > chat.resumed_at for at in others) else chat

    def _rivals(self, started_by: float) -> list[Process]:
        """The other processes in its folder, in a pane or not. One scan serves many agents."""
        if Link._scan[0] <= started_by:
            now, everyone = time.time(), filter(None, map(processes.live, psutil.pids()))
            Link._scan = now, [*filter(launch.is_gemini, everyone)]
        others = (each for each in Link._scan[1] if each.pid != self._process.pid)
        return [each for each in others if each.cwd() == self._cwd]


def _is_prompted(chat: ChatFile, since: float) -> bool:
    return chat.reader.took("", since, math.inf)


def _has_taken(chat: ChatFile, typed: Typed) -> bool:
    return chat.reader.took(typed.text, typed.at, typed.at + _STARTS_DIFFER_BY)


def _start_of(process: Process) -> float:
    return (process.ticks and processes.started_at(process.pid)) or process.started


def _only(found: Iterable[T]) -> T | None:
    match [*found]:
        case [one]:
            return one
    return None
