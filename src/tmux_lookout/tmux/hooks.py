"""Has tmux tell the watcher of changes: a word in LOOKOUT_NEWS, then a signal."""

from tmux_lookout.tmux.server import Command, Server

LAYOUT, CONFIG = "layout", "config"
# An index of our own leaves the user's hooks alone.
_INDEX = 1007


def _tell(word: str) -> str:
    return (
        f'if -F "#{{m:* {word}*,#{{LOOKOUT_NEWS}}}}" "" '
        f'{{ setenv -ghF LOOKOUT_NEWS "#{{LOOKOUT_NEWS}} {word}" ; wait-for -S lookout }}'
    )


# Titles change all the time. We care when Claude Code's first shows, or when ours is overwritten.
_TITLE_MATTERS = "#{?#{E:@lookout-state},#{m/i:*title*,#{@lookout-show}},#{m:✳*,#{pane_title}}}"
_LAYOUT_OF_SESSIONS = """after-kill-pane after-rename-window client-attached client-detached
    client-focus-in client-focus-out client-resized client-session-changed session-closed
    session-renamed session-window-changed window-linked window-unlinked"""
_LAYOUT_OF_WINDOWS = """pane-died pane-exited pane-focus-in window-layout-changed
    window-pane-changed window-renamed"""
_CONFIGURATION = "after-bind-key after-set-hook after-set-option after-unbind-key session-created"

_SESSION_HOOKS = {
    **dict.fromkeys(_LAYOUT_OF_SESSIONS.split(), _tell(LAYOUT)),
    **dict.fromkeys(_CONFIGURATION.split(), _tell(CONFIG)),
}
_WINDOW_HOOKS = {
    **dict.fromkeys(_LAYOUT_OF_WINDOWS.split(), _tell(LAYOUT)),
    "pane-title-changed": f'if -F "{_TITLE_MATTERS}" {{ {_tell(LAYOUT)} }}',
}


def _presence(hooks: dict[str, str]) -> str:
    """A format with a digit for each hook: is ours among those in force here?"""
    return "".join(f"#{{?#{{{name}[{_INDEX}]}},1,0}}" for name in hooks)


PRESENCE = _presence(_SESSION_HOOKS | _WINDOW_HOOKS)


def install(server: Server, wanted: bool) -> None:
    """Sets or removes ours: globally, and wherever a session's or window's hook hides those."""
    lines = server.run(("show-hooks", "-g"), ("show-hooks", "-gw"))
    present = {line.partition(" ")[0] for line in lines}
    known = {name.partition("[")[0] for name in present}  # older versions lack some
    levels = [
        ({name: hooks[name] for name in hooks if name in known}, flags, row)
        for hooks, flags, row in (
            (_SESSION_HOOKS, (), "#{{session_id}}:{} "),
            (_WINDOW_HOOKS, ("-w",), "#{{W:#{{window_id}}:{} }}"),
        )
    ]

    def edit(name: str, command: str, *scope: str) -> Command:
        hook = f"{name}[{_INDEX}]"
        return ("set-hook", *scope, hook, command) if wanted else ("set-hook", "-u", *scope, hook)

    server.run(
        *(
            edit(name, command, "-g", *flags)
            for hooks, flags, _ in levels
            for name, command in hooks.items()
            if (f"{name}[{_INDEX}]" in present) != wanted
        )
    )
    answers = server.ask(
        *(("list-sessions", "-F", row.format(_presence(hooks))) for hooks, _, row in levels)
    )
    for (hooks, flags, _), answer in zip(levels, answers, strict=True):
        rows = (row.split(":") for row in set(" ".join(answer).split()))
        server.run(
            *(
                edit(name, command, *flags, "-t", target)
                for target, digits in rows
                for (name, command), digit in zip(hooks.items(), digits, strict=True)
                if (digit == "1") != wanted
            )
        )


def wait_for_news(server: Server) -> list[str]:
    """Blocks until a hook or a key has left word. Signals alone could cancel each other out."""
    lines = server.run(
        ("if", "-F", "#{LOOKOUT_NEWS}", "", "wait-for lookout"),
        ("display-message", "-p", "#{LOOKOUT_NEWS}"),
        ("setenv", "-ghu", "LOOKOUT_NEWS"),
    )
    return " ".join(lines).split()
