"""Keeps other people's text from being read as a tmux format."""

from tmux_lookout.system import text


def literal(value: str) -> str:
    return text.printable(value).replace("#", "##")
