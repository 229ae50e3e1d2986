"""Writes pane titles, and gives back the ones that programs set."""

import contextlib
from collections.abc import Mapping

from tmux_lookout.tmux.server import Command, Server, TmuxError, set_variable
from tmux_lookout.tmux.variables import OLD_TITLE, TITLE


class Titles:
    """The pane titles that we have written, and the changes to them that are not yet sent."""

    def __init__(self, server: Server, left_over: Mapping[str, str]) -> None:
        self._server = server
        self._titled = {f"%{n.removeprefix(TITLE)}" for n in left_over if n.startswith(TITLE)}
        self._unsent: dict[str, str | None] = dict.fromkeys(self._titled)

    def put(self, pane: str, title: str | None) -> None:
        if title is not None or pane in self._titled:
            self._unsent[pane] = title

    def flush(self) -> None:
        unsent, self._unsent = self._unsent, {}
        commands = [command for item in unsent.items() for command in _retitle(*item)]
        self._titled = {p for p in self._titled | unsent.keys() if unsent.get(p, "") is not None}
        with contextlib.suppress(TmuxError):
            self._server.run(*commands)


def _retitle(pane: str, title: str | None) -> list[Command]:
    """tmux does the comparing, so that a title which a program has just set is never lost."""
    ours, theirs = TITLE + pane[1:], OLD_TITLE + pane[1:]
    exists = f"#{{==:#{{pane_id}},#{{l:{pane}}}}}"
    if_ours, unless_ours = (
        ("if", "-F", "-t", pane, f"#{{&&:{exists},#{{{test}:#{{pane_title}},#{{{ours}}}}}}}")
        for test in ("==", "!=")
    )
    if title is None:
        give_back = (*if_ours, f"select-pane -t {pane} -T '#{{{theirs}}}'")
        return [give_back, set_variable(ours, None), set_variable(theirs, None)]
    return [
        (*unless_ours, f"setenv -ghF -t {pane} {theirs} '#{{pane_title}}'"),
        set_variable(ours, title),
        (*unless_ours, f"select-pane -t {pane} -T '#{{{ours}}}'"),
    ]
