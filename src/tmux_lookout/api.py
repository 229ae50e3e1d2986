"""The Python API. The commands are thin layers over it."""

import threading
from collections.abc import AsyncIterator, Generator, Iterable, Iterator
from typing import TYPE_CHECKING, Literal

from msgspec.structs import asdict

from tmux_lookout.errors import AgentGone, LookoutError
from tmux_lookout.feed import Feed, snapshot
from tmux_lookout.model.answers import Choice, Shown
from tmux_lookout.model.lookup import find
from tmux_lookout.model.record import (
    Agent,
    Changes,
    Entry,
    Event,
    Group,
    Key,
    State,
    in_queue_order,
)
from tmux_lookout.system import paths

if TYPE_CHECKING:
    from tmux_lookout.tmux.server import Server


def agents(*, socket: str | None = None) -> list[Agent]:
    """Every agent of this user, in queue order. `socket` is a tmux server's, as in `tmux -S`."""
    return [entry.agent for entry in snapshot(paths.tmux_socket(socket))]


def watch(*, socket: str | None = None) -> Iterator[Event]:
    """A `present` event for each agent, then an event for each change, for ever."""
    for events in event_batches(Feed(paths.tmux_socket(socket))):
        yield from events


async def awatch(*, socket: str | None = None) -> AsyncIterator[Event]:
    """`watch`, for `async for`."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    feed = Feed(paths.tmux_socket(socket))
    batches = event_batches(feed)
    loop = asyncio.get_running_loop()
    with_thread = ThreadPoolExecutor(1)
    try:
        while (events := await loop.run_in_executor(with_thread, next, batches, None)) is not None:
            for event in events:
                yield event
    finally:
        feed.interrupt()
        with_thread.submit(batches.close)
        with_thread.shutdown(wait=False)


def wait(
    agent: int | str | None = None,
    *,
    until: str | Iterable[str],
    timeout: float | None = None,
    socket: str | None = None,
) -> Agent:
    """Blocks until that agent, or with None any agent, is in one of these states or groups.

    Raises TimeoutError, or AgentGone if the agent goes first.
    """
    wanted = states_and_groups([until] if isinstance(until, str) else until)
    feed = Feed(paths.tmux_socket(socket))
    timer = threading.Timer(min(timeout or 0, threading.TIMEOUT_MAX), feed.interrupt)
    timer.daemon = True
    key: Key | None = None
    try:
        for index, changes in enumerate(feed):
            away = next((a for h, a in feed.absent.items() if f"{agent}".startswith(f"{h}:")), None)
            if away and away.is_lost and key is None:
                raise LookoutError(away.message)
            if key is None and agent is not None and not away:
                key = find(agent, feed.entries.values()).key
            for entry in in_queue_order(filter(None, changes.values())):
                is_meant = agent is None or key == entry.key
                if is_meant and wanted & {entry.agent.state, entry.agent.group}:
                    return entry.agent
                if key == entry.key and entry.agent.state is State.CRASHED:
                    raise AgentGone(f"agent {agent} has crashed")
            if key and key not in feed.entries and not away:
                raise AgentGone(f"agent {agent} has gone")
            if index == 0 and timeout is not None:  # only now: a state that holds always counts
                timer.start()
    finally:
        timer.cancel()
    raise TimeoutError(f"not {' or '.join(sorted(wanted))} after {timeout:g} s")


def show(agent: Agent | int | str, *, socket: str | None = None) -> Shown:
    """All of what that agent asks or last said, unmasked. Raises Refused if there is nothing."""
    from tmux_lookout.actions.show import show

    return show(*_locate(agent, socket))


def answer(
    agent: Agent | int | str,
    dialog: str,
    *,
    allow: bool = False,
    deny: bool = False,
    choose: str | None = None,
    tick: str | Iterable[str] = (),
    say: str | None = None,
    socket: str | None = None,
) -> str:
    """Answers the dialog with that id, and says what was done. Raises Refused if no key was sent.

    Give one of `allow`, `deny`, `choose` and `tick`. `say` goes with `deny` or `tick`, or alone.
    """
    from tmux_lookout.actions.answer import answer

    choice = Choice.of(allow, deny, choose, (tick,) if isinstance(tick, str) else (*tick,), say)
    return answer(*_locate(agent, socket), dialog, choice)


def send(
    agent: Agent | int | str, text: str, *, raw: bool = False, socket: str | None = None
) -> None:
    """Gives an agent at its prompt its next prompt. Raises Refused if nothing was typed.

    With `raw`, a leading `/` or `!` and an `@` do what they do when typed.
    """
    from tmux_lookout.actions.send import send

    send(*_locate(agent, socket), text, raw=raw)


def mark(agent: Agent | int | str, *, read: bool = True, socket: str | None = None) -> None:
    """Clears that agent's `done`, or with `read=False` sets it."""
    from tmux_lookout.actions.mark import mark

    server, entry = _locate(agent, socket)
    mark(server.socket, entry, read=read)


def _locate(agent: Agent | int | str, socket: str | None) -> "tuple[Server, Entry]":
    from tmux_lookout.tmux.server import Server  # like the actions, too slow to import for `list`

    server = Server(paths.tmux_socket(socket))
    return server, find(agent, snapshot(server.socket))


def states_and_groups(names: Iterable[str]) -> set[str]:
    """Reads names as people type them: in any case, with dashes, several with commas."""
    chosen = {w for name in names for w in name.lower().replace("-", "_").replace(",", " ").split()}
    if not chosen or (chosen - {*State, *Group}):
        unknown = ", ".join(sorted(chosen - {*State, *Group}))
        raise LookoutError(
            f"no state or group is called '{unknown}': choose from {', '.join([*Group, *State])}"
        )
    return chosen


def event_batches(feed: Iterable[Changes]) -> Generator[list[Event], None, None]:
    """The first batch, which may be empty, has those that are present."""
    known: dict[Key, Agent] = {}
    for index, changes in enumerate(feed):
        events = [
            _event(old, "gone", old.state)
            for key, entry in changes.items()
            if entry is None and (old := known.pop(key, None))
        ]
        for entry in in_queue_order(filter(None, changes.values())):
            old, known[entry.key] = known.get(entry.key), entry.agent
            if old is None:
                events.append(_event(entry.agent, "appeared" if index else "present", None))
            elif old != entry.agent:
                events.append(_event(entry.agent, "changed", old.state))
        yield events


def _event(
    agent: Agent, event: Literal["present", "appeared", "changed", "gone"], previous: State | None
) -> Event:
    return Event(**asdict(agent), event=event, previous=previous)
