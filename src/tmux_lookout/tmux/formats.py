"""Places our formats inside the user's own, and takes them out again.

Nothing is saved and restored: our pieces are recognised by their text, so whatever the user does
to the rest of an option is kept.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tmux_lookout.tmux.render import SEGMENT_ROOM
from tmux_lookout.tmux.server import Command, Server, set_variable

_DIVIDER = "--lookout-field--"
_LENGTH = "status-right-length"


class Slot(NamedTuple):
    part: str
    """Its word in `@lookout-show`."""
    format: str
    option: str
    before: str = ""
    after: str = ""

    def without(self, value: str) -> str:
        return value.replace(self.before, "").replace(self.after, "")

    def edit(self, value: str, wanted: bool) -> str:
        theirs = self.without(value)
        if not wanted or self.format in theirs:
            return theirs
        if value.count(self.before or self.after) == 1 and self.after in value:
            return value
        return self.before + theirs + self.after


# The second format is empty. It tells our mark from one that the user has placed.
_MARK = "#{E:@lookout-mark}#{@lookout-placed}"
SLOTS = (
    Slot(
        "status",
        "@lookout-segment",
        "status-right",
        before="#{?#{E:@lookout-cramped},,#{E:@lookout-segment}#[range=right]}",
        after="#{E:@lookout-tail}",
    ),
    Slot(
        "borders",
        "@lookout-label",
        "pane-border-format",
        before="#{E:@lookout-label}#{E:@lookout-after-label}",
    ),
    Slot("tabs", "@lookout-mark", "window-status-format", after=_MARK),
    Slot("tabs", "@lookout-mark", "window-status-current-format", after=_MARK),
)


def place(server: Server, show: Collection[str]) -> None:
    """Makes the options hold our pieces for the parts in `show`, and for no others."""
    sessions, windows, *values = server.ask(
        ("show-options", "-g"),
        ("show-options", "-gw"),
        *(("show-options", "-gv", slot.option) for slot in SLOTS),
    )
    theirs = "\n".join(line for line in sessions + windows if not line.startswith("@lookout-"))
    for slot in SLOTS:
        theirs = slot.without(theirs)
    wanted = {slot: slot.part in show and slot.format not in theirs for slot in SLOTS}
    edits: list[Command] = []
    for slot, lines in zip(SLOTS, values, strict=True):
        edits += _edit(slot, ("-g",), "\n".join(lines), wanted[slot])
    server.run(*edits)
    # What still differs is set on a session or a window of its own.
    edits = []
    for slot, target, value in _effective_values(server):
        edits += _edit(slot, ("-q", "-t", target), value, wanted[slot])
    server.run(*edits)
    _make_room(server, wanted[SLOTS[0]])


def _edit(slot: Slot, scope: tuple[str, ...], value: str, wanted: bool) -> list[Command]:
    edited = slot.edit(value, wanted)
    return [] if edited == value else [("set-option", *scope, "--", slot.option, edited)]


def _effective_values(server: Server) -> Iterator[tuple[Slot, str, str]]:
    def listing(target: str, slots: tuple[Slot, ...]) -> str:
        return "".join(f"#{{{target}}} #{{{slot.option}}}{_DIVIDER}" for slot in slots)

    groups = (SLOTS[:1], SLOTS[1:])
    answers = server.ask(
        ("list-sessions", "-F", listing("session_id", groups[0])),
        ("list-sessions", "-F", f"#{{W:{listing('window_id', groups[1])}}}"),
    )
    for slots, lines in zip(groups, answers, strict=True):
        for index, field in enumerate("\n".join(lines).split(_DIVIDER)[:-1]):
            target, _, value = field.lstrip("\n").partition(" ")
            yield slots[index % len(slots)], target, value


def _make_room(server: Server, wanted: bool) -> None:
    """Lengthens status-right, which is full as it comes. A variable notes each length that we set."""
    sessions = server.run(("list-sessions", "-F", "#{session_id}"))
    scopes = {"LOOKOUT_LENGTH": ("-g",)} | {f"LOOKOUT_LENGTH_{s[1:]}": ("-t", s) for s in sessions}
    answers = server.ask(
        *(("show-options", "-qv", *scope, _LENGTH) for scope in scopes.values()),
        *(("display-message", "-p", f"#{{{note}}}") for note in scopes),
    )
    edits: list[Command] = []
    for index, (note, scope) in enumerate(scopes.items()):
        length, ours = "".join(answers[index]), "".join(answers[len(scopes) + index])
        if wanted and length != ours and 0 < int(length or 0) < 10_000:
            longer = str(int(length) + SEGMENT_ROOM)
            edits += [("set-option", "-q", *scope, _LENGTH, longer), set_variable(note, longer)]
        elif not wanted and ours:
            if length == ours:
                edits.append(("set-option", "-q", *scope, _LENGTH, str(int(ours) - SEGMENT_ROOM)))
            edits.append(set_variable(note, None))
    server.run(*edits)
