"""Keeps the wiring in place as the user's configuration changes, on a thread of its own."""

import logging
import threading
import time
from collections.abc import Callable

from tmux_lookout.tmux import options, wiring
from tmux_lookout.tmux.options import Settings
from tmux_lookout.tmux.server import Server, TmuxError
from tmux_lookout.tmux.wiring import borders, keys

# A theme sets its options one call at a time: give it a moment before reading them.
_LET_SETTLE = 0.1
# `setw` fires no hook, so after a change we check again, after these delays.
_FOLLOW_UPS = (1.0, 2.0, 4.0)


class TmuxSync:
    """Rewires tmux and turns border rows on and off, so that the main loop never waits for it.

    `configure` is called on this class's thread with settings that have changed.
    """

    def __init__(
        self, server: Server, settings: Settings, configure: Callable[[Settings], None]
    ) -> None:
        self._windows: frozenset[str] = frozenset()
        self._server = server
        self._settings = settings
        self._configure = configure
        self._problems: set[str] = set()
        self._digest: int | None = None
        self._bordered: frozenset[str] | None = None
        self._due = threading.Event()
        self._rewire = False
        self._working = threading.Lock()
        threading.Thread(target=self._work, daemon=True).start()

    def rewire(self) -> None:
        self._rewire = True
        self._due.set()

    def show_borders(self, windows: frozenset[str], *, now: bool = False) -> None:
        if windows is not self._windows:
            self._windows = windows
            if now:
                with self._working:
                    self._show_borders()
            else:
                self._due.set()

    def close(self) -> None:
        """Nothing is changed after this returns."""
        self._working.acquire(timeout=2)

    def _work(self) -> None:
        follow_ups: list[float] = []
        while True:
            asked = self._due.wait(follow_ups[0] if follow_ups else None)
            if self._rewire:
                time.sleep(_LET_SETTLE)
            self._due.clear()
            rewire, self._rewire = self._rewire, False
            try:
                with self._working:
                    has_changed = (rewire or not asked) and self._wire()
                    if has_changed or self._bordered is not self._windows:
                        self._show_borders()
                follow_ups = list(_FOLLOW_UPS) if has_changed else follow_ups[not asked :]
            except TmuxError as error:  # most likely a window or a session that has just closed
                logging.info("%s", error)
                self._digest = None
                time.sleep(0.5)
                self.rewire()

    def _show_borders(self) -> None:
        windows = self._windows
        borders.show(self._server, windows if "borders" in self._settings.show else ())
        self._bordered = windows

    def _wire(self) -> bool:
        """False if there is nothing new, as when a plugin sets an option of its own."""
        digest = wiring.digest(self._server)
        if digest == self._digest:
            return False
        settings = options.read(self._server)
        if settings != self._settings:
            self._settings = settings
            self._configure(settings)
        # Only a state that needed nothing may be skipped later: a reload brings the others back.
        self._digest = None if wiring.mend(self._server, settings) else digest
        problems = {*settings.problems, *keys.unavailable(self._server, settings.keys)}
        for problem in sorted(problems - self._problems):
            logging.warning(problem)
        self._problems = problems
        return True
