"""Runs `lookout relay` on another machine, with the user's own ssh configuration."""

import contextlib
import functools
import os
import re
import selectors
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from tmux_lookout.errors import LookoutError
from tmux_lookout.remote import wire
from tmux_lookout.system import shell, text
from tmux_lookout.tmux import ssh_agent

_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ClearAllForwardings=yes",  # and Tunnel
    "ControlMaster=no",  # may use the user's master, but ending ours must not end their logins
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    "AddKeysToAgent=no",  # a reconnect must not bring back a key that the user has taken out
    "EscapeChar=none",  # a prompt that starts with ~. would close the jump's window
    "LogLevel=ERROR",  # ssh's last line has to be why it ended
)
_OPTIONS_SINCE_8_7 = ("SessionType=default", "StdinNull=no", "ForkAfterAuthentication=no")
# Where lookout and tmux tend to be. The PATH of an ssh command seldom has these.
_USUAL_PLACES = (
    "$HOME/.local/bin",
    "$HOME/bin",
    "$HOME/.nix-profile/bin",
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "$HOME/.tmux/plugins/tmux-lookout/tmux",
    "${XDG_CONFIG_HOME:-$HOME/.config}/tmux/plugins/tmux-lookout/tmux",
)
_CHUNK = 16 * 1024
_PAUSE_IN_FLOOD = 0.002
_SSH_FAILED, _NOT_FOUND, _WRONG_USAGE = 255, 127, 2
UPGRADE = "install the same version of lookout on both machines"


class Lost(LookoutError):
    """The link has ended or is of no use."""


class Host(NamedTuple):
    """An ssh destination, and what starts lookout there."""

    name: str
    remote_command: str

    def command(self, *arguments: str, terminal: bool = False) -> list[str]:
        ssh = shutil.which("ssh")
        if ssh is None:
            raise Lost("ssh is not on the PATH: install OpenSSH")
        lookout = self.remote_command or "lookout"
        script = f'export PATH="$PATH:{":".join(_USUAL_PLACES)}"; {lookout} relay "$@"'
        return [
            ssh,
            "-t" if terminal else "-Tax",
            *_options(ssh),
            "--",
            self.name,
            " ".join(map(shell.quote, ["sh", "-c", script, "sh", *arguments])),
        ]


@functools.cache
def _options(ssh: str) -> list[str]:
    """Asks ssh if it knows the newer ones. Our own IgnoreUnknown would replace the user's."""
    newer = [f"-o{option}" for option in _OPTIONS_SINCE_8_7]
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run([ssh, *newer, "-V"], input=b"", capture_output=True, timeout=2).stderr
        if b"Bad configuration option" in said:
            newer = []
    return [*(f"-o{option}" for option in _OPTIONS), *newer]


class Channel:
    """One ssh. The far end leaves when its input closes, so it cannot outlive this process."""

    def __init__(self, host: Host, *arguments: str) -> None:
        self._host = host
        self._stderr = b""
        try:
            self._ssh = subprocess.Popen(
                host.command(*arguments),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                # BatchMode does not reach the ssh of a ProxyJump: leave it no way to ask.
                start_new_session=True,
                env=ssh_agent.environment() | {"SSH_ASKPASS_REQUIRE": "never"},
            )
        except OSError as error:
            raise Lost(f"cannot run ssh: {error.strerror}") from error
        self._messages = self._decode()

    def send(self, order: wire.Order) -> None:
        assert self._ssh.stdin
        with contextlib.suppress(OSError):  # `receive` will say why
            self._ssh.stdin.write(wire.encode([order]))

    def receive(self) -> wire.Message:
        """Raises Lost, after which the channel can only be closed."""
        return next(self._messages)

    def interrupt(self) -> None:
        """Ends a `receive` on another thread."""
        if self._ssh.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self._ssh.pid, signal.SIGKILL)

    def close(self) -> None:
        self.interrupt()
        self._ssh.__exit__(None, None, None)

    def _decode(self) -> Iterator[wire.Message]:
        lines = self._lines()
        skipped = 0
        while not (line := next(lines)).startswith(wire.GREETING):
            skipped += len(line) + 1
            if skipped > wire.MAX_LINE:
                raise Lost("it sends much, but no greeting: check @lookout-remote-command")
        if line.removeprefix(wire.GREETING) != wire.VERSION:
            raise Lost(f"its lookout speaks another protocol: {UPGRADE}")
        try:
            yield from map(wire.decode, lines)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            raise Lost(f"it sent what this lookout cannot read: {UPGRADE}") from error

    def _lines(self) -> Iterator[bytes]:
        rest = b""
        for chunk in self._chunks():
            *lines, rest = (rest + chunk).split(b"\n")
            yield from lines
            if len(rest) > wire.MAX_LINE:
                raise Lost("it sent a line of over 1 MiB: check @lookout-remote-command")

    def _chunks(self) -> Iterator[bytes]:
        output, errors = self._ssh.stdout, self._ssh.stderr
        assert output
        assert errors
        with selectors.PollSelector() as selector:
            for pipe in (output, errors):
                selector.register(pipe, selectors.EVENT_READ)
            heard_at = time.monotonic()
            while True:
                patience = heard_at + wire.SILENCE_MEANS_LOST - time.monotonic()
                ready = selector.select(patience) if patience > 0 else []
                if not ready:
                    raise Lost(f"no answer for {wire.SILENCE_MEANS_LOST:g} s: {self._try_ssh}")
                # stderr first, so that it has been read when the end of stdout needs explaining.
                key = min((key for key, _ in ready), key=lambda key: key.fileobj is output)
                chunk = os.read(key.fd, _CHUNK)
                if key.fileobj is errors:
                    self._stderr = (self._stderr + chunk)[-_CHUNK:]
                    if not chunk:
                        selector.unregister(errors)
                elif chunk:
                    yield chunk
                    heard_at = time.monotonic()
                else:
                    raise Lost(self._why_it_ended())
                if len(chunk) == _CHUNK:  # lets the thread of the local agents run
                    time.sleep(_PAUSE_IN_FLOOD)

    @property
    def _try_ssh(self) -> str:
        return f"see that `ssh {self._host.name}` logs in without asking anything"

    def _why_it_ended(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._ssh.wait(1)
        assert self._ssh.stderr
        os.set_blocking(self._ssh.stderr.fileno(), False)
        stderr = self._stderr + (self._ssh.stderr.read(_CHUNK) or b"")
        last = re.split("[\r\n]", stderr.decode(errors="replace").strip())[-1]
        said = text.cut(last.removeprefix("lookout: ").rstrip("."), 160)
        status = self._ssh.returncode
        if status == _NOT_FOUND:
            return "lookout is not found there: install it, or set @lookout-remote-command"
        if status == _WRONG_USAGE and "relay" in said:
            return f"its lookout is too old: {UPGRADE}"
        if status == _SSH_FAILED:
            return f"{said or 'the connection closed'}: {self._try_ssh}"
        return f"{said or 'its lookout ended'}: run lookout doctor there"
