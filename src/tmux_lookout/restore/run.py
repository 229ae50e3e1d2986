"""`lookout restore`, from the store to the running agents."""

import contextlib
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc import client
from tmux_lookout.restore import launch, plan, prompt, session_file, trial
from tmux_lookout.restore.launch import Launch
from tmux_lookout.restore.plan import Plan, Report, Resume, Tell
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

_UP_WITHIN = launch.PROMPT_WITHIN + 4
_MORE_FOR_EACH = 1.0


def restore(server: Server, tell: Tell, *, dry_run: bool, anyway: Sequence[str]) -> None:
    with locked(launch.folder()):
        chosen = Plan(server, tell, dry_run=dry_run, anyway=anyway)
        resumes = chosen.resumes()
        old = _old_panes(server, chosen.server_identity, resumes)
        if dry_run:
            _forecast(server, resumes, old, tell)
        elif _launch(server, resumes, old, tell):
            _mention_missing_watcher(server, tell)


def forget(server: Server, tell: Tell, *, dry_run: bool, anyway: Sequence[str]) -> None:
    with locked(launch.folder()):
        for conversation in Plan(server, tell, dry_run=dry_run, anyway=anyway).ended():
            if not dry_run:
                session_file.forget(conversation, even_if_pinned=True)
            tell(Report(f"{'would forget' if dry_run else 'forgot'} {conversation.title}"))


def _old_panes(server: Server, identity: str | None, resumes: list[Resume]) -> list[str | None]:
    """For each, its old pane if that exists and is at an idle prompt."""
    panes = shells.all_panes(server)
    by_target = {pane.target: pane for pane in panes.values()}
    found: list[str | None] = []
    for each in (resume.conversation for resume in resumes):
        # A pane's id means something only to the server that gave it.
        pane = panes.get(each.pane) if each.server == identity else by_target.get(each.target)
        is_free = pane and pane.id not in found and prompt.becomes_idle(server, pane.id, pane.pid)
        found.append(pane.id if pane and is_free else None)
    return found


def _forecast(server: Server, resumes: list[Resume], old: list[str | None], tell: Tell) -> None:
    forecast = partial(launch.forecast, environment=shells.new_pane_environment(server))
    with ThreadPoolExecutor(4) as pool:
        for resume, pane, reasons in zip(resumes, old, pool.map(forecast, resumes), strict=True):
            new = f"a new window of {resume.conversation.target.rpartition(':')[0]}"
            where = resume.described(_target(server, pane) if pane else new)
            tell(
                resume.held_back(reasons, dry_run=True)
                if reasons
                else Report(f"would resume {where}")
            )


def _launch(server: Server, resumes: list[Resume], old: list[str | None], tell: Tell) -> bool:
    """Whether any was started."""
    any_started = False
    with contextlib.ExitStack() as cleanup:
        launches = []
        for resume, pane in zip(resumes, old, strict=True):
            try:
                launches.append(Launch(server, resume, pane))
                cleanup.callback(launches[-1].script.remove)
            except LookoutError as error:
                tell(Report(f"cannot resume {resume.conversation.title}: {error}", True))
        deadline = time.monotonic() + _UP_WITHIN + _MORE_FOR_EACH * len(launches)
        while launches:
            time.sleep(0.05)
            late_by = time.monotonic() - deadline
            up = {id_ for _, id_ in plan.open_now([each.resume.conversation for each in launches])}
            for pending in list(launches):
                is_up = pending.resume.conversation.session_id in up
                is_late = late_by > (trial.TAKES_AT_MOST if pending.is_in_trial else 0)
                if report := _outcome(server, pending, is_up=is_up, is_late=is_late):
                    tell(report)
                    launches.remove(pending)
                    any_started |= not report.is_failure
    return any_started


def _outcome(server: Server, launched: Launch, *, is_up: bool, is_late: bool) -> Report | None:
    """None while it is on its way. Only one that is seen to run leaves the store."""
    conversation = launched.resume.conversation
    is_over = is_up or is_late or launched.has_ended()
    reasons = launched.script.reasons()
    # A pane that has closed meanwhile is reported when the time is up.
    with contextlib.suppress(LookoutError):
        if reasons and launched.is_new_pane:
            shells.close_pane(server, launched.pane)
        elif not is_over:
            launched.advance()
    if reasons:
        return launched.resume.held_back(reasons)
    if not is_over:
        return None
    place = _target(server, launched.pane)
    if is_up:
        session_file.forget(conversation, even_if_pinned=True)
        return Report(f"resumed {launched.resume.described(place)}")
    if place and launched.has_begun and not (launched.is_in_trial or launched.has_ended()):
        return Report(f"started {conversation.title}, which is not up yet: look at {place}")
    cure = f"look at {place}" if place else f"see that {conversation.program} runs in a new window"
    return Report(f"{conversation.title} did not come up: {cure}, then restore again", True)


def _target(server: Server, pane: str) -> str:
    """Empty if it has closed."""
    found = shells.all_panes(server).get(pane)
    return found.target if found else ""


def _mention_missing_watcher(server: Server, tell: Tell) -> None:
    if not client.running_build(server.socket):
        tell(Report("To have them remembered again, run lookout start."))
