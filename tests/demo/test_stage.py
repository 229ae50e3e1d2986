"""`lookout demo` as a user meets it."""

import contextlib
import json
import re
import signal

import psutil
import pytest

from rig import until
from tmux_lookout.model.record import Group


def begin(box, **size):
    terminal = box.terminal("lookout", "demo", **size)
    terminal.shows("◆ 4", timeout=30)
    return terminal


def home_of_demo(box):
    (home,) = box.root.glob("lookout-demo-*")
    return home


def records(box):
    home = home_of_demo(box)
    listed = box.lookout("-S", home / "tmux", "list", "--json", env={"HOME": str(home)})
    return {record["name"]: record for record in json.loads(listed.stdout)}


def processes_of_demo(box):
    pid = box.run("tmux", "-S", home_of_demo(box) / "tmux", "display", "-p", "#{pid}").stdout
    server = psutil.Process(int(pid))
    return [server, *server.children(recursive=True)]


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(autouse=True)
def _end_the_demos_server(box):
    yield
    for socket in box.root.glob("lookout-demo-*/tmux"):
        box.run("tmux", "-S", socket, "kill-server", check=False)


@pytest.mark.parametrize(("columns", "rows"), [(80, 24), (160, 40)])
def test_thirteen_simulated_agents_show_every_group_and_readable_dialogs(box, columns, rows):
    terminal = begin(box, columns=columns, rows=rows)
    terminal.shows("These 13 agents are simulated.")
    terminal.shows("d quit")
    agents = records(box)
    assert len(agents) == 13
    assert {agent["group"] for agent in agents.values()} == set(Group)
    expected = {
        "api": ("awaiting_permission", "git push origin main"),
        "login": ("awaiting_permission", "src/session.py"),
        "search": ("awaiting_plan_approval", "Cache the facet counts"),
        "orders": ("awaiting_user_question", "Which format should the export use?"),
    }

    def dialogs():
        return {
            name: (agent["state"], agent["dialog"]["text"].partition("\n")[0])
            for name, agent in records(box).items()
            if name in expected and agent["dialog"] and agent["dialog"]["complete"]
        }

    until(lambda: dialogs() == expected, explain=dialogs)


def test_the_keys_lead_to_a_dialog_that_can_be_answered_and_the_agent_goes_on(box):
    terminal = begin(box)
    terminal.press("A")
    terminal.type("1")
    terminal.shows("running")
    terminal.shows("Refunds now round")
    terminal.press("A")
    terminal.shows("Ready to code?")
    terminal.type("\x1b[B\r")
    until(lambda: records(box)["search"]["state"] == "executing_tool")
    terminal.press("B")
    terminal.shows("/ filter")


@pytest.mark.parametrize(
    ("name", "answer"),
    [("login", ["--allow"]), ("search", ["--allow"]), ("orders", ["--choose=CSV"])],
)
def test_lookout_answer_works_in_its_shell(box, name, answer):
    terminal = begin(box)
    dialog = until(lambda: records(box)[name]["dialog"])
    terminal.type(" ".join(["lookout answer", name, "--dialog", dialog["id"], *answer]) + "\r")
    terminal.shows('answered "')


def test_closing_a_pane_costs_only_that_agent(box):
    terminal = begin(box)
    pane = records(box)["emails"]["pane"]
    box.run("tmux", "-S", home_of_demo(box) / "tmux", "kill-pane", "-t", pane)
    terminal.press("A")
    terminal.type("3")
    terminal.shows("Interrupted")


@pytest.mark.parametrize("ending", ["detach", signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_nothing_is_left(box, ending):
    before = set(box.root.rglob("*"))
    terminal = begin(box)
    processes = processes_of_demo(box)
    if ending == "detach":
        terminal.press("d")
    else:
        terminal.process.send_signal(ending)
    assert terminal.process.wait(10) == (0 if ending == "detach" else 128 + ending)
    until(lambda: not any(map(is_alive, processes)))
    assert set(box.root.rglob("*")) == before


@pytest.mark.parametrize("moment", ["set-up", "attached"])
def test_its_server_ends_even_if_it_is_killed_and_its_socket_removed(box, moment):
    if moment == "set-up":
        box.customize_python("""
            import sys, time
            def stall(event, details):
                if event == "subprocess.Popen" and "split-window" in str(details):
                    time.sleep(99)
            sys.addaudithook(stall)
        """)
        demo = box.spawn("lookout", "demo")
        until(lambda: list(box.root.glob("lookout-demo-*/tmux")), 30)
        until(
            lambda: (
                box.run("tmux", "-S", home_of_demo(box) / "tmux", "has", check=False).returncode
                == 0
            )
        )
    else:
        demo = begin(box).process
    server, *_ = processes_of_demo(box)
    (home_of_demo(box) / "tmux").unlink()
    demo.kill()
    demo.wait()
    until(lambda: not is_alive(server))


def test_it_teaches_only_keys_that_a_real_install_has(tmux):
    tmux.lookout("start")
    terminal = begin(tmux)
    terminal.shows("leave the demo")
    taught = re.findall(r"Ctrl-b (\S)  ", terminal.text)
    assert taught == ["A", "G", "W", "B", "d"]
    for key in taught:
        installed, in_demo = (
            re.search(rf"-T prefix +{key} .*", listed)
            for socket in (tmux.socket, home_of_demo(tmux) / "tmux")
            for listed in [tmux.run("tmux", "-S", socket, "list-keys", "-T", "prefix").stdout]
        )
        assert installed[0].split() == in_demo[0].split()
        assert key == "d" or "lookout" in installed[0]


def test_inside_tmux_it_has_its_own_prefix_and_sees_nothing_of_the_users(tmux, client):
    (tmux.home / ".tmux.conf").write_text("set -g status off")
    tmux.agent("private", "waiting")
    client.shows("private")
    options = tmux.tmux("show-options", "-g")
    folder = f"CLAUDE_CONFIG_DIR={tmux.config_dir}"
    tmux.tmux("new-window", "-e", folder, "sh", "-c", "lookout demo; cat")
    client.shows("Ctrl-g then", timeout=30)
    client.type("lookout list --json | grep -o pid.: | wc -l | sed 's/ *\\(.*\\)/=\\1=/'\r")
    client.shows("=13=")
    assert [record["name"] for record in tmux.records()] == ["private"]
    client.type("\x07d")
    client.shows("Those agents were simulated")
    assert tmux.tmux("show-options", "-g") == options


def test_with_no_terminal_it_lists_the_agents_and_leaves_nothing(box):
    printed = box.lookout("demo").stdout
    assert "git push origin main" in printed
    assert "simulated" in printed
    assert not list(box.root.glob("lookout-demo-*"))


def test_with_no_tmux_it_says_so(box):
    (box.bin / "tmux").rename(box.bin / "away")
    done = box.lookout("demo", check=False)
    (box.bin / "away").rename(box.bin / "tmux")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "install tmux" in done.stderr


def test_a_terminal_that_tmux_cannot_use_gets_one_line(box):
    box.env["TERM"] = "no-such-terminal"
    terminal = box.terminal("lookout", "demo")
    terminal.until(lambda: re.match("lookout: .*(terminal|terminfo)", terminal.text), 30)
    assert terminal.process.wait(10) == 1
