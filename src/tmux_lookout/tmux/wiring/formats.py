"""Places our formats inside the user's own, and takes them out again.

Nothing is saved and restored: our pieces are recognised by their text, so whatever the user does
to the rest of an option is kept.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tmux_lookout.tmux.server import Command, Server, set_variable

SEGMENT_ROOM = 140
"""Columns added to status-right-length: more than the widest segment."""
GLOBAL_OPTIONS = (("show-options", "-g"), ("show-options", "-gw"))
_DIVIDER = "--lookout-field--"
_LENGTH = "status-right-length"


class Slot(NamedTuple):
    """One of the user's format options, and the format of ours that goes into it."""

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


_MARK = "#{E:@lookout-mark}#{E:@lookout-after-mark}"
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
    lines = server.run(*GLOBAL_OPTIONS)
    theirs = "\n".join(line for line in lines if not line.startswith("@lookout-"))
    for slot in SLOTS:
        theirs = slot.without(theirs)
    wanted = {slot: slot.part in show and slot.format not in theirs for slot in SLOTS}

    def edit(places: Sequence[tuple[Slot, str | None]]) -> None:
        settings = _read(server, [(slot.option, target) for slot, target in places])
        for (slot, _), setting in zip(places, settings, strict=True):
            if setting:
                setting.replace(server, slot.edit(setting.value, wanted[slot]))

    edit([(slot, None) for slot in SLOTS])
    # What still differs may be set on a session or a window of its own.
    edit(
        [(s, at) for s, at, value in _effective_values(server) if s.edit(value, wanted[s]) != value]
    )
    _make_room(server, wanted[SLOTS[0]])


class _Setting(NamedTuple):
    """An option that is set on `target` itself, or with None globally."""

    option: str
    target: str | None
    value: str
    effective: str
    """What a format gave for it, which is all that tmux can compare."""

    def replace(self, server: Server, value: str, then: str = "") -> None:
        """Unless it has changed since it was read: a theme may be loading at this moment."""
        if value == self.value:
            return
        where = ("-t", self.target) if self.target else ()
        scope = f"-t '{self.target}'" if self.target else "-g"
        unchanged = f"#{{==:#{{{self.option}}},#{{LOOKOUT_WAS}}}}"
        change = f"set-option -qF {scope} {self.option} '#{{LOOKOUT_NEW}}' ; {then}"
        server.run(
            set_variable("LOOKOUT_WAS", self.effective),
            set_variable("LOOKOUT_NEW", value),
            ("if", "-F", *where, unchanged, change),
            set_variable("LOOKOUT_WAS", None),
            set_variable("LOOKOUT_NEW", None),
        )


def _read(server: Server, places: Sequence[tuple[str, str | None]]) -> list[_Setting | None]:
    """None for an option that its target only inherits."""
    questions: list[Command] = []
    for option, target in places:
        where = ("-t", target) if target else ()
        questions.append(("display-message", "-p", *where, f"#{{{option}}}"))
        questions.append(("show-options", "-qv", *(where or ("-g",)), option))
    answers = server.ask(*questions)
    return [
        _Setting(*place, "\n".join(value), "\n".join(effective)) if value else None
        for place, effective, value in zip(places, answers[::2], answers[1::2], strict=True)
    ]


def _effective_values(server: Server) -> Iterator[tuple[Slot, str, str]]:
    """Each slot's value in each session or window, whether set there or inherited."""
    rows = [f"#{{session_id}} #{{status-right}}{_DIVIDER}"]
    rows += [f"#{{W:#{{window_id}} #{{{slot.option}}}{_DIVIDER}}}" for slot in SLOTS[1:]]
    answers = server.ask(*(("list-sessions", "-F", row) for row in rows))
    for slot, lines in zip(SLOTS, answers, strict=True):
        for field in "\n".join(lines).split(_DIVIDER)[:-1]:
            target, _, value = field.lstrip("\n").partition(" ")
            yield slot, target, value


def _make_room(server: Server, wanted: bool) -> None:
    """Lengthens status-right, which is full as it comes. A variable notes each length that we set."""
    targets = [None, *server.run(("list-sessions", "-F", "#{session_id}"))]
    notes = [f"LOOKOUT_LENGTH_{(target or '')[1:]}" for target in targets]
    lengths = _read(server, [(_LENGTH, target) for target in targets])
    ours = server.expand(" ".join(f"#{{{note}}}" for note in notes)).split(" ")
    for note, setting, our_length in zip(notes, lengths, ours, strict=True):
        if setting is None:
            continue
        length, is_ours = int(setting.value), setting.value == our_length
        if wanted and not is_ours and 0 < length < 10_000:
            longer = str(length + SEGMENT_ROOM)
            setting.replace(server, longer, then=f"setenv -gh {note} {longer}")
        elif is_ours and not wanted:
            setting.replace(server, str(length - SEGMENT_ROOM), then=f"setenv -ghu {note}")
