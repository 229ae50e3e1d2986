"""`python -m tmux_lookout.watcher SOCKET TOKEN`, as tmux/supervise runs it."""

import contextlib
import gc
import resource
import signal
import sys

from tmux_lookout.system import log
from tmux_lookout.tmux import supervision
from tmux_lookout.tmux.server import NoServer, Server
from tmux_lookout.watcher.daemon import Watcher

_OPEN_FILES = 10_240  # one for each agent; macOS allows no more


def main(socket: str, token: str) -> None:
    log.start()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
    server = Server(socket)
    variables = supervision.register(server, token)
    if variables is None:
        return
    watcher = Watcher(server, variables)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: watcher.stop())
    gc.freeze()
    with contextlib.suppress(NoServer):
        watcher.run()
    watcher.close()


if __name__ == "__main__":
    with contextlib.suppress(NoServer):
        main(*sys.argv[1:])
