"""Has tmux tell the watcher of changes: a word in LOOKOUT_NEWS, then a signal."""

from collections.abc import Iterator

from tmux_lookout.tmux.server import Command, Server, set_variable
from tmux_lookout.tmux.variables import FIRST_TITLES, NEWS, STATE_TITLES

LAYOUT, CLIENTS, CONFIG = "layout", "clients", "config"
# An index of our own leaves the user's hooks alone.
_INDEX = 1007


def _tell(word: str) -> str:
    return (
        f'if -F "#{{m:* {word}*,#{{{NEWS}}}}}" "" '
        f'{{ setenv -ghF {NEWS} "#{{{NEWS}}} {word}" ; wait-for -S lookout }}'
    )


def _title_matches(variable: str) -> str:
    return f"#{{?{variable},#{{m/r:#{{{variable}}},#{{pane_title}}}},0}}"


# Titles change all the time. We care when one tells of an agent, or when ours is overwritten.
_TITLE_MATTERS = (
    f"#{{||:{_title_matches(STATE_TITLES)},"
    f"#{{?#{{E:@lookout-state}},#{{m/i:*title*,#{{@lookout-show}}}},{_title_matches(FIRST_TITLES)}}}}}"
)
# A key for an agent may be Ctrl-Z. Any news makes the watcher poll for a while.
_KEYS_MATTER = "#{?pane_in_mode,,#{E:@lookout-state}}"
_LAYOUT_OF_SESSIONS = "after-kill-pane session-closed session-renamed window-linked window-unlinked"
_LAYOUT_OF_WINDOWS = "pane-died pane-exited window-layout-changed window-renamed"
_CLIENTS_OF_SESSIONS = """client-attached client-detached client-focus-in client-focus-out
    client-resized client-session-changed session-window-changed"""
_CLIENTS_OF_WINDOWS = "pane-focus-in window-pane-changed"
_CONFIGURATION = "after-bind-key after-set-hook after-set-option after-unbind-key session-created"

_SESSION_HOOKS = {
    **dict.fromkeys(_LAYOUT_OF_SESSIONS.split(), _tell(LAYOUT)),
    **dict.fromkeys(_CLIENTS_OF_SESSIONS.split(), _tell(CLIENTS)),
    "after-send-keys": f'if -F "{_KEYS_MATTER}" {{ {_tell(CLIENTS)} }}',
    **dict.fromkeys(_CONFIGURATION.split(), _tell(CONFIG)),
}
_WINDOW_HOOKS = {
    **dict.fromkeys(_LAYOUT_OF_WINDOWS.split(), _tell(LAYOUT)),
    **dict.fromkeys(_CLIENTS_OF_WINDOWS.split(), _tell(CLIENTS)),
    "pane-title-changed": f'if -F "{_TITLE_MATTERS}" {{ {_tell(LAYOUT)} }}',
}


def _presence(hooks: dict[str, str]) -> str:
    """A format with a digit for each hook: is ours among those in force here?"""
    return "".join(f"#{{?#{{{name}[{_INDEX}]}},1,0}}" for name in hooks)


WINDOW_PRESENCE = _presence(_WINDOW_HOOKS)
PRESENCE = _presence(_SESSION_HOOKS) + WINDOW_PRESENCE


def install(server: Server, wanted: bool) -> bool:
    """Sets or removes ours: globally, and wherever a session's or window's hook hides those.

    True if that changed anything.
    """
    listed = _names(server.run(("show-hooks", "-g"), ("show-hooks", "-gw")))
    levels = [
        ({name: hooks[name] for name in hooks if name in listed}, flags, row)  # old tmux lacks some
        for hooks, flags, row in (
            (_SESSION_HOOKS, (), "#{{session_id}}:{} "),
            (_WINDOW_HOOKS, ("-w",), "#{{W:#{{window_id}}:{} }}"),
        )
    ]

    def edits(there: set[str], hooks: dict[str, str], *scope: str) -> Iterator[Command]:
        for name in hooks.keys() & there:
            hook = f"{name}[{_INDEX}]"
            if wanted and hook not in there:
                yield "set-hook", *scope, hook, hooks[name]
            elif hook in there and not wanted:
                yield "set-hook", "-u", *scope, hook

    changes = [each for hooks, flags, _ in levels for each in edits(listed, hooks, "-g", *flags)]
    server.run(*changes)
    answers = server.ask(
        *(("list-sessions", "-F", row.format(_presence(hooks))) for hooks, _, row in levels)
    )
    for (hooks, flags, _), answer in zip(levels, answers, strict=True):
        rows = (row.split(":") for row in set(" ".join(answer).split()))
        for target in [target for target, digits in rows if str(int(not wanted)) in digits]:
            # Only beside a hook that is set there already: ours would hide the user's global one.
            own = _names(server.run(("show-hooks", *flags, "-t", target)))
            local = list(edits(own, hooks, *flags, "-t", target))
            server.run(*local)
            changes += local
    return bool(changes)


def _names(lines: list[str]) -> set[str]:
    """Each hook that is listed, both with its index and without."""
    indexed = {line.partition(" ")[0] for line in lines}
    return indexed | {name.partition("[")[0] for name in indexed}


def wait_for_news(server: Server) -> list[str]:
    """Blocks until a hook or a key has left word. Signals alone could cancel each other out."""
    lines = server.run(
        ("if", "-F", f"#{{{NEWS}}}", "", "wait-for lookout"),
        ("display-message", "-p", f"#{{{NEWS}}}"),
        set_variable(NEWS, None),
    )
    return " ".join(lines).split()


def end_waiting(server: Server) -> None:
    """Lets go of the tmux client with which a watcher that has ended was waiting for news."""
    server.run(("wait-for", "-S", "lookout"))
