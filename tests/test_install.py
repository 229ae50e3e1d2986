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
from rig.needs import IN_CI, needs

ROOT = Path(__file__).parents[1]
SHIPPED = ".gitignore LICENSE README.md lookout.tmux pyproject.toml scripts src tmux".split()
DOWNLOAD_SETTINGS = {
    name: value for name, value in os.environ.items() if name.startswith(("PIP_", "SSL_CERT_"))
}
VERSION = f"lookout {version('tmux-lookout')}\n"
PATIENCE = 150
PAGES = ("README.md", "docs/install.md", "docs/alerts.md")
# What TPM does on each load of the configuration, once it has cloned a plugin.
TPM = """#!/bin/sh
for entry in ~/.tmux/plugins/"$(basename "$(tmux show -gv @plugin)" .git)"/*.tmux; do "$entry"; done
"""


def in_docs(pattern):
    """A line, or what is between backticks. From the README if it has one."""
    pages = "".join((ROOT / page).read_text() for page in PAGES)
    return re.search(rf"(?:^|`)({pattern})(?:$|`)", pages, re.MULTILINE)[1]


def commands_with(words, page="docs/install.md"):
    """The first block of commands on that page that has those words."""
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return next(block for block in blocks if words in block)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    if not (IN_CI or os.environ.get("LOOKOUT_TEST_INSTALLERS")):
        pytest.skip("it downloads packages: set LOOKOUT_TEST_INSTALLERS=1")
    return DOWNLOAD_SETTINGS | {"PIP_CACHE_DIR": str(tmp_path_factory.mktemp("pip"))}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    needs("git")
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
        pipx, *arguments = in_docs("pipx run [^`]*").split()
        build = (
            Path(sys.executable).with_name(pipx),
            *arguments,
            "-o",
            folder / "dist",
            repository,
        )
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
    return box.run("sh", "-ec", script, timeout=PATIENCE, **options).stdout


def serve(box, conf):
    box.serve(f"set -g @lookout-alert off\n{conf}\n")


def assert_it_monitors(box):
    box.agent("api", "waiting")
    client = box.attach()
    client.until(lambda: re.search("◆ 1.* api", client.status), PATIENCE)
    assert set(box.tmux("list-panes", "-aF", "#{pane_in_mode}").split()) == {"0"}
    assert box.watcher().cmdline()[0].startswith(str(box.home))
    box.env["PATH"] = f"{box.home}/.local/bin:{box.bin}"
    assert "api" in box.run("lookout", "list").stdout
    assert "name='api'" in box.run("sh", "-c", commands_with("lookout python")).stdout


def assert_apprise_comes_with(box, command, repository):
    box.tmux(
        "set", "-g", "@lookout-alert", "apprise", ";", "set", "-g", "@lookout-alert-apprise", "x"
    )
    assert "Apprise is not installed" in box.run("lookout", "doctor", check=False).stdout
    follow(box, in_docs(f"{command} [^`]*apprise[^`]*"), repository)
    assert "Apprise" not in box.run("lookout", "doctor").stdout


@pytest.mark.parametrize("page", ["README.md", "docs/install.md"])
def test_the_command_is_linked_in_a_fresh_home(box, repository, page):
    follow(box, commands_with("git clone", page), repository)
    assert (box.home / ".local/bin/lookout").samefile(box.home / "tmux-lookout/tmux/lookout")


def test_a_checkout(fresh, repository):
    follow(fresh, commands_with("git clone", "README.md"), repository)
    lock = fresh.home / "tmux-lookout/.venv-lookout/lock"
    lock.parent.mkdir()
    with lock.open("w") as held:  # tmux has to come up while the set-up cannot even begin
        fcntl.flock(held, fcntl.LOCK_EX)
        serve(fresh, in_docs(r"run-shell [^`\n]*lookout\.tmux"))
    assert_it_monitors(fresh)
    assert_apprise_comes_with(fresh, "lookout python", repository)

    checkout = fresh.home / "tmux-lookout"
    first_lines = commands_with("./tmux/lookout start", "README.md").partition("scripts/test")[0]
    assert "These agents are simulated" in follow(fresh, first_lines, repository, cwd=checkout)
    assert fresh.run("git", "status", "--porcelain", cwd=checkout).stdout == ""


def test_tpm(fresh, repository):
    plugins = fresh.home / ".tmux/plugins"
    fresh.run("git", "clone", repository, plugins / "tmux-lookout")
    (plugins / "tpm").mkdir()
    (plugins / "tpm/tpm").write_text(TPM)
    (plugins / "tpm/tpm").chmod(0o755)
    follow(fresh, commands_with(".tmux/plugins"), repository)
    line = re.sub("<.*>", repository.as_uri(), in_docs(r"set -g @plugin [^`\n]*"))
    serve(fresh, f"{line}\nrun '~/.tmux/plugins/tpm/tpm'")
    assert_it_monitors(fresh)
    assert "name='api'" in follow(fresh, commands_with("venv .venv"), repository)


@pytest.mark.parametrize(
    "way", ["pipx install git+", "uv tool install git+", "pip install git+", "pipx install dist/"]
)
def test_an_installer(fresh, repository, built, way):
    follow(fresh, commands_with(way), repository, cwd=built)
    serve(fresh, in_docs(r"run-shell [^`\n]*\.local/bin/lookout start[^`\n]*"))
    assert_it_monitors(fresh)
    if command := {"pipx install git+": "pipx inject", "uv tool install git+": "uv tool"}.get(way):
        assert_apprise_comes_with(fresh, command, repository)


def test_the_readmes_commands_for_the_shell(client, tmux):
    tmux.agent("api", "waiting")
    for line in commands_with("lookout wait", "README.md").splitlines():
        terminal = tmux.terminal("sh", "-c", line)
        if "board" in line:
            terminal.shows("permission")
            terminal.type("q")
        assert terminal.process.wait(30) == 0, terminal.text


def test_the_alert_command_of_the_docs(box):
    (box.bin / "jq").symlink_to(needs("jq"))
    box.serve(commands_with("@lookout-alert-command", "docs/alerts.md"))
    box.run("sh", "-c", in_docs("lookout doctor --test-alert"))
    assert (box.home / "needs-me.txt").read_text() == "lookout test\n"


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


@pytest.mark.parametrize("name", ["python3.15", "python3.27", "python3.100", "python4.0"])
def test_the_launcher_finds_any_later_python_beside_an_old_default(box, repository, name):
    folder = box.home / "my [pythons]"
    folder.mkdir()
    scripts = {"python3": "exit 1", "python3.9": "exit 1", "python3.12-config": "echo wrong"}
    scripts[name] = f"case $2 in *make_environment.py) echo {name}; exit 9; esac"
    for each, script in scripts.items():
        (folder / each).write_text(f"#!/bin/sh\n{script}\n")
        (folder / each).chmod(0o755)
    path = {"PATH": f"{box.bin}::{folder}"}
    assert box.run(repository / "tmux/lookout", env=path, check=False).stdout == f"{name}\n"


def test_a_plugin_that_cannot_start_tells_only_its_log(box, repository):
    checkout = box.home / "tmux-lookout"
    box.run("git", "clone", repository, checkout)
    box.env["LOOKOUT_PYTHON"] = "false"
    box.serve().attach()
    assert box.tmux("run-shell", checkout / "lookout.tmux") == ""
    until(lambda: any("no Python" in log.read_text() for log in checkout.glob(".cache/start.log")))
    assert box.format("#{pane_in_mode}") == "0"
