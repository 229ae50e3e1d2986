"""Masks what is plainly a secret. Only literals: what would run has to stay in sight."""

import re

MASK = "[masked]"

# Nothing here means anything to a shell, so a run of these is at most one word.
_LITERAL = r"""[^\s"'`$;&|<>(){}\\,]"""
_SECRET_WORD = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?"
    r"|(?<=_)(?-i:PASS|PWD|KEY|AUTH)|(?:api|access|private|secret|auth)[_-]?key)"
)
_NAMED = re.compile(
    rf"""(?:(?P<name>{_SECRET_WORD})(?:\\?["']?[ \t]?:[ \t]?|=|[ ]=[ ])
         |(?<!\S)--(?:[a-z]{{1,20}}-){{0,3}}{_SECRET_WORD}[ ](?!-))
        (?:'(?P<single>[^'\n]{{1,4096}})'
          |"(?P<double>[^"`$\\\n]{{1,4096}})"
          |(?:\\?["'])?(?P<bare>{_LITERAL}+))""",
    re.IGNORECASE | re.VERBOSE,
)
# Each ends with the secret, as its only group.
_SHAPES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?i:authorization[\"']?: ?[\"']?(?:bearer|basic|token))[ \t]+({_LITERAL}+)",
        rf"\b[Bb]earer[ \t]+((?=[\w.=+-]{{0,64}}\d|[\w.=+-]{{20}}){_LITERAL}{{6,}})",
        # A dialog may have wrapped the line there.
        r"\bBearer\n ?((?=[\w.=+-]{0,64}\d)[\w.=+-]{16,})",
        r"""://[^\s/:@"']{0,256}:([^\s/"'`$;&|<>()\\]{1,512})(?=@)""",
        rf"\bcurl\b[^\n;&|]{{0,512}}?\s(?:-u ?|--user[ =])[\"']?[\w.@-]{{0,256}}:({_LITERAL}+)",
        rf"\b(?:sshpass -p ?|mysql\w{{0,8}} (?:[^\n;&|]{{0,512}}? )?-p)[\"']?({_LITERAL}+)",
        r"(?<![\w-])((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza)"
        r"(?=[\w-]{0,64}[A-Z0-9])[\w-]{16,})",
        r"\b((?:npm|hf)_[A-Za-z0-9]{30,}|A[KS]IA[A-Z0-9]{16}\b)",
        r"(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)",
        r"PRIVATE KEY-----\n((?:[A-Za-z0-9+/=]{40,}\n)+(?:[A-Za-z0-9+/]*=+\n)?)",
    )
)
_PATH = re.compile(r"(?:~|\.{0,2})/(?:[a-z._-]+(?:/|$)|$)")
_PROSE = re.compile(r"(?:[Tt]oken|[Ss]ecret|[Cc]redentials?): [A-Za-z]{1,12}")
_RUNS_A_VARIABLE = re.compile(
    r"""(?:^|[;&|(`\n]|\s-c|\b(?:exec|sudo|env|source|then|do|sh|bash))[ \t]{0,8}["']?\$\{?(\w+)"""
)
_RUNS_TEXT = re.compile(r"\beval\b|\|\s{0,8}(?:ba|z|da)?sh\b")
_ONE_WORD = re.compile(r"[^\s`;|<>()]*")


def mask(text: str) -> str:
    for shape in _SHAPES:
        text = shape.sub(lambda match: _masked(match, 1), text)
    run_variables = tuple(_RUNS_A_VARIABLE.findall(text))
    runs_text = _RUNS_TEXT.search(text) is not None

    def mask_named(match: re.Match[str]) -> str:
        group = match.lastgroup or 0
        value = match[group]
        is_run = match["name"] and any(name.endswith(match["name"]) for name in run_variables)
        if is_run or _PATH.match(value) or _PROSE.fullmatch(match[0]):
            return match[0]
        if group != "bare":
            # Inside other quotes, this quote may close a string and not open one.
            before = text[: match.start(group) - 1]
            is_nested = before.count("'") % 2 or before.count('"') % 2 or "\\" in before
            if (is_nested and "&" in value) or (
                (is_nested or runs_text) and not _ONE_WORD.fullmatch(value)
            ):
                return match[0]
        return _masked(match, group)

    return _NAMED.sub(mask_named, text)


def _masked(match: re.Match[str], group: int | str) -> str:
    text = match.string
    return text[match.start() : match.start(group)] + MASK + text[match.end(group) : match.end()]
