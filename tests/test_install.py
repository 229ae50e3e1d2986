"""Each way to install, by the commands and tmux.conf lines that the docs give."""

import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from rig import Sandbox, until

ROOT = Path(__file__).parents[1]
SHIPPED = ".gitignore LICENSE README.md lookout.tmux pyproject.toml scripts src tmux".split()
DOWNLOAD_SETTINGS = {
    name: value for name, value in os.environ.items() if name.startswith(("PIP_", "SSL_CERT_"))
}
VERSION = f"lookout {version('tmux-lookout')}\n"
PATIENCE = 150
# What TPM does on each load of the configuration, once it has cloned a plugin.
TPM = """#!/bin/sh
for entry in ~/.tmux/plugins/"$(basename "$(tmux show -gv @plugin)" .git)"/*.tmux; do "$entry"; done
"""


def conf_line(pattern):
    """From the README if it has one, else from the docs."""
    pages = (ROOT / "README.md").read_text() + (ROOT / "docs/install.md").read_text()
    return re.search(rf"(?:^|`)({pattern})(?:$|`)", pages, re.MULTILINE)[1]


def commands_with(words):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/install.md").read_text(), re.DOTALL)
    (block,) = [block for block in blocks if words in block]
    return block


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return DOWNLOAD_SETTINGS | {"PIP_CACHE_DIR": str(tmp_path_factory.mktemp("pip"))}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("git") / "tmux-lookout"
    folder.mkdir()
    for name in SHIPPED:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, symlinks=True)
        else:
            shutil.copy(ROOT / name, folder)
    with Sandbox() as box:
        box.run("git", "init", cwd=folder)
        box.run("git", "add", ".", cwd=folder)
        box.run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-mtest", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def built(repository, downloads, tmp_path_factory):
    """A folder with `dist`, whose wheel is built from its sdist."""
    folder = tmp_path_factory.mktemp("built")
    with Sandbox() as box:
        build = (sys.executable, "-m", "build", "-o", folder / "dist", repository)
        box.run(*build, env=downloads, timeout=PATIENCE)
    return folder


@pytest.fixture
def fresh(box, downloads):
    """A machine with Python and installers, and no lookout."""
    (box.bin / "lookout").unlink()
    (box.bin / "python3").symlink_to(os.path.realpath(sys.executable))
    for tool in ("pipx", "uv"):
        (box.bin / tool).symlink_to(Path(sys.executable).with_name(tool))
    box.env |= downloads
    return box


def follow(box, commands, repository, **options):
    script = commands.replace("<url>", repository.as_uri())
    box.run("sh", "-ec", script, timeout=PATIENCE, **options)


def serve(box, conf):
    box.serve(f"set -g @lookout-alert off\n{conf}\n")


def assert_it_monitors(box):
    box.agent("api", "waiting")
    client = box.attach()
    client.until(lambda: "◆ 1 api" in client.status, PATIENCE)
    assert set(box.tmux("list-panes", "-aF", "#{pane_in_mode}").split()) == {"0"}
    assert box.watcher().cmdline()[0].startswith(str(box.home))
    listed = box.run("sh", "-c", 'PATH="$HOME/.local/bin:$PATH"; lookout list').stdout
    assert "api" in listed


def test_a_checkout(fresh, repository):
    follow(fresh, commands_with("git clone"), repository)
    lock = fresh.home / "tmux-lookout/.venv-lookout/lock"
    lock.parent.mkdir()
    with lock.open("w") as held:  # tmux has to come up while the set-up cannot even begin
        fcntl.flock(held, fcntl.LOCK_EX)
        serve(fresh, conf_line(r"run-shell [^`\n]*lookout\.tmux"))
    assert_it_monitors(fresh)
    assert fresh.run("git", "status", "--porcelain", cwd=fresh.home / "tmux-lookout").stdout == ""


