"""A real sshd on loopback, with its own keys, that logs in to a sandbox.

with Sandbox() as here, Sandbox() as far, Sshd(far.serve()) as sshd:
    sshd.introduce(here, "devbox")
    here.run("ssh", "devbox", "echo $HOME")
"""

import contextlib
import os
import pwd
import shlex
import shutil
import socket
import subprocess

import psutil

from rig.sandbox import LOOKOUT
from rig.waiting import until

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin:/usr/local/sbin")
SSH, _KEYGEN = shutil.which("ssh"), shutil.which("ssh-keygen")
_USER = pwd.getpwuid(os.getuid()).pw_name


class Sshd:
    """As on a real host, `lookout` is in ~/.local/bin there, which a login's PATH lacks.

    A login first runs `far.home / ".login.sh"`, if there is one.
    """

    def __init__(self, far):
        self.far = far
        self.port = None
        self._folder = far.root / "sshd"
        self._folder.mkdir()
        self._daemon = None
        for key in ("host_key", "user_key"):
            far.run(_KEYGEN, "-q", "-t", "ed25519", "-N", "", "-f", self._folder / key)
        (far.home / ".local/bin").mkdir(parents=True, exist_ok=True)
        (far.home / ".local/bin/lookout").symlink_to(LOOKOUT)
        login_bin = self._folder / "bin"
        shutil.copytree(far.bin, login_bin, symlinks=True, ignore=lambda *_: ["lookout"])
        variables = shlex.join(f"{k}={v}" for k, v in (far.env | {"PATH": login_bin}).items())
        (self._folder / "login").write_text(
            f"cd {far.home}; [ -f .login.sh ] && . ./.login.sh\n"
            f'exec /usr/bin/env -i {variables} "${{login_shell:-sh}}" -c "$SSH_ORIGINAL_COMMAND"\n'
        )
        if os.getuid() == 0:  # Debian's sshd wants this, and leaves it to its service to make
            os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        """After `stop`, on the same port."""
        if self.port is None:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                self.port = probe.getsockname()[1]
        # HOME keeps the account's own shell from reading the real start-up files.
        (self._folder / "config").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {self._folder}/host_key
            AuthorizedKeysFile {self._folder}/user_key.pub
            AuthenticationMethods publickey
            PidFile none
            StrictModes no
            UsePAM no
            PermitUserRC no
            PrintLastLog no
            DisableForwarding yes
            SetEnv HOME={self.far.home}
            ForceCommand exec /bin/sh {self._folder}/login
        """)
        log = self._folder / "log"
        with log.open("w") as errors:
            command = (SSHD, "-De", "-f", self._folder / "config")
            self._daemon = self.far.spawn(*command, stdout=subprocess.DEVNULL, stderr=errors)
        until(lambda: "Server listening" in log.read_text(), explain=log.read_text)

    def stop(self):
        """Cuts every link, and takes no new one."""
        if self._daemon.poll() is None:
            links = self.links()
            self._daemon.kill()
            self._daemon.wait()
            for link in links:
                with contextlib.suppress(psutil.Error):
                    link.kill()

    def links(self):
        """The sshd processes that serve the present connections."""
        found = []
        for child in psutil.Process(self._daemon.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if child.name().startswith("sshd"):
                    found.append(child)
        return found

    def introduce(self, box, name, *, known=True):
        """Makes `ssh NAME` in that sandbox log in here. No other name leads anywhere."""
        folder = box.home / ".ssh"
        (folder / "hosts").mkdir(parents=True, exist_ok=True)
        (folder / "hosts" / name).write_text(f"""
            Host {name}
            Port {self.port}
            HostKeyAlias {name}
            IdentityFile {self._folder}/user_key
            ProxyCommand none
        """)
        (folder / "config").write_text(f"""
            Include {folder}/hosts/*
            HostName 127.0.0.1
            User {_USER}
            ProxyCommand false
            IdentityFile none
            IdentitiesOnly yes
            IdentityAgent none
            UserKnownHostsFile {folder}/known_hosts
            GlobalKnownHostsFile /dev/null
        """)
        if known:
            with (folder / "known_hosts").open("a") as file:
                file.write(f"{name} {(self._folder / 'host_key.pub').read_text()}")
        # ssh finds its own configuration by the account, whatever HOME says.
        wrapper = box.bin / "ssh"
        if not wrapper.exists():
            wrapper.write_text(f'#!/bin/sh\nexec {SSH} -F {folder}/config "$@"\n')
            wrapper.chmod(0o755)
