"""Places our formats inside the user's own, and takes them out again.

Nothing is saved and restored: our pieces are recognised by their text, so whatever the user does
to the rest of an option is kept.
"""

import re
import shlex
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from tmux_lookout.tmux import variables
from tmux_lookout.tmux.server import Command, Server, set_variable

SEGMENT_ROOM = 140
"""Columns added to status-right-length, for the segment."""
GLOBAL_OPTIONS = (("show-options", "-g"), ("show-options", "-gw"))
_DIVIDER = "--lookout-field--"
_LENGTH = "status-right-length"

_SEGMENT, _TAIL = "#{E:@lookout-segment}#[range=right]", "#{E:@lookout-tail}"
# Holds the user's own text to the length that they gave it. The closing format is empty.
_LIMIT = f"#{{=/#{{?{_LENGTH},#{{e|-:#{{{_LENGTH}}},{SEGMENT_ROOM}}},0}}/:"
_LIMIT_END = "#{@lookout-end}}"
_LABEL = "#{E:@lookout-label}#{E:@lookout-after-label}"
_UNLESS_NAMED = "#{?#{E:@lookout-is-named},,"
_MARK_IN, _MARK_AFTER = "#{E:@lookout-mark-in-tab}", "#{E:@lookout-mark-after-tab}"
_TITLE = r"""(?<!#)("?)(?:#\{pane_title\}|#T)\2"""
# Pieces are known by their shape, so that those of another version are taken out too: one of our
# formats with the space after it, and a condition of ours around the segment or the user's title.
_OURS = re.compile(
    "|".join(
        [
            rf"#\{{\?#\{{E:@lookout-[\w-]+\}},,(?:({_TITLE})|{re.escape(_SEGMENT)})\}}",
            r"#\{E:@lookout-\w+\}#\{E:@lookout-after-\w+\}",
            *map(re.escape, (_SEGMENT, _LIMIT, _LIMIT_END, _MARK_AFTER, _MARK_IN)),
        ]
    )
)
_STYLE = r"(?<!#)#\[[^\]]*\]"
# What closes a theme's tab: styles, spaces, block elements and powerline symbols.
_TAB_END = re.compile(rf"(?:{_STYLE}|[ \u2580-\u259f\ue0b0-\ue0d7])*\Z")


def _without_ours(value: str) -> str:
    if _SEGMENT in value:  # or else the user has placed the tail
        value = value.replace(_TAIL, "")
    return _OURS.sub(r"\1", value)


def _add_segment(theirs: str) -> str:
    limited = f"{_LIMIT}{theirs}{_LIMIT_END}" if _can_be_nested(theirs) else theirs
    return _SEGMENT + limited + _TAIL


def _can_be_nested(value: str) -> bool:
    """Inside another format, a lone `}` would end it early, and `%%` would be expanded twice."""
    depth = 0
    for token in re.findall(r"#.?|\}", value, re.DOTALL):
        depth += {"#{": 1, "}": -1}.get(token, 0)
        if depth < 0 or token == "#":
            return False
    return depth == 0 and "%%" not in value


def _add_label(theirs: str) -> str:
    if "#(" not in theirs:  # where the title may be a command's argument
        theirs = re.sub(f"({_TITLE})", rf"{_UNLESS_NAMED}\1}}", theirs)
    return _LABEL + theirs


def _add_mark(theirs: str) -> str:
    """Inside a tab that has padding or an end of its own, and after one that has neither."""
    text = _TAB_END.sub("", theirs, count=1)
    if text == theirs and not re.match(f"(?:{_STYLE})* ", theirs):
        return theirs + _MARK_AFTER
    return text + _MARK_IN + theirs[len(text) :]


class Slot(NamedTuple):
    """One of the user's format options, and the format of ours that goes into it."""

    part: str
    """Its word in `@lookout-show`."""
    format: str
    option: str
    add: Callable[[str], str]

    def edit(self, value: str, wanted: bool) -> str:
        theirs = _without_ours(value)
        return self.add(theirs) if wanted and self.format not in theirs else theirs


SLOTS = (
    Slot("status", "@lookout-segment", "status-right", _add_segment),
    Slot("borders", "@lookout-label", "pane-border-format", _add_label),
    Slot("tabs", "@lookout-mark", "window-status-format", _add_mark),
    Slot("tabs", "@lookout-mark", "window-status-current-format", _add_mark),
)
BORDER = SLOTS[1]


def place(server: Server, show: Collection[str]) -> bool:
    """Puts in our pieces for the parts in `show`, and takes out the others. False if that was so."""
    options = _global_options(server)
    wanted = _wanted(options, show)

    def edit(places: Sequence[tuple[Slot, str | None]]) -> list[bool]:
        settings = _read(server, [(slot.option, target) for slot, target in places])
        return [
            setting.replace(server, slot.edit(setting.value, slot in wanted))
            for (slot, _), setting in zip(places, settings, strict=True)
            if setting
        ]

    edits = edit([(slot, None) for slot in SLOTS])
    # What still differs may be set on a session, a window or a pane of its own.
    edits += edit(list(_differing(server, wanted)))
    edits += _make_room(server, SLOTS[0] in wanted)
    server.run(set_variable(variables.LINE, _line_to_measure(server, options) if show else None))
    return any(edits)


