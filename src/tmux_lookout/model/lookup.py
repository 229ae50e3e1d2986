"""Finds the agent that a user means."""

from collections.abc import Callable, Collection

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Entry


def find(wanted: str, entries: Collection[Entry]) -> Entry:
    """`wanted` is a pid, a %pane, a name, or the start of a session id; after `host:` if far."""
    wanted = wanted.strip()
    candidates = [
        (entry, wanted.removeprefix(f"{host}:") if host else wanted)
        for entry in entries
        if not (host := entry.agent.host) or wanted.startswith(f"{host}:")
    ]
    for means in _WAYS:
        found = [entry for entry, word in candidates if word and means(entry, word)]
        if len(found) == 1:
            return found[0]
        if found:
            pids = ", ".join(str(pid) for pid in sorted(entry.agent.pid for entry in found)[:10])
            raise LookoutError(
                f"{len(found)} agents match {wanted!r}: name one by its pid ({pids})"
            )
    raise LookoutError(f"no agent matches {wanted!r}: see lookout list")


_WAYS: tuple[Callable[[Entry, str], bool], ...] = (
    lambda entry, word: word == str(entry.agent.pid),
    lambda entry, word: entry.owns_pane and word == entry.agent.pane,
    lambda entry, word: word == entry.agent.name,
    lambda entry, word: entry.owns_pane and word == entry.agent.target,
    lambda entry, word: word.casefold() == (entry.agent.name or "").casefold(),
    lambda entry, word: (entry.agent.session_id or "").startswith(word.lower()),
)
