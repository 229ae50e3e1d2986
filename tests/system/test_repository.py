from rig.needs import needs
from tmux_lookout.system.repository import branch_of, checkout_of


def test_worktrees_share_the_name_of_their_repository(box):
    def git(*words):
        box.run(needs("git"), "-c", "user.name=dev", "-c", "user.email=dev@example.com", *words)

    def origin(folder):
        checkout = checkout_of(str(box.home / folder))
        return checkout and (checkout.repo, branch_of(checkout, None))

    git("init", "-b", "main", "shop")
    git("-C", "shop", "commit", "--allow-empty", "-m", "Begin")
    git("-C", "shop", "worktree", "add", "-b", "fix/login", "../login")
    git("-C", "shop", "worktree", "add", "--detach", ".claude/worktrees/old")
    git("clone", "--bare", "shop", "store.git")
    git("-C", "store.git", "worktree", "add", "../beside", "main")
    (box.home / "login/src").mkdir()
    assert origin("shop") == ("shop", "main")
    assert origin("login/src") == ("shop", "fix/login")
    assert origin("shop/.claude/worktrees/old") == ("shop", None)
    assert origin("beside") == ("store", "main")
    assert origin(".") is None
