from tmux_lookout.tmux.server import StandbyClient as Courier

__all__ = ["Courier"]