def missing(server: Server, show: Collection[str]) -> list[str]:
    """The options that lack our piece in some session or window."""
    wanted = _wanted(_global_options(server), show)
    return sorted({slot.option for slot, _ in _differing(server, wanted) if slot in wanted})


def redraw(session: str) -> Command:
    """Has the session's clients draw their status line and labels again.

    `refresh-client -S` would also kill and restart each of the user's #() jobs. Setting a pane's
    input to what it is does not. The pane is in the next window, or all borders would be redrawn.
    """
    target = f"{session}:+"
    off, on = (f"select-pane {flag} -t '{target}'" for flag in ("-d", "-e"))
    return "if", "-F", "-t", target, "#{pane_input_off}", off, on


def _global_options(server: Server) -> str:
    lines = server.run(*GLOBAL_OPTIONS)
    return _without_ours("\n".join(line for line in lines if not line.startswith("@lookout-")))


def _wanted(options: str, show: Collection[str]) -> list[Slot]:
    return [slot for slot in SLOTS if slot.part in show and slot.format not in options]


def _line_to_measure(server: Server, options: str) -> str:
    """The status-format that holds the segment, less its styles, which take time but no room."""
    lines = server.run(("show-options", "-gv", "status-format"))
    is_left = re.search("^status-left .*@lookout-segment", options, re.MULTILINE)
    holders = ("@lookout-segment", "status-left[^-]" if is_left else "status-right[^-]", "")
    line = next((line for holder in holders for line in lines if re.search(holder, line)), "")
    # tmux 3.6 and 3.7 get loop_last_flag wrong inside another loop.
    return re.sub(_STYLE, "", line).replace("loop_last_flag", "window_end_flag")


class _Setting(NamedTuple):
    """An option that is set on `target` itself, or with None globally."""

    option: str
    target: str | None
    value: str
    effective: str
    """What a format gave for it, which is all that tmux can compare."""

    def replace(self, server: Server, value: str, then: str = "") -> bool:
        """False if it has that value. Skipped if it has changed since, as while a theme loads."""
        if value == self.value:
            return False
        where = ("-t", self.target) if self.target else ()
        scope = shlex.join(_scope(self.target))
        unchanged = f"#{{==:#{{{self.option}}},#{{LOOKOUT_WAS}}}}"
        change = f"set-option -qF {scope} {self.option} '#{{LOOKOUT_NEW}}' ; {then}"
        server.run(
            set_variable(variables.WAS, self.effective),
            set_variable(variables.NEW, value),
            ("if", "-F", *where, unchanged, change),
            set_variable(variables.WAS, None),
            set_variable(variables.NEW, None),
        )
        return True


def _scope(target: str | None) -> tuple[str, ...]:
    return ("-pt" if target.startswith("%") else "-t", target) if target else ("-g",)


def _read(server: Server, places: Sequence[tuple[str, str | None]]) -> list[_Setting | None]:
    """None for an option that its target only inherits."""
    questions: list[Command] = []
    for option, target in places:
        where = ("-t", target) if target else ()
        questions.append(("display-message", "-p", *where, f"#{{{option}}}"))
        questions.append(("show-options", "-qv", *_scope(target), option))
    answers = server.ask(*questions)
    return [
        _Setting(*place, "\n".join(value), "\n".join(effective)) if value else None
        for place, effective, value in zip(places, answers[::2], answers[1::2], strict=True)
    ]


def _differing(server: Server, wanted: list[Slot]) -> Iterator[tuple[Slot, str]]:
    """Each slot that needs an edit, with the session, window or pane in which it does."""
    rows = [f"#{{session_id}} #{{status-right}}{_DIVIDER}"]
    rows += [f"#{{W:#{{window_id}} #{{{slot.option}}}{_DIVIDER}}}" for slot in SLOTS[1:]]
    rows.append(f"#{{W:#{{P:#{{pane_id}} #{{{BORDER.option}}}{_DIVIDER}}}}}")
    answers = server.ask(*(("list-sessions", "-F", row) for row in rows))
    for slot, lines in zip((*SLOTS, BORDER), answers, strict=True):
        for field in "\n".join(lines).split(_DIVIDER)[:-1]:
            target, _, value = field.lstrip("\n").partition(" ")
            if slot.edit(value, slot in wanted) != value:
                yield slot, target


def _make_room(server: Server, wanted: bool) -> Iterator[bool]:
    """Lengthens status-right, which is full as it comes. A variable notes each length that we set."""
    targets = [None, *server.run(("list-sessions", "-F", "#{session_id}"))]
    notes = [f"{variables.LENGTH}{(target or '')[1:]}" for target in targets]
    lengths = _read(server, [(_LENGTH, target) for target in targets])
    ours = server.expand(" ".join(f"#{{{note}}}" for note in notes)).split(" ")
    for note, setting, our_length in zip(notes, lengths, ours, strict=True):
        if setting is None:
            continue
        length, is_ours = int(setting.value), setting.value == our_length
        if wanted and not is_ours and 0 < length < 10_000:
            longer = str(length + SEGMENT_ROOM)
            yield setting.replace(server, longer, then=f"setenv -gh {note} {longer}")
        elif is_ours and not wanted:
            yield setting.replace(server, str(length - SEGMENT_ROOM), then=f"setenv -ghu {note}")
