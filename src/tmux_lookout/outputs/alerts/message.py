"""The words of a notification."""

from collections.abc import Sequence

from tmux_lookout.model import wording
from tmux_lookout.model.record import Agent
from tmux_lookout.system import text

_MOST_LINES = 6


def about(agents: Sequence[Agent], *, detail: bool, is_mixed: bool) -> tuple[str, str]:
    """The title and the body. Without `detail`, they hold nothing but names and states."""

    def headline(agent: Agent) -> str:
        who = wording.program_mark(agent, is_mixed) + text.cut(wording.name(agent), 40)
        return f"{who}: {wording.state(agent)}"

    def more(agent: Agent) -> list[str]:
        where = (wording.place(agent), wording.origin(agent))
        parts = *(text.cut(each, 60, keep_end=True) for each in where), wording.detail(agent, 120)
        return [part for part in parts if part and detail]

    if len(agents) == 1:
        return headline(agents[0]), " · ".join(more(agents[0]))
    lines = [" · ".join([headline(agent), *more(agent)]) for agent in agents[:_MOST_LINES]]
    if len(agents) > _MOST_LINES:
        lines.append(f"and {len(agents) - _MOST_LINES} more")
    return f"{len(agents)} agents need you", "\n".join(lines)
