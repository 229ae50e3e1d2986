"""Has tmux tell the watcher of changes: a word in LOOKOUT_NEWS, then a signal."""

from collections.abc import Iterable
from typing import NamedTuple

from tmux_lookout.tmux.layout import OWN_TITLE
from tmux_lookout.tmux.server import Server, set_variable
from tmux_lookout.tmux.variables import FIRST_TITLES, NEW_TITLE, NEWS, SAME_TITLES, ZOOMED

LAYOUT, CLIENTS, CONFIG, COMMAND, _TITLE = "layout", "clients", "config", "command", "title"
# An index of our own leaves the user's hooks alone.
_INDEX = 1007


def _tell(word: str) -> str:
    return (
        f'if -F "#{{m:* {word}*,#{{{NEWS}}}}}" "" '
        f'{{ setenv -ghF {NEWS} "#{{{NEWS}}} {word}" ; wait-for -S lookout }}'
    )


def _each(hooks: str, word: str) -> dict[str, str]:
    return dict.fromkeys(hooks.split(), _tell(word))


# Titles change all the time, some ten times a second, so the cheapest test comes first.
_SAME_TITLES = f"#{{E:##{{{SAME_TITLES}#{{pane_id}}#}}}}"
_IS_SAME_TITLE = f"#{{m:{_SAME_TITLES},>#{{pane_title}}}}"
# One title is handed over, which saves listing the panes. A second before that is read is not.
_TELL_TITLE = (
    f'if -F "#{{{NEW_TITLE}}}" {{ {_tell(LAYOUT)} }} '
    f'{{ setenv -ghF {NEW_TITLE} "#{{pane_id}} {OWN_TITLE}." ; {_tell(_TITLE)} }}'
)
# In other panes we care when a title tells of an agent's start, or when ours is overwritten.
_TITLE_MATTERS = (
    "#{?#{E:@lookout-state},#{m/i:*title*,#{@lookout-show}},"
    f"#{{?{FIRST_TITLES},#{{m/r:#{{{FIRST_TITLES}}},#{{pane_title}}}},0}}}}"
)
_ON_TITLE = (
    f'if -F "{_IS_SAME_TITLE}" "" {{ if -F "{_SAME_TITLES}" {{ {_TELL_TITLE} }} '
    f'{{ if -F "{_TITLE_MATTERS}" {{ {_tell(LAYOUT)} }} }} }}'
)
# A key for an agent may be Ctrl-Z, or start another after a crash. Any news makes the watcher poll.
_KEYS_MATTER = "#{?pane_in_mode,,#{E:@lookout-state}}"
# Keys that a script sends to a shell may start an agent that sets no title before it asks something.
_IS_AT_SHELL = "#{?#{||:#{pane_in_mode},#{alternate_on}},,#{m:*sh,#{pane_current_command}}}"
# Once our zoom has ended, the next one is the user's.
_FORGET_ZOOM = (
    f'if -F "#{{?window_zoomed_flag,,#{{E:##{{{ZOOMED}#{{window_id}}#}}}}}}" '
    f'{{ run -C "setenv -ghu {ZOOMED}#{{window_id}}" }}'
)
_SESSION_HOOKS = {
    **_each("after-kill-pane session-closed session-renamed window-linked window-unlinked", LAYOUT),
    **_each("client-attached client-detached client-focus-in client-focus-out", CLIENTS),
    **_each("client-resized client-session-changed session-window-changed", CLIENTS),
    **_each("after-bind-key after-unbind-key after-set-hook after-set-option", CONFIG),
    "session-created": _tell(CONFIG),
    "after-send-keys": (
        f'if -F "{_KEYS_MATTER}" {{ {_tell(CLIENTS)} ; {_tell(COMMAND)} }} '
        f'{{ if -F "{_IS_AT_SHELL}" {{ {_tell(COMMAND)} }} }}'
    ),
}
_WINDOW_HOOKS = {
    **_each("pane-died pane-exited window-renamed", LAYOUT),
    "window-layout-changed": f"{_tell(LAYOUT)} ; {_FORGET_ZOOM}",
    **_each("pane-focus-in window-pane-changed", CLIENTS),
    "pane-title-changed": _ON_TITLE,
}


def titles_variable(pane: str, same: str | None) -> tuple[str, str]:
    """The variable that makes news of a pane's titles, except for those that match the glob."""
    return SAME_TITLES + pane, "none" if same is None else f">{same}"


def _presence(hooks: Iterable[str]) -> str:
    """A format with a digit for each hook: is ours among those in force here?"""
    return "".join(f"#{{?#{{{name}[{_INDEX}]}},1,0}}" for name in hooks)


WINDOW_PRESENCE = _presence(_WINDOW_HOOKS)
PRESENCE = _presence(_SESSION_HOOKS) + WINDOW_PRESENCE


def install(server: Server, wanted: bool) -> bool:
    """Sets or removes ours, also where a session's or window's own hides it. False if that was so."""
    known = _names(server.run(("show-hooks", "-g"), ("show-hooks", "-gw")))  # old tmux lacks some
    has_changed = _edit(server, known, wanted, "-g")
    in_session, in_window = (_presence(known & {*each}) for each in (_SESSION_HOOKS, _WINDOW_HOOKS))
    row = f"#{{session_id}}:{in_session}#{{W: #{{window_id}}:{in_window}}}"
    for word in set(" ".join(server.run(("list-sessions", "-F", row))).split()):
        target, _, digits = word.partition(":")
        if ("0" if wanted else "1") in digits:
            scope = ("-wt" if target.startswith("@") else "-t", target)
            has_changed |= _edit(server, _names(server.run(("show-hooks", *scope))), wanted, *scope)
    return has_changed


def _edit(server: Server, there: set[str], wanted: bool, *scope: str) -> bool:
    """Only the hooks that are `there` already: a new one would hide the user's global one."""
    edits = [
        ("set-hook", *scope, *((hook, command) if wanted else ("-u", hook)))
        for name, command in (_SESSION_HOOKS | _WINDOW_HOOKS).items()
        if name in there and ((hook := f"{name}[{_INDEX}]") in there) != wanted
    ]
    server.run(*edits)
    return bool(edits)


def _names(lines: list[str]) -> set[str]:
    """Each hook that is listed, both with its index and without."""
    indexed = {line.partition(" ")[0] for line in lines}
    return indexed | {name.partition("[")[0] for name in indexed}


class News(NamedTuple):
    words: list[str]
    title: tuple[str, str] | None
    """A pane and its new title."""


def wait_for_news(server: Server) -> News:
    """Blocks until a hook or a key has left word. Signals alone could cancel each other out."""
    lines = server.run(
        ("if", "-F", f"#{{{NEWS}}}", "", "wait-for lookout"),
        ("display-message", "-p", f"#{{{NEWS}}}\t#{{{NEW_TITLE}}}"),
        set_variable(NEWS, None),
        set_variable(NEW_TITLE, None),
    )
    words, _, titled = " ".join(lines).partition("\t")
    pane, _, title = titled[:-1].partition(" ")  # a dot keeps the title's last spaces
    return News(words.split(), (pane, title) if pane else None)


def end_waiting(server: Server) -> None:
    """Lets go of the tmux client with which a watcher that has ended was waiting for news."""
    server.run(("wait-for", "-S", "lookout"))
