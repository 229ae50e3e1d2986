"""A thread comes back with no more freedom than a sandbox and approvals give."""

import pytest

from tmux_lookout.adapters.codex.resuming import CodexResuming
from tmux_lookout.adapters.resuming import PastSession
from tmux_lookout.errors import LookoutError

FULL_ACCESS = {"permission_profile": {"type": "disabled"}, "approval_policy": "never"}
READ_ONLY = {"permission_profile": {"file_system": {"entries": [{"access": "read"}]}}}


def resumption(thread, arguments=""):
    resuming = CodexResuming(list)
    flags = resuming.worth_keeping(["codex", *arguments.split()], {}).flags
    where = {"cwd": "/", "config_dir": str(thread.home.folder)}
    return resuming.resumption(
        PastSession(session_id=thread.id, flags=flags, prompted=True, pid=1, **where)
    )


@pytest.mark.parametrize(
    ("settings", "arguments", "flags", "mode"),
    [
        (
            {},
            "--add-dir / -p strict --search a-prompt",
            "-p strict --sandbox workspace-write",
            "workspace-write",
        ),
        (
            {},
            "-c sandbox_mode=danger-full-access -c a=b",
            "-c a=b --sandbox workspace-write",
            "workspace-write",
        ),
        (
            READ_ONLY,
            "-s workspace-write --disable apps",
            "--disable apps --sandbox read-only",
            "read-only",
        ),
        (
            READ_ONLY,
            "-cx.network_access=true -p loose",
            "-p loose --sandbox read-only",
            "read-only",
        ),
        (
            READ_ONLY,
            "-c x.writable_roots=[]",
            "-c x.writable_roots=[] --sandbox read-only",
            "read-only",
        ),
        ({"active_permission_profile": {"id": "mine"}}, "", "", "its own"),
        (
            FULL_ACCESS,
            "--yolo",
            "--sandbox workspace-write --ask-for-approval on-request",
            "workspace-write",
        ),
        ({"model": None}, "", "--sandbox read-only --ask-for-approval on-request", "read-only"),
    ],
)
def test_its_flags_follow_from_its_latest_settings(home, settings, arguments, flags, mode):
    thread = home.thread(**settings)
    how = resumption(thread, arguments)
    assert how.command == ["codex", "resume", thread.id]
    assert (" ".join(how.flags), how.mode, how.doubts) == (flags, mode, [])


def test_a_change_of_permissions_between_turns_counts(home):
    thread = home.thread()
    thread.finish()
    thread.row("event_msg", thread_settings=thread.settings | FULL_ACCESS)
    assert resumption(thread).note == "it had full access"


def test_what_cannot_be_undone_or_is_not_known_holds_it_back(home):
    assert resumption(home.thread(approvals_reviewer="auto_review")).doubts
    assert resumption(home.thread(), "--new-limit").doubts


def test_a_thread_that_was_deleted_cannot_come_back(home):
    thread = home.thread()
    thread.path.unlink()
    with pytest.raises(LookoutError, match="missing"):
        resumption(thread)


@pytest.mark.parametrize(
    "setting",
    [
        "mcp_servers.db.env.DB_CONN=hunter2abc",
        'mcp_servers.db.env={PGPW="hunter2abc"}',
        'mcp_servers.x.http_headers={"X-Team"="hunter2abc"}',
        'mcp_servers.x.args=["--api-key","hunter2abc"]',
        'shell_environment_policy.set.STRIPE="hunter2abc"',
    ],
)
def test_a_secret_in_a_setting_is_not_stored(setting):
    for words in (["-c", setting], [f"-c{setting}"], [f"--config={setting}"]):
        kept = CodexResuming(list).worth_keeping(["codex", *words], {})
        assert "hunter2" not in str(kept)
        assert kept.doubts
