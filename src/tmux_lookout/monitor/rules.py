"""Decides an agent's record from what its adapter observes. It reads no file and calls no tmux."""

import os
import re
from datetime import UTC, datetime
from functools import lru_cache
from math import inf
from typing import NamedTuple

from msgspec import Struct

from tmux_lookout.adapters.base import Observation, Status
from tmux_lookout.model import last_words
from tmux_lookout.model.record import (
    AT_PROMPT,
    QUESTION,
    Agent,
    Entry,
    Group,
    Kind,
    State,
    usual_group,
)
from tmux_lookout.model.times import YEAR_3000
from tmux_lookout.system.secrets import mask

# Nobody can go and see a crashed agent that has no pane, so it is dropped after this long.
CRASH_SHOWN_FOR = 600.0
# A name is often the start of a prompt, and a secret that was cut short no longer looks like one.
_CUT_WORD = re.compile(r"(?<![!-~])[!-~]+(?:\.\.\.|…)$")
_MOST_CHARS, _MOST_TOKENS = 4096, 10**12


class Facts(Struct, kw_only=True, omit_defaults=True):
    """What the core itself knows of an agent. No file tells it, so the next watcher gets it too."""

    pid: int
    program: str
    process: str | None = None
    pane: str | None = None
    target: str | None = None
    owns_pane: bool = False
    had_pane: bool = False
    died_at: float | None = None
    stopped_at: float | None = None
    """0 if it was stopped when we found it."""
    seen_at: float = 0.0
    """The user has seen whatever happened to it before this."""
    unread_at: float = 0.0
    """When the user marked it unread, if they have not seen it since."""
    names: tuple[str, ...] = ()
    """The latest names that it has had, masked, with the present one last."""
    adapters_memory: str | None = None


class Timing(NamedTuple):
    """What holds for all agents."""

    watched_since: float
    """Turns that finished before this are not news."""
    stall_after: float
    slept_at: float = 0.0
    woke_at: float = 0.0
    """When the machine last woke, or its clock was set. Quiet time counts from no earlier."""


def decide(
    observed: Observation, facts: Facts, timing: Timing, now: float
) -> tuple[Entry | None, float]:
    """The entry, and when time alone will change it. None for a crash that needs no more showing."""
    status, changes_at = _status(observed.status, facts, timing, now)
    if facts.died_at is not None and (facts.seen_at >= facts.died_at or now >= changes_at):
        return None, inf
    call, context, name = status.call, observed.context, name_of(observed)
    asks = last_words.asks(status.last_words)
    agent = Agent(
        pid=facts.pid,
        program=facts.program,
        session_id=_text(observed.session_id),
        name=name,
        cwd=_text(observed.cwd),
        kind=observed.kind,
        state=status.state,
        group=_group(status, observed.kind, facts, timing.watched_since),
        reason=QUESTION if asks else status.reason and mask(_text(status.reason) or ""),
        since=_to_the_second(status.since),
        tool=call.tool if call else None,
        tool_args_summary=call.summary if call else None,
        description=call.description if call else None,
        pane=facts.pane,
        target=facts.target,
        dialog=status.dialog,
        source=observed.source,
        lead=observed.lead,
        until=_to_the_second(status.until),
        repo=_masked_name(context.repo, None),
        branch=_masked_name(context.branch, None),
        last_message=last_words.end_of(status.last_words),
        model=_text(context.model),
        mode=_text(context.mode),
        context_tokens=_to_the_thousand(context.tokens),
    )
    crashed_here = facts.had_pane and facts.died_at is not None
    entry = Entry(
        agent=agent,
        began=_if_a_time(status.since),
        counted=bool(facts.pane) or crashed_here or observed.kind is Kind.BACKGROUND,
        owns_pane=facts.owns_pane,
        job_id=observed.role.job_id,
        config_dir=_text(observed.config_dir),
        version=_text(observed.version),
        process=facts.process,
        prompted=observed.prompted,
        status_file=observed.status_file,
        is_cramped=status.is_cramped,
        former_names=tuple(each for each in facts.names if each != name),
    )
    return entry, changes_at


def name_of(observed: Observation) -> str | None:
    return _masked_name(observed.name, observed.cwd)


def clears_when_seen(agent: Agent) -> bool:
    """Whether it leaves the queue once the user has seen it. A wait or a stall does not."""
    ended_badly = agent.group is Group.TROUBLE and agent.state is not State.STALLED
    return ended_badly or agent.group is Group.DONE


@lru_cache(maxsize=2048)
def _masked_name(given: str | None, cwd: str | None) -> str | None:
    name = given or os.path.basename((cwd or "").rstrip("/")) or cwd
    return (name := _text(name)) and mask(_CUT_WORD.sub("…", name))


def _status(status: Status, facts: Facts, timing: Timing, now: float) -> tuple[Status, float]:
    if facts.died_at is not None:
        dropped_at = inf if facts.pane else facts.died_at + CRASH_SHOWN_FOR
        return Status(State.CRASHED, facts.died_at), dropped_at
    if facts.stopped_at is not None:
        return Status(State.SUSPENDED, facts.stopped_at or None), inf
    changes_at = status.changes_at or inf
    if (quiet_since := status.progress_at) is None:
        return status, changes_at
    if quiet_since + timing.stall_after > timing.slept_at:  # else it had stalled before the sleep
        quiet_since = max(quiet_since, timing.woke_at)
    if now < (stalls_at := quiet_since + timing.stall_after):
        return status, min(changes_at, stalls_at)
    return Status(State.STALLED, quiet_since, status.quiet_reason, status.call), changes_at


def _group(status: Status, kind: Kind | None, facts: Facts, watched_since: float) -> Group:
    if status.state is State.FAILED:
        is_seen = facts.seen_at > (status.since or 0) and not facts.unread_at
        return Group.IDLE if is_seen else Group.TROUBLE
    is_new = status.finished_at > max(watched_since, facts.seen_at) and kind is not Kind.HEADLESS
    is_unread = facts.unread_at and status.state in AT_PROMPT
    if is_new or is_unread:
        return Group.DONE
    return Group.IDLE if status.is_users_own else usual_group(status.state)


# An adapter hands on what it finds in files, where a value may be one that no output can hold.


def _text(found: str | None) -> str | None:
    return found and found[:_MOST_CHARS].encode(errors="replace").decode()


def _if_a_time(moment: float | None) -> float | None:
    return moment if moment is not None and 0 <= moment < YEAR_3000 else None


def _to_the_second(moment: float | None) -> datetime | None:
    return None if (at := _if_a_time(moment)) is None else datetime.fromtimestamp(int(at), UTC)


def _to_the_thousand(tokens: int | None) -> int | None:
    return round(tokens, -3) if tokens is not None and 0 <= tokens < _MOST_TOKENS else None
