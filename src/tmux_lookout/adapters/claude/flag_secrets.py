"""Takes secrets out of the value of a flag, such as inline settings or an MCP configuration."""

import json
import re

from tmux_lookout.system.secrets import MASK, mask

# A value in `env` or `headers` may be a secret under any name, so only the plainest are kept.
_REFERENCE = re.compile(r"(Bearer )?\$\{\w+\}|[01]?|true|false")
_PLAIN = re.compile(r"[0-9]{1,6}|[a-z]{1,12}|~?(/[a-z0-9._-]+)+")
_SECRET_NAME = re.compile("key|token(?!s)|secret|pass|pw|pin|auth|cred|cookie", re.IGNORECASE)
_URL = re.compile(r"(?<=://)[^\s\"']+")
_KEY_IN_URL = re.compile(r"^[^/]+(?=@)|(?<=\?).+|(?<=/)(?=[\w-]{0,64}\d)[\w-]{20,}")
_RANDOM_WORD = re.compile(r"(?=.*\d)[\w+=][\w+=-]{19,}")


def without_secrets(value: str) -> str:
    """The very same text if it holds none."""
    if not value.lstrip().startswith("{"):
        return _text(value)
    try:
        fields = json.loads(value)
        cleaned = _json(fields, "")
    except (ValueError, RecursionError):
        return _text(value) if '"' not in value else "{}"
    return value if cleaned == fields else json.dumps(cleaned)


def _json(value: object, key: str) -> object:
    if isinstance(value, dict):
        return {k: _json(v, k) for k, v in value.items() if not _is_secret(key, k, v)}
    if isinstance(value, list):
        return [_json(each, key) for each in value]
    return _text(value) if isinstance(value, str) else value


def _is_secret(parent: str, key: str, value: object) -> bool:
    if key == "args" and isinstance(value, list):
        line = " ".join(words := [str(each) for each in value])
        return mask(line) != line or any(map(_RANDOM_WORD.fullmatch, words))
    if isinstance(value, dict | list | bool) or _REFERENCE.fullmatch(text := str(value)):
        return False
    if parent in ("env", "headers"):
        return bool(_SECRET_NAME.search(key)) or not _PLAIN.fullmatch(text)
    if key.endswith("Helper"):  # a command that prints a credential, and may well spell it out
        return not _PLAIN.fullmatch(text)
    return mask(named := f"{key}=x1y2z3w4v5") != named


def _text(text: str) -> str:
    return _URL.sub(lambda url: _KEY_IN_URL.sub(MASK, url[0]), mask(text))
