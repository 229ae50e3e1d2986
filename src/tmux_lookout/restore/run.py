"""`lookout restore`, from the store to the running agents."""

import contextlib
import os
import time

from tmux_lookout.adapters.resuming import NothingSaid, Resumption
from tmux_lookout.errors import LookoutError
from tmux_lookout.ipc import client
from tmux_lookout.restore import launch, plan, prompt, store
from tmux_lookout.restore.launch import Launch
from tmux_lookout.restore.plan import Report, Tell
from tmux_lookout.restore.store import StoredSession
from tmux_lookout.system.locking import locked
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import NoServer, Server

_UP_WITHIN = 12.0
_MORE_FOR_EACH = 0.5
_BY_HAND = "mend that or resume it by hand; lookout restore --forget drops it"


def restore(server: Server, tell: Tell, *, dry_run: bool = False, forget: bool = False) -> None:
    with locked(launch.folder()):
        try:
            identity = shells.server_identity(server)
        except NoServer:
            identity = None
        resumes = {}
        for each in _ended(server, identity, tell, dry_run=dry_run):
            try:
                if not forget:
                    resumes[each] = _resumption(each)
                    continue
                tell(Report(f"{'would forget' if dry_run else 'forgot'} {each.title}"))
            except NothingSaid:
                tell(Report(f"{each.title} has no transcript: nothing had been said in it"))
            except LookoutError as error:
                tell(Report(f"cannot resume {each.title}: {error}: {_BY_HAND}", True))
                continue
            if not dry_run:
                store.forget(each)
        old = _old_panes(server, identity, list(resumes))
        if dry_run:
            for each, how in resumes.items():
                new = f"a new window of {each.target.rpartition(':')[0]}"
                place = _target(server, old[each]) if each in old else new
                tell(Report(f"would resume {_described(each, how, place)}"))
        elif resumes:
            _launch(server, resumes, old, tell)
            _mention_missing_watcher(server, tell)


def _ended(
    server: Server, identity: str | None, tell: Tell, *, dry_run: bool
) -> list[StoredSession]:
    everybody = plan.remembered(tell, dry_run=dry_run)
    ended = plan.ended([each for each in everybody if each.socket == server.socket], identity, tell)
    if not ended:
        tell(Report("Nothing to restore."))
        others = (each for each in everybody if each.socket != server.socket)
        for socket in sorted({each.socket for each in others if not plan.still_runs(each)}):
            tell(Report(f"Another tmux server has left some: see lookout -S {socket} restore"))
    return ended


def _resumption(conversation: StoredSession) -> Resumption:
    how = store.resuming().resumption(conversation)
    if not os.path.isdir(conversation.cwd):
        raise LookoutError(f"its folder {conversation.cwd} is missing")
    return how


def _old_panes(
    server: Server, identity: str | None, conversations: list[StoredSession]
) -> dict[StoredSession, str]:
    """The old panes that exist and are at an idle prompt."""
    panes = shells.panes(server)
    by_target = {pane.target: pane for pane in panes.values()}
    found: dict[StoredSession, str] = {}
    for each in conversations:
        # A pane's id means something only to the server that gave it.
        pane = panes.get(each.pane) if each.server == identity else by_target.get(each.target)
        if (
            pane
            and pane.id not in found.values()
            and prompt.becomes_idle(server, pane.id, pane.pid)
        ):
            found[each] = pane.id
    return found


def _launch(
    server: Server,
    resumes: dict[StoredSession, Resumption],
    old: dict[StoredSession, str],
    tell: Tell,
) -> None:
    with contextlib.ExitStack() as cleanup:
        launches = []
        for each, how in resumes.items():
            try:
                launches.append(Launch(server, each, how, old.get(each)))
                cleanup.callback(launches[-1].close)
            except LookoutError as error:
                tell(Report(f"cannot resume {each.title}: {error}", True))
        deadline = time.monotonic() + _UP_WITHIN + _MORE_FOR_EACH * len(launches)
        while launches:
            time.sleep(0.05)
            is_late = time.monotonic() > deadline
            up = store.resuming().open_now(resumes).values()
            for pending in list(launches):
                is_up = pending.conversation.session_id in up
                if report := _outcome(server, pending, is_up=is_up, is_late=is_late):
                    tell(report)
                    launches.remove(pending)


def _outcome(server: Server, launched: Launch, *, is_up: bool, is_late: bool) -> Report | None:
    """None while it is on its way. Only one that is seen to run leaves the store."""
    conversation = launched.conversation
    if not (is_up or is_late or launched.has_ended()):
        with contextlib.suppress(LookoutError):  # its pane has closed, which the end will tell
            launched.advance()
        return None
    place = _target(server, launched.pane)
    if is_up:
        store.forget(conversation)
        return Report(f"resumed {_described(conversation, launched.how, place)}")
    if place and launched.has_begun and not launched.has_ended():
        return Report(f"started {conversation.title}, which is not up yet: look at {place}")
    cure = f"look at {place}" if place else "see that its program runs in a new window"
    return Report(f"{conversation.title} did not come up: {cure}, then restore again", True)


def _described(conversation: StoredSession, how: Resumption, place: str) -> str:
    return f"{conversation.title} in {place}: {conversation.cwd}, {how.mode} mode"


def _target(server: Server, pane: str) -> str:
    """Empty if it has closed."""
    found = shells.panes(server).get(pane)
    return found.target if found else ""


def _mention_missing_watcher(server: Server, tell: Tell) -> None:
    try:
        client.ask(server.socket, client.Request("hello"))
    except client.NoWatcher:
        tell(Report("To have them remembered again, run lookout start."))
