"""The agents of other machines, over ssh."""

from tmux_lookout.hosts.fleet import check

__all__ = ["check"]
