"""What a session's transcript, and those of its subagents, say that it is doing."""

import contextlib
import functools
import heapq
import os
import re
import time
from pathlib import Path

from msgspec import Struct

from tmux_lookout.adapters.base import Context
from tmux_lookout.adapters.claude.conversation import Conversation, Standing, Turn
from tmux_lookout.adapters.claude.summary import SUBAGENT_TOOLS, describe
from tmux_lookout.adapters.jsonl import Tail
from tmux_lookout.model.call import Call
from tmux_lookout.system.files import is_plain_name, read_field

_SEARCH_EVERY = 2.0
_MAX_SUBAGENTS = 32
_subagent_reader = functools.partial(Conversation, of_subagent=True)


class Subagent(Struct, frozen=True):
    """A subagent that is still at work."""

    task: Call
    standing: Standing


class Activity(Struct, frozen=True, kw_only=True):
    """Where an agent's own conversation stands, and those of its subagents."""

    main: Standing
    """Its `turn` is None if the file is there and no message in it was understood."""
    subagents: tuple[Subagent, ...] = ()
    progress_at: float = 0.0
    """The latest progress of the agent or of any subagent."""
    mcp_tools: tuple[str, ...] = ()
    context: Context


class Transcript:
    """The transcript files of one session. None of them stays open between reads."""

    def __init__(self, config_dir: Path, session_id: str, cwd: str | None) -> None:
        self._projects = config_dir / "projects"
        self._name = f"{session_id}.jsonl" if is_plain_name(session_id) else None
        self._usual_path = f"{usual_folder(config_dir, cwd)}/{self._name}"
        self._searched_at = float("-inf")
        self._main: Tail[Conversation] | None = None
        self._subagents: dict[str, tuple[Tail[Conversation], Call]] = {}

    def read(self) -> Activity | None:
        """None if there is no transcript. Only calls `stat` when nothing was added."""
        main = self._follow_main()
        if main is None:
            return None
        self._follow_subagents(main.path.removesuffix(".jsonl") + "/subagents")
        conversation = main.reader
        standing = conversation.standing(main.written_at)
        everyone = [
            Subagent(task, tail.reader.standing(tail.written_at))
            for tail, task in self._subagents.values()
        ]
        return Activity(
            main=standing,
            subagents=tuple(
                subagent
                for subagent in everyone
                if subagent.standing.turn is Turn.OPEN
                and subagent.standing.progress_at > conversation.subagents_over_at
            ),
            progress_at=max([standing.progress_at, *(s.standing.progress_at for s in everyone)]),
            mcp_tools=conversation.mcp_tools,
            context=conversation.context,
        )

    def search_again(self) -> None:
        """If it was missing, it may be there now."""
        self._searched_at = float("-inf")

    def _follow_main(self) -> Tail[Conversation] | None:
        if self._main and not _follow(self._main):
            self._main = None  # it may have moved, as it does into a worktree
        if not self._main and (path := self.find()) and _follow(tail := Tail(path, Conversation)):
            self._main = tail
        return self._main

    def find(self) -> str | None:
        """The path of its own transcript."""
        if self._name is None:
            return None
        if os.path.isfile(self._usual_path):
            return self._usual_path
        if time.monotonic() < self._searched_at + _SEARCH_EVERY:
            return None
        self._searched_at = time.monotonic()
        with contextlib.suppress(OSError):
            paths = (f"{self._projects}/{slug}/{self._name}" for slug in os.listdir(self._projects))
            return max(filter(os.path.isfile, paths), key=os.path.getmtime, default=None)
        return None

    def _follow_subagents(self, folder: str) -> None:
        found = {}
        for parent, _, names in os.walk(folder):
            for name in names:
                if name.startswith("agent-") and name.endswith(".jsonl"):
                    with contextlib.suppress(OSError):
                        found[f"{parent}/{name}"] = os.stat(f"{parent}/{name}")
        latest = heapq.nlargest(_MAX_SUBAGENTS, found, key=lambda path: found[path].st_mtime)
        known, self._subagents = self._subagents, {}
        for path in sorted(latest):
            tail, task = known.get(path) or (Tail(path, _subagent_reader), _task_of(path))
            with contextlib.suppress(OSError):
                tail.follow(found[path])
                self._subagents[path] = tail, task


def usual_folder(config_dir: Path | str, cwd: str | None) -> str:
    return f"{config_dir}/projects/{re.sub('[^A-Za-z0-9]', '-', cwd or '')}"


def _follow(tail: Tail[Conversation]) -> bool:
    try:
        tail.follow(os.stat(tail.path))
    except OSError:
        return False
    return True


def _task_of(path: str) -> Call:
    description = read_field(path.removesuffix(".jsonl") + ".meta.json", "description")
    return describe(SUBAGENT_TOOLS[0], description or "")
