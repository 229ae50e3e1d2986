"""Finds the agent that a user means."""

import os
from collections.abc import Callable, Collection

from tmux_lookout.errors import LookoutError
from tmux_lookout.model import wording
from tmux_lookout.model.record import Agent, Entry
from tmux_lookout.system.text import cut

_MOST_LISTED = 10
_LEAST_OF_SESSION_ID = 8


def find(wanted: Agent | int | str, entries: Collection[Entry]) -> Entry:
    """Tries each of `_WAYS` in turn. A far agent is named after `host:`."""
    wanted = selector(wanted) if isinstance(wanted, Agent) else str(wanted).strip()
    candidates = [
        (entry, wanted.removeprefix(prefix))
        for entry in entries
        if wanted.startswith(prefix := _host_prefix(entry.agent))
    ]
    for means in _WAYS:
        found = [entry for entry, word in candidates if word and means(entry, word)]
        if len(found) == 1:
            return found[0]
        if found:
            agents = sorted((entry.agent for entry in found), key=lambda agent: agent.pid)
            listed = [*map(_describe, agents[:_MOST_LISTED]), *["…"] * (len(found) > _MOST_LISTED)]
            raise LookoutError(
                f"{len(found)} agents match {wanted!r}: name one by its pid: {', '.join(listed)}"
            )
    raise LookoutError(f"no agent matches {wanted!r}: see lookout list")


def selector(agent: Agent) -> str:
    """The word that finds this very agent."""
    return f"{_host_prefix(agent)}{agent.pid}"


def _host_prefix(agent: Agent) -> str:
    return f"{agent.host}:" if agent.host else ""


def _describe(agent: Agent) -> str:
    about = " on ".join(cut(part, 40) for part in (wording.name(agent), agent.branch) if part)
    return f"{selector(agent)} ({about})"


def _is_among(word: str, *names: str | None) -> bool:
    return word.casefold() in (name.casefold() for name in names if name)


def _is_part(entry: Entry, word: str) -> bool:
    # The pid or the pane of an agent that has gone must not select another.
    is_number = word.removeprefix("%").isdecimal()
    names = (entry.agent.name or "", *entry.former_names)
    is_part = any(word.casefold() in name.casefold() for name in names)
    return not is_number and (is_part or _starts_session_id(entry, word))


def _starts_session_id(entry: Entry, word: str) -> bool:
    return (entry.agent.session_id or "").startswith(word.lower())


_WAYS: tuple[Callable[[Entry, str], bool], ...] = (
    lambda entry, word: word == str(entry.agent.pid),
    lambda entry, word: entry.owns_pane and word == entry.agent.pane,
    lambda entry, word: word == entry.agent.name,
    lambda entry, word: entry.owns_pane and word == entry.agent.target,
    lambda entry, word: _is_among(word, entry.agent.name),
    lambda entry, word: _is_among(word, *entry.former_names),
    lambda entry, word: _is_among(
        word, entry.agent.branch, os.path.basename(entry.agent.cwd or "")
    ),
    lambda entry, word: _is_among(word, entry.agent.repo),
    lambda entry, word: len(word) >= _LEAST_OF_SESSION_ID and _starts_session_id(entry, word),
    _is_part,
    _starts_session_id,
)
