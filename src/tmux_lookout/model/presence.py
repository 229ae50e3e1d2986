"""What is known of the user at one pane."""

from typing import NamedTuple


class Presence(NamedTuple):
    acted_at: float = 0.0
    """When they last pressed a key there, or came there and stayed."""
    looking_until: float = 0.0
    """Until when they are probably looking at it."""
