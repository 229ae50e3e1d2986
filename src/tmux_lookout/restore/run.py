"""`lookout restore`, from the store to the running agents."""

import contextlib
import time

from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc import client
from tmux_lookout.monitor.panes import Panes
from tmux_lookout.restore import launch, panes, plan, running, store
from tmux_lookout.restore.launch import Launch
from tmux_lookout.restore.plan import Report, Resume, Tell, title
from tmux_lookout.restore.store import Conversation
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux.server import NoServer, Server

_UP_WITHIN = 12.0
_MORE_FOR_EACH = 0.5
_BY_HAND = "mend that or resume it by hand; lookout restore --forget drops it"


def restore(server: Server, tell: Tell, *, dry_run: bool = False) -> None:
    with locked(launch.folder()):
        identity = _identity(server)
        resumes = _resumes(_ended(server, identity, tell, dry_run=dry_run), tell, dry_run=dry_run)
        old = panes.old_panes(server, identity, [each.conversation for each in resumes])
        if dry_run:
            for resume in resumes:
                each = resume.conversation
                new = f"a new window of {panes.session_name(each)}"
                place = _target(server, old[each.session_id]) if each.session_id in old else new
                tell(Report(f"would resume {_described(resume, place)}"))
        elif resumes:
            _launch(server, resumes, old, tell)
            _mention_missing_watcher(server, tell)


def forget(server: Server, tell: Tell, *, dry_run: bool = False) -> None:
    with locked(launch.folder()):
        for conversation in _ended(server, _identity(server), tell, dry_run=dry_run):
            if not dry_run:
                store.forget(conversation)
            tell(Report(f"{'would forget' if dry_run else 'forgot'} {title(conversation)}"))


def _identity(server: Server) -> str | None:
    try:
        return store.server_identity(server)
    except NoServer:
        return None


def _ended(
    server: Server, identity: str | None, tell: Tell, *, dry_run: bool
) -> list[Conversation]:
    everybody = plan.remembered(tell, dry_run=dry_run)
    ended = plan.ended([each for each in everybody if each.socket == server.socket], identity, tell)
    if not ended:
        tell(Report("Nothing to restore."))
        others = (each for each in everybody if each.socket != server.socket)
        for socket in sorted({each.socket for each in others if not running.still_runs(each)}):
            tell(Report(f"Another tmux server has left some: see lookout -S {socket} restore"))
    return ended


def _resumes(conversations: list[Conversation], tell: Tell, *, dry_run: bool) -> list[Resume]:
    resumes = []
    for conversation in conversations:
        try:
            resumes.append(plan.resume_of(conversation))
        except plan.NothingSaid:
            tell(Report(f"{title(conversation)} has no transcript: nothing had been said in it"))
            if not dry_run:
                store.forget(conversation)
        except LookoutError as error:
            tell(Report(f"cannot resume {title(conversation)}: {error}: {_BY_HAND}", True))
    return resumes


def _launch(server: Server, resumes: list[Resume], old: dict[str, str], tell: Tell) -> None:
    with contextlib.ExitStack() as cleanup:
        launches = []
        for resume in resumes:
            each = resume.conversation
            try:
                pane = old.get(each.session_id) or panes.new_pane(server, each)
            except LookoutError as error:
                tell(Report(f"cannot resume {title(each)}: {error}", True))
                continue
            launches.append(Launch(server, resume, pane, is_new_pane=each.session_id not in old))
            cleanup.callback(launches[-1].close)
        deadline = time.monotonic() + _UP_WITHIN + _MORE_FOR_EACH * len(launches)
        while launches:
            time.sleep(0.05)
            is_late = time.monotonic() > deadline
            up = running.sessions([each.resume.conversation for each in launches]).values()
            for pending in list(launches):
                is_up = pending.resume.conversation.session_id in up
                if report := _outcome(server, pending, is_up=is_up, is_late=is_late):
                    tell(report)
                    launches.remove(pending)


def _outcome(server: Server, launched: Launch, *, is_up: bool, is_late: bool) -> Report | None:
    """None while it is on its way. Only one that is seen to run leaves the store."""
    conversation = launched.resume.conversation
    if is_up:
        store.forget(conversation)
        return Report(f"resumed {_described(launched.resume, _target(server, launched.pane))}")
    if not (is_late or launched.has_ended()):
        with contextlib.suppress(LookoutError):  # its pane has closed, which the end will tell
            launched.advance()
        return None
    place = _target(server, launched.pane)
    if place and launched.has_begun and not launched.has_ended():
        return Report(f"started {title(conversation)}, which is not up yet: look at {place}")
    cure = f"look at {place}" if place else "see that claude runs in a new window"
    return Report(f"{title(conversation)} did not come up: {cure}, then restore again", True)


def _described(resume: Resume, place: str) -> str:
    return f"{title(resume.conversation)} in {place}: {resume.conversation.cwd}, {resume.mode} mode"


def _target(server: Server, pane: str) -> str:
    """Empty if it has closed."""
    found = Panes(server).layout(if_changed=False).panes.get(pane)
    return found.target if found else ""


def _mention_missing_watcher(server: Server, tell: Tell) -> None:
    try:
        client.ask(server.socket, client.Request("hello"))
    except client.NoWatcher:
        tell(Report("To have them remembered again, run lookout start."))
