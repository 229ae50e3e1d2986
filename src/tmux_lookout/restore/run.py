"""`lookout restore`, from the store to the running agents."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc import client
from tmux_lookout.restore import launch, plan, prompt, store, trial
from tmux_lookout.restore.launch import Launch
from tmux_lookout.restore.plan import Order, Resume
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

_UP_WITHIN = launch.PROMPT_WITHIN + 4
_MORE_FOR_EACH = 1.0


def restore(order: Order) -> None:
    with locked(launch.folder()):
        resumes = plan.resumes(order)
        old_panes = _old_panes(order.server, resumes)
        if order.dry_run:
            _forecast(order, resumes, old_panes)
        elif _launch(order, resumes, old_panes) and not client.running_build(order.server.socket):
            order.say("To have them remembered again, run lookout start.")


def forget(order: Order) -> None:
    with locked(launch.folder()):
        for conversation in plan.ended(order):
            if not order.dry_run:
                store.forget(conversation, even_if_pinned=True)
            order.say(f"{'would forget' if order.dry_run else 'forgot'} {conversation.title}")


def _old_panes(server: Server, resumes: list[Resume]) -> list[str | None]:
    """For each, its old pane if that exists and is at an idle prompt."""
    identity, panes = plan.running_server(server), shells.all_panes(server)
    by_target = {pane.target: pane for pane in panes.values()}
    found: list[str | None] = []
    for each in (resume.conversation for resume in resumes):
        # A pane's id means something only to the server that gave it.
        pane = panes.get(each.pane) if each.server == identity else by_target.get(each.target)
        is_free = pane and pane.id not in found and prompt.becomes_idle(server, pane.id, pane.pid)
        found.append(pane.id if pane and is_free else None)
    return found


def _forecast(order: Order, resumes: list[Resume], old: list[str | None]) -> None:
    forecast = partial(launch.forecast, environment=shells.new_pane_environment(order.server))
    with ThreadPoolExecutor(4) as pool:
        for resume, pane, reasons in zip(resumes, old, pool.map(forecast, resumes), strict=True):
            new = f"a new window of {resume.conversation.target.rpartition(':')[0]}"
            place = _target(order.server, pane) if pane else new
            if reasons:
                order.fail(resume.held_back(reasons, dry_run=True))
            else:
                order.say(f"would resume {resume.described(place)}")


def _launch(order: Order, resumes: list[Resume], old: list[str | None]) -> bool:
    """Whether any was started."""
    any_started = False
    with contextlib.ExitStack() as cleanup:
        launches = []
        for resume, pane in zip(resumes, old, strict=True):
            try:
                launches.append(Launch(order.server, resume, pane))
                cleanup.callback(launches[-1].script.remove)
            except LookoutError as error:
                order.fail(f"cannot resume {resume.conversation.title}: {error}")
        deadline = time.monotonic() + _UP_WITHIN + _MORE_FOR_EACH * len(launches)
        while launches:
            time.sleep(0.05)
            late_by = time.monotonic() - deadline
            up = {id_ for _, id_ in plan.open_now([each.resume.conversation for each in launches])}
            for pending in list(launches):
                is_up = pending.resume.conversation.session_id in up
                is_late = late_by > (trial.TAKES_AT_MOST if pending.is_in_trial else 0)
                if is_up or is_late or pending.script.reasons() or pending.has_ended():
                    any_started |= _conclude(order, pending, is_up=is_up)
                    launches.remove(pending)
                else:
                    with contextlib.suppress(LookoutError):  # a closed pane is told of when late
                        pending.advance()
    return any_started


def _conclude(order: Order, launched: Launch, *, is_up: bool) -> bool:
    """Tells how it went, and returns whether it runs. Only one that is up leaves the store."""
    conversation, place = launched.resume.conversation, _target(order.server, launched.pane)
    if reasons := launched.script.reasons():
        if launched.is_new_pane:
            shells.close_pane(order.server, launched.pane)
        order.fail(launched.resume.held_back(reasons))
        return False
    if is_up:
        store.forget(conversation, even_if_pinned=True)
        order.say(f"resumed {launched.resume.described(place)}")
        return True
    if place and launched.has_begun and not (launched.is_in_trial or launched.has_ended()):
        order.say(f"started {conversation.title}, which is not up yet: look at {place}")
        return True
    cure = f"look at {place}" if place else f"see that {conversation.program} runs in a new window"
    order.fail(f"{conversation.title} did not come up: {cure}, then restore again")
    return False


def _target(server: Server, pane: str) -> str:
    """Empty if it has closed."""
    found = shells.all_panes(server).get(pane)
    return found.target if found else ""
