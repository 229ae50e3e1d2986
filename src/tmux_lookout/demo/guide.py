"""What the demo tells its user."""

_KEYS = (
    ("g", "next", "next agent that needs you"),
    ("G", "back", "back to where you were"),
    ("W", "pick", "pick an agent"),
    ("B", "board", "open the board"),
    ("d", "quit", "leave the demo"),
)


def page(prefix: str) -> str:
    """With the prompt it fills 39 by 10 cells, which is its pane on a small terminal."""
    keys = [f" \x1b[1m{prefix} {key}\x1b[m  {meaning}" for key, _, meaning in _KEYS]
    title = " \x1b[1mThese 13 agents are simulated.\x1b[m"
    return "\n".join([title, "", *keys, "", " Answer a dialog, or run lookout here.", ""])


def status_line(prefix: str) -> str:
    keys = "  ".join(f"#[bold]{key}#[nobold] {word}" for key, word, _ in _KEYS)
    return f"#[align=centre]Simulated agents · #[bold]{prefix}#[nobold] then  {keys}"
