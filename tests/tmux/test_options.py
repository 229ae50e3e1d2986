import pytest

from tmux_lookout.tmux import options
from tmux_lookout.tmux.server import is_at_least, is_newer_than_tested


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("stall-after", "600", 600),
        ("stall-after", " 10M ", 600),
        ("stall-after", "10 minutes", 600),
        ("stall-after", "1h30m", 5400),
        ("stall-after", "1.5s", 1.5),
        ("stall-after", "Off", float("inf")),
        ("alert-after", "0", 0),
        ("alert-after", "500ms", 0.5),
        ("alert", "Bell, terminal", {"bell", "terminal"}),
        ("alert", "On", {"bell", "desktop"}),
        ("alert", "OFF", set()),
        ("show", "border tab", {"borders", "tabs"}),
        ("alert-command", "Off", ""),
        ("alert-detail", "Yes", True),
        ("config-dirs", "~/x, '/a b':$HOME/y", ("/home/dev/x", "/a b", "/home/dev/y")),
        ("hosts", "a, me@b a", ("a", "me@b")),
    ],
)
def test_values_as_people_type_them(monkeypatch, name, typed, value):
    monkeypatch.setenv("HOME", "/home/dev")
    settings = options.parse({name: typed})
    assert (getattr(settings, name.replace("-", "_")), settings.problems) == (value, ())


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("stall-after", "soon"),
        ("stall-after", "-5"),
        ("stall-after", "1,5m"),
        ("stall-after", "1.2.3"),
        ("show", "status sidebar"),
        ("style-waiting", "fg=red]#(x)"),
        ("style-waiting", "red"),
        ("style-waiting", "fg=yelow"),
        ("style-waiting", "bg=colour256"),
        ("key-next", "prefix g"),
        ("config-dirs", "relative"),
        ("config-dirs", "'/open"),
        ("hosts", "-oProxyCommand=x"),
    ],
)
def test_a_bad_value_is_named_and_its_default_stands(name, typed):
    settings = options.parse({name: typed})
    (problem,) = settings.problems
    assert problem.startswith(f"@lookout-{name} is '{typed}': ")
    assert settings.stall_after == 600


def test_versions():
    versions = ["2.9a", "3.1c", "3.2", "3.2a", "3.10", "next-3.7", "master"]
    assert [is_at_least(each, "3.2a") for each in versions] == [False] * 3 + [True] * 4


def test_versions_newer_than_those_tested():
    versions = ["3.2a", "3.7c", "next-3.8", "3.8", "3.8a", "next-3.9", "3.10", "4.0", "master"]
    assert [is_newer_than_tested(each) for each in versions] == [False] * 4 + [True] * 5


@pytest.mark.parametrize(
    ("typed", "keys"),
    [("", ("A", "g")), ("a, C-g a", ("a", "C-g")), (", M-,", (",", "M-,")), ("0", ("0",))],
)
def test_a_key_option_is_a_list(typed, keys):
    assert options.parse({"key-next": typed}).keys["next"] == keys


def test_theme_colours_where_tmux_has_them(tmux):
    tmux.tmux("set", "-g", "@lookout-style-done", "fg=themeblack,bg=themegreen")
    takes = tmux.run("tmux", "set", "-g", "status-style", "bg=themegreen", check=False)
    said = tmux.lookout("start", check=False)
    assert (said.returncode == 0) == (takes.returncode == 0)
    assert said.returncode == 0 or "theme colours need tmux 3.8" in said.stderr
