"""All that is known of one Claude Code process at one moment."""

from dataclasses import dataclass, field

from tmux_lookout.adapters.claude.appearance import Appearance
from tmux_lookout.adapters.claude.conversation import Standing
from tmux_lookout.adapters.claude.dialog import Screen
from tmux_lookout.adapters.claude.history import History
from tmux_lookout.adapters.claude.pidfile import PidFile
from tmux_lookout.adapters.claude.teams import Team
from tmux_lookout.adapters.claude.transcript import Activity

_NO_STANDING = Standing()


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    process: str
    """Its pid and start time, as text that no other process has."""
    file: PidFile
    """Its pid file or, with none, what its screen says in the same words."""
    is_computing: bool = False
    """Whether it has just used the processor. Only asked while its first transcript is due."""
    history: History = field(default_factory=History)
    activity: Activity | None = None
    screen: Screen | None = None
    """The dialog in its pane, captured during this wait."""
    appearance: Appearance | None = None
    """Its pane, if that was captured."""
    job_needs: str | None = None
    team: Team | None = None
    """The team that it leads. Only read once its own turn is over."""

    @property
    def main(self) -> Standing:
        return self.activity.main if self.activity else _NO_STANDING
