"""Lengths of time as people type them."""

import re

_PART = r"(\d+(?:\.\d*)?|\.\d+)\s*(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def parse(text: str) -> float:
    """Seconds, from `600`, `10m`, `1.5 hours` or `1h30m`. Raises ValueError."""
    text = text.strip().lower()
    if re.fullmatch(r"[\d.]+", text):
        text += "s"
    if len(text) > 50 or not re.fullmatch(rf"(?:{_PART}\s*)+", text):
        raise ValueError("write a time such as 90s, 10m or 1h")
    parts = re.findall(_PART, text)
    return sum(float(n) * (0.001 if unit == "ms" else _SECONDS[unit[0]]) for n, unit in parts)
