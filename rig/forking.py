"""Runs `lookout` by forking a Python that has already imported it.

Most of the time of a short command goes on imports, and the tests run thousands of them.
"""

import contextlib
import gc
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import traceback

_COMMANDS = "start stop list jump show answer send mark snooze wait restore doctor".split()
_IMPORTED_LATE = "monitor.scan monitor.loop remote.fleet outputs.table".split()
_LANG = "C.UTF-8"
_LONGEST_REQUEST = 1 << 16


class Forker:
    def __init__(self):
        self._requests, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(theirs.fileno())],
                stdin=subprocess.PIPE,  # it ends when this closes
                pass_fds=[theirs.fileno()],
                env={"LANG": _LANG},
            )

    def can_run(self, arguments, env):
        """Python reads its own variables and the locale only as it starts."""
        has_own_start = env.get("LANG") != _LANG or any(
            n.startswith(("PYTHON", "LC_")) for n in env
        )
        is_short = len(json.dumps([arguments, env])) < _LONGEST_REQUEST / 2
        return bool(arguments) and arguments[0] in _COMMANDS and is_short and not has_own_start

    def run(self, arguments, env, cwd, timeout):
        """Like `subprocess.run`, with no input and with its output as text."""
        ended, ends = os.pipe()
        with (
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
            open(ended) as status,
        ):
            request = json.dumps([arguments, env, str(cwd), timeout]).encode()
            socket.send_fds(self._requests, [request], [out.fileno(), err.fileno(), ends])
            os.close(ends)
            code = status.read()
            printed = [os.pread(file.fileno(), 1 << 26, 0).decode() for file in (out, err)]
        assert code, f"lookout {arguments} was killed, or took over {timeout} s: {printed}"
        return subprocess.CompletedProcess(arguments, int(code), *printed)

    def close(self):
        self._process.communicate()
        self._requests.close()


def _serve(requests):
    for name in (*(f"cli.{command}" for command in _COMMANDS), *_IMPORTED_LATE):
        importlib.import_module(f"tmux_lookout.{name}")
    gc.freeze()
    signal.signal(signal.SIGCHLD, _reap)
    while sys.stdin not in select.select([sys.stdin, requests], [], [])[0]:
        request, files, *_ = socket.recv_fds(requests, _LONGEST_REQUEST, 3)
        if os.fork() == 0:
            requests.close()
            os.write(files[2], b"%d" % _run(*json.loads(request), *files))
            os._exit(0)
        for file in files:
            os.close(file)


def _reap(*_):
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _run(arguments, env, cwd, timeout, out, err, status):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.alarm(timeout)
    os.set_inheritable(status, False)
    for number, file in enumerate((os.open(os.devnull, os.O_RDONLY), out, err)):
        os.dup2(file, number)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = ["lookout", *arguments]
    try:
        sys.modules["tmux_lookout.cli"].main()
    except SystemExit as ending:
        return ending.code or 0
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
