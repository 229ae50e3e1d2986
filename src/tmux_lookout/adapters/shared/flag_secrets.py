"""Takes secrets out of the value of a flag, such as inline settings or an MCP configuration."""

import itertools
import json
import re

from tmux_lookout.system.secrets import MASK, mask

_TOML_KEY = re.compile(r'((?:[\w"-]+\.){1,20}[\w"-]+) ?=')
_HARMLESS = re.compile(r"(Bearer )?\$\{\w+\}|[01]?|true|false|~?(/[a-z0-9._-]+)+")
# A variable or a header may hold a secret of any shape under any name, so only these are kept.
_SETTING = re.compile(
    r"""(\w+_)?(MODEL|ENV|LEVEL|LANG|TZ|DEBUG|TIMEOUT|MS|TOKENS|LENGTH|LIMIT|PORT|REGION)=[\w.-]{1,40}
      | (accept|content-type)=[a-z/, +-]+""",
    re.VERBOSE | re.IGNORECASE,
)
_SECRET_OPTION = re.compile(r"-H|--[\w-]*(key|token|secret|pass|password|pw|auth|header)")
# In a prompt: a word that is introduced as a secret, or that looks random.
_IN_PROSE = re.compile(
    r"""(?P<lead>\b(?:pass(?:word|phrase|code)|token|secret|(?:api|access|deploy)[ ]key|pin)
          (?:(?:[ ]for(?:[ ]\S+){1,3}?)?(?:[ ]is|:)[ ](?!(?:an?|the|in|not|never)\b)
            |[ ](?=["'`]|\w+(?:[ ](?:to|when|for)\b))))\S+
      | (?<![\w/.-])(?=[a-z\d]{8})[a-z]*+\d++[a-z]++\d[a-z\d]*+""",
    re.VERBOSE | re.IGNORECASE,
)
_URL = re.compile(r"(?<=://)[^\s\"']+")
_KEY_IN_URL = re.compile(r"^[^/]+(?=@)|(?<=\?).+|(?<=/)(?=[\w-]{0,64}\d)[\w-]{20,}")
_RANDOM_WORD = re.compile(r"(?=.*\d)[\w+=][\w+=-]{19,}")


def without_secrets(value: str) -> str:
    """The very same text if it holds none."""
    if (key := _TOML_KEY.match(value)) and _is_secret_setting(key[1], value[key.end() :]):
        return key[0] + MASK
    if not value.lstrip().startswith("{"):
        return _text(value)
    try:
        fields = json.loads(value)
        cleaned = _json(fields, "")
    except (ValueError, RecursionError):
        return _text(value) if '"' not in value else "{}"
    return value if cleaned == fields else json.dumps(cleaned)


def _is_secret_setting(key: str, value: str) -> bool:
    """For `a.b.c=value`, whose value is TOML or else plain text."""
    import tomllib

    try:
        setting = tomllib.loads(f"value={value}")["value"]
    except (ValueError, RecursionError):
        setting = value
    for name in reversed(key.replace('"', "").split(".")):
        setting = {name: setting}
    return bool(_json(setting, "") != setting)


def _json(value: object, key: str) -> object:
    if isinstance(value, dict):
        return {k: _json(v, k) for k, v in value.items() if not _is_secret(key, k, v)}
    if isinstance(value, list):
        return [_json(each, key) for each in value]
    return _text(value) if isinstance(value, str) else value


def _is_secret(parent: str, key: str, value: object) -> bool:
    if key == "args" and isinstance(value, list):
        return _holds_secret([str(each) for each in value])
    if isinstance(value, dict | list | bool) or _HARMLESS.fullmatch(text := str(value)):
        return False
    if parent in ("env", "headers", "http_headers", "query_params", "set"):
        return not _SETTING.fullmatch(f"{key}={text}")
    if key.endswith("Helper"):  # a command that prints a credential, and may well spell it out
        return " " in text
    return mask(named := f"{key}=x1y2z3w4v5") != named


def _holds_secret(arguments: list[str]) -> bool:
    for before, word in itertools.pairwise(["", *arguments]):
        name, sign, value = word.partition("=")
        option, given = (name, value) if sign and word[0] == "-" else (before, word)
        if _SECRET_OPTION.fullmatch(option) and not _HARMLESS.fullmatch(given.split(": ")[-1]):
            return True
        if _RANDOM_WORD.fullmatch(word) or (name.isupper() and _is_secret("env", name, value)):
            return True
    return mask(line := " ".join(arguments)) != line


def _text(text: str) -> str:
    text = _URL.sub(lambda url: _KEY_IN_URL.sub(MASK, url[0]), mask(text))
    return _IN_PROSE.sub(rf"\g<lead>{MASK}", text) if " " in text else text
