"""The contract between lookout's core and the adapter of one program.

An adapter says what it observes. The core decides what is the same for every program: which pane
an agent is in, whether it is suspended, crashed, stalled or done, and what the user has seen.
A source and its sessions run on the monitor's loop. They call no tmux and start no thread.
Times are seconds since the epoch.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from tmux_lookout.adapters.answering import Answering
from tmux_lookout.adapters.resuming import Resuming
from tmux_lookout.model.call import Call
from tmux_lookout.model.finding import Finding
from tmux_lookout.model.record import Dialog, Entry, Kind, State
from tmux_lookout.system.processes import Process


class Screen(NamedTuple):
    """The text in a pane, and the pane's width."""

    text: str
    columns: int


class View(NamedTuple):
    """What the core knows of a session's process and pane."""

    is_alive: bool = True
    title: str | None = None
    """None if it descends from no pane."""
    screen: Screen | None = None
    """Given only once the session has asked for it."""
    stall_after: float = inf
    """The quiet time after which the core will call it stalled."""
    on_alternate_screen: bool = False
    """Like the title, it is fresh when a session that wants titles has just ended."""


class Terminal(NamedTuple):
    """A pane in which no agent is known."""

    pid: int
    """Of the process that tmux started in it."""
    tty: str
    title: str


class PaneClaim(Struct, frozen=True):
    """The pane that a process believes it is in. It may have only inherited that belief."""

    pane: str
    window: str
    server: int | None
    """The pid of the tmux server that it means, if that can be told."""
    titles: tuple[str, ...]
    """How the pane's title may start while that pane shows the process."""


class Role(Struct, frozen=True):
    """How a process relates to panes and to other processes."""

    is_agent: bool = True
    is_detached: bool = False
    """It runs in the background, so the pane that started it is not its pane."""
    job_id: str | None = None
    job_name: str | None = None
    shows_job: tuple[str, ...] = ()
    """Ids or names, best first, for the job that it displays. That job is then in its pane."""
    claim: PaneClaim | None = None
    """Used only if it descends from no pane."""
    is_stand_in: bool = False
    """It stands for an agent that only its pane tells of, and gives way to better evidence."""


class Status(Struct, frozen=True):
    """What an agent is doing."""

    state: State
    since: float | None = None
    reason: str | None = None
    call: Call | None = None
    dialog: Dialog | None = None
    is_users_own: bool = False
    """The user opened this dialog, so it is no wait."""
    finished_at: float = 0.0
    """When its latest turn ended normally, if it is still at the prompt after that."""
    progress_at: float | None = None
    """Its latest progress. None unless we would have seen any progress since."""
    quiet_reason: str = "quiet"
    """The `reason`, should it stall for lack of progress."""
    until: float | None = None
    last_words: str = ""
    """The end of what it said in a finished turn, unmasked."""
    is_cramped: bool = False
    changes_at: float | None = None
    """When to observe it again, even if nothing is heard of it."""


class Context(Struct, frozen=True):
    """What an agent works with. During a turn, it is published only beside another change."""

    model: str | None = None
    mode: str | None = None
    tokens: int | None = None
    branch: str | None = None
    """Used only if the core cannot read the branch in the agent's folder."""
    repo: str | None = None


class Observation(Struct, frozen=True, kw_only=True):
    """All that an adapter can tell of one session. What it cannot tell is None."""

    status: Status
    role: Role = Role()
    is_certain: bool = True
    """False while it may be no agent at all. It is then not listed, but can ask for the screen."""
    source: Literal["files", "screen"] = "files"
    lead: int | None = None
    context: Context = Context()
    status_file: str | None = None
    session_id: str | None = None
    name: str | None = None
    cwd: str | None = None
    kind: Kind | None = Kind.INTERACTIVE
    version: str | None = None
    config_dir: str | None = None
    prompted: bool = False
    wants_screen: bool = False
    expects_screen: bool = False
    """With `wants_screen`: only the screen would tell of a wait, so it is captured more often."""
    wants_titles: bool = False
    """A change of its pane's title is news."""
    same_titles: str | None = None
    """But not these: a glob for all frames of an animated title. See `text.glob_for`."""
    is_in_turn: bool = False
    """While this holds, changes to its progress files may be read a little late."""
    memory: str | None = None
    """What only watching can tell. The source of the next watcher gets it back."""


class Session(Protocol):
    """One process of the program."""

    pid: int

    @property
    def process(self) -> Process | None:
        """None if it crashed before this monitor started."""

    def observe(self, view: View, now: float) -> Observation | None:
        """None once it has gone. One that is still observed after its death has crashed."""


class Watch(NamedTuple):
    """How to watch a folder."""

    recursive: bool = False
    holds_progress: bool = False
    """Its files are written all through a turn, and a wait never begins with them alone."""


class Source:
    """Finds a program's sessions. Each hint gives the sessions that are new or may have changed.

    A process has to get the same session object each time. Override only what the program needs.
    """

    revision = 0
    """Change it to be asked for the folders again."""

    def folders(self, named: Collection[str]) -> Mapping[str, Watch]:
        """The folders to watch, which need not exist. `named` are the user's config folders."""
        return {}

    def on_file(self, folder: str, path: str | None) -> Iterable[Session]:
        """A file in a watched folder has changed. With None, any of them may have."""
        return ()

    def on_process(self, process: Process, title: str) -> Iterable[Session]:
        """A process in a pane is new, or that pane's title has changed."""
        return ()

    def on_unclaimed(self, process: Process, terminal: Terminal) -> Iterable[Session]:
        """The same, or the user types there, and no other hint has put an agent in that pane."""
        return ()

    def forget(self, session: Session) -> None:
        """The core has let go of that session."""

    def check(self) -> Iterable[Finding]:
        """What `lookout doctor` should say of this program."""
        return ()


@dataclass(frozen=True, kw_only=True)
class Adapter:
    """One program. An ability that it lacks is None."""

    program: str
    tested: tuple[str, ...] = ()
    """The versions that the scenarios run."""
    source: Callable[[Mapping[int, str]], Source]
    """Takes the `memory` of each pid that an earlier watcher observed."""
    folder_variable: str | None = None
    """The environment variable that moves its config folder."""
    title: str | None = None
    """A POSIX extended regular expression for the pane titles that tell of its start."""
    answering: Callable[[Entry, Callable[[], View]], Answering] | None = None
    """Takes one agent, and a function that reads its pane's title and screen afresh."""
    resuming: Callable[[], Resuming] | None = None
    attach_command: Callable[[Entry], list[str]] | None = None
    """The arguments for `env` that open a background job. Raises LookoutError."""
