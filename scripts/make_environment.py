"""Makes the private environment for tmux/lookout, and then notes in it what it was made for."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / ".venv-lookout"
PYTHON, NOTE, LOG = FOLDER / "env/bin/python", FOLDER / "made-for", FOLDER / "setup.log"


def make(wanted: bytes) -> None:
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # The note is written last, so an environment without one may be half made.
        is_whole = PYTHON.exists() and NOTE.exists()
        if is_whole and NOTE.read_bytes() == wanted:
            return
        NOTE.unlink(missing_ok=True)
        print(f"lookout: setting up {FOLDER}, which takes a moment", file=sys.stderr)
        # By its real path, so that our link breaks, visibly, when that version is removed.
        create = [os.path.realpath(sys.executable), "-Im", "venv", "--clear", "env"]
        install = [str(PYTHON), "-Im", "pip", "install", "--no-user", "--no-input", "-e", ".."]
        held = [lock.fileno()]  # by each command too, in case it outlives this process
        with LOG.open("w") as log:
            for command in [install] if is_whole else [create, install]:
                subprocess.run(
                    command, cwd=FOLDER, stdout=log, stderr=log, pass_fds=held, check=True
                )
        NOTE.write_bytes(wanted)


if __name__ == "__main__":
    try:
        make(os.fsencode(sys.argv[1]))
    except subprocess.CalledProcessError:
        sys.exit(f"lookout: the set-up failed, perhaps for want of a network: see {LOG}")
    except OSError as error:
        sys.exit(f"lookout: cannot set up {FOLDER} ({error.strerror}): use a checkout of your own")
    except KeyboardInterrupt:
        sys.exit(130)