def test_tpm(fresh, repository):
    plugins = fresh.home / ".tmux/plugins"
    fresh.run("git", "clone", repository, plugins / "tmux-lookout")
    (plugins / "tpm").mkdir()
    (plugins / "tpm/tpm").write_text(TPM)
    (plugins / "tpm/tpm").chmod(0o755)
    follow(fresh, commands_with(".tmux/plugins"), repository)
    line = re.sub("<.*>", repository.as_uri(), conf_line(r"set -g @plugin [^`\n]*"))
    serve(fresh, f"{line}\nrun '~/.tmux/plugins/tpm/tpm'")
    assert_it_monitors(fresh)


@pytest.mark.parametrize(
    "way", ["pipx install git+", "uv tool install git+", "pip install git+", "pipx install dist/"]
)
def test_an_installer(fresh, repository, built, way):
    follow(fresh, commands_with(way), repository, cwd=built)
    serve(fresh, conf_line(r"run-shell [^`\n]*\.local/bin/lookout start[^`\n]*"))
    assert_it_monitors(fresh)


def test_the_wheel_and_the_sdist_hold_the_tmux_side(built):
    with zipfile.ZipFile(*built.glob("dist/*.whl")) as wheel:
        in_wheel = wheel.namelist()
    with tarfile.open(*built.glob("dist/*.tar.gz")) as sdist:
        in_sdist = [name.partition("/")[2] for name in sdist.getnames()]
    for name in ("lookout.conf", "supervise", "themes/ascii.conf"):
        assert f"tmux_lookout/tmux/files/{name}" in in_wheel
        assert f"tmux/{name}" in in_sdist
    assert {"lookout.tmux", "tmux/lookout", "scripts/make_environment.py"} <= set(in_sdist)


def test_the_launcher_through_the_life_of_a_checkout(fresh, repository):
    """One test, because each set-up takes seconds."""
    checkout = fresh.home / """it's a "$path" #1"""
    fresh.run("git", "clone", repository, checkout)
    (fresh.home / "link").symlink_to(checkout.relative_to(fresh.home) / "tmux/lookout")
    (fresh.bin / "lookout").symlink_to(fresh.home / "link")

    killed = fresh.spawn("lookout", "--version", start_new_session=True)
    until((checkout / ".venv-lookout/env/bin/python").exists, PATIENCE)
    os.killpg(killed.pid, signal.SIGKILL)

    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    rivals = [fresh.spawn("lookout", "--version", **piped) for _ in range(3)]
    outputs, notes = zip(*(rival.communicate(timeout=PATIENCE) for rival in rivals), strict=True)
    assert outputs == (VERSION,) * 3
    assert "".join(notes).count("setting up") == 1

    fresh.serve()
    assert fresh.run("./tmux/lookout", "start", cwd=checkout).stderr == ""
    assert fresh.watcher()

    project = checkout / "pyproject.toml"
    project.write_text(re.sub('(?m)^version = ".*"', 'version = "99.0"', project.read_text()))
    assert fresh.run("lookout", "--version", timeout=PATIENCE).stdout == "lookout 99.0\n"

    project.write_text("not a project")
    failed = fresh.run("lookout", "--version", check=False, timeout=PATIENCE)
    assert failed.returncode == 1
    assert failed.stderr.endswith(f"see {checkout}/.venv-lookout/setup.log\n")


@pytest.mark.parametrize(
    ("python", "cure"),
    [
        (None, "LOOKOUT_PYTHON"),
        ("exit 1", "3.11 or newer"),
        ('case "$2" in *venv*) exit 1; esac', "python3-venv"),
    ],
    ids=["none", "too old", "no venv"],
)
def test_the_launcher_says_what_is_missing(box, repository, python, cure):
    if python:
        (box.bin / "python3").write_text(f"#!/bin/sh\n{python}\n")
        (box.bin / "python3").chmod(0o755)
    done = box.run(repository / "tmux/lookout", "start", check=False)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert cure in line


def test_a_plugin_that_cannot_start_tells_only_its_log(box, repository):
    checkout = box.home / "tmux-lookout"
    box.run("git", "clone", repository, checkout)
    box.env["LOOKOUT_PYTHON"] = "false"
    box.serve().attach()
    assert box.tmux("run-shell", checkout / "lookout.tmux") == ""
    until(lambda: any("no Python" in log.read_text() for log in checkout.glob(".cache/start.log")))
    assert box.format("#{pane_in_mode}") == "0"
