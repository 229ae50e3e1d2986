"""Masks the secrets in text that leaves an agent's pane.

A secret is known by its own shape, or by its lead: the name or the option in front of it. Where
its end is in doubt, more is masked. The time is linear: each search goes on where the last value
ended, and a pattern that has read far always matches.
"""

import functools
import re
from collections.abc import Iterator

MASK = "[masked]"

# A dialog wraps a line at any space, and a script continues one with a backslash.
_GAP = r"(?:[ \t]|\\\r?\n|\n(?![ ][ ]))"
# Groups repeat as `(?>(?:x)*)`: before Python 3.11.5, a possessive repeat of a group loses its place.
_GAPS, _ANY_GAPS = rf"(?>{_GAP}+)", rf"(?>{_GAP}*)"
_QUOTE = r"""\\?["']"""
_NAME = r"""(?<![\w.-])[\w.-]*?(?:
    (?i:secret(?:_key_base|-string)?|token|pass(?:word|wd|phrase|code)|credentials?|authorization|cookie
       |(?:api|access|account|auth|client|encryption|license|master|private|secret|signing)[_-]?key
       |(?<![a-z])(?:(?:store|key)?pass|pwd))
    |(?<!PRIMARY)(?<!PUBLIC)(?<!SORT)(?<!CACHE)(?<!FOREIGN)(?<!PARTITION)
     _(?:KEY|AUTH|PAT|PW|auth)|-Key
    |(?:SECRET|TOKEN|PASSWORD|API_KEY)
     (?!\w{0,32}_(?:FILE|DIR|PATH|URL|NAME|ID|TYPE|LIMIT|LENGTH|SIZE|COUNT|TTL|EXPIRY|TIMEOUT)\b)
     [_\d]\w{0,32}
    )(?![\w.-])"""
_SCHEME = rf"(?:(?i:bearer|basic|digest|token|api-?key|key|bot){_GAPS})?"
_RANDOM = r"(?=[A-Za-z+=_-]{0,40}\d)(?=[\d+=_-]{0,40}[A-Za-z])[A-Za-z0-9+=]{8,}+(?![.-]\S)"
# Names of branches and images have hyphens, as in `git push origin fix-token:release2024`.
_BARE_NAME = rf"(?<![/\w.-])(?![\w.]{{0,64}}-)(?<!get[ ])(?<!describe[ ])(?<!delete[ ]){_NAME}"
_HEADER = r"(?:X-|(?i:x-a|authorization|(?:api-?key|private-token|password):))"
# `pass`, `cookie` and `token` are plain words too, as in "Refresh token: handle expiry".
_PROSE = r"""(?:(?<=[a-z:][ ])|(?<=m[ ]['"]))(?i:token|secret|credentials?|cookie|pass):
    \s[A-Z]?[a-z]{1,12}(?![^\s,.)'"])"""

# Each ends where a value starts. `quote` is a quote that was opened in the lead, and `line` says
# that the value is the rest of the line.
_LEADS = (
    # TOKEN=x
    rf"(?P<quote>{_QUOTE})?{_NAME}=(?![=>])",
    # 'X-Api-Key: x', and the same with no space
    rf"(?P<quote>{_QUOTE})?(?<!/)(?!{_PROSE}){_NAME}:{_GAPS}{_SCHEME}",
    rf"(?P<quote>{_QUOTE})?(?<![/\w.-])(?={_HEADER}){_NAME}:(?!\s|[-?]}}){_SCHEME}",
    # A line of YAML or INI, perhaps in a diff; a block of YAML; a header outside quotes
    rf"(?P<line>^[ \t\d+-]*+{_NAME}(?::[ ][|>]-?\n|:|[ ]+=)[ \t]++{_SCHEME})",
    rf"(?P<line>(?<![\"'\w-])(?i:(?:proxy-)?authorization):[ ]{_SCHEME})",
    # "token": x, and env["TOKEN"] = x
    rf"{_NAME}{_QUOTE}\]?{_ANY_GAPS}(?::|=>?)(?!=)(?:\s*+(?={_QUOTE})|[ ]*+){_SCHEME}",
    # token = x, and token: str = x
    rf"{_NAME}(?::[ ]?\w{{1,12}})?{_GAPS}(?::=|=>?)(?!=){_ANY_GAPS}",
    # token a1b2c3d4, token:a1b2c3d4 and token:"x"
    rf"{_BARE_NAME}(?:(?::|{_GAPS})(?={_QUOTE}?{_RANDOM})|:(?={_QUOTE}\w))",
    # Words that name a secret only before a value that looks random: the API key a1b2c3d4
    rf"""(?:\b(?i:(?:api|access)[ ]key(?:[ ]is)?|(?:token|password|secret)[ ]is){_GAPS}
           |(?<![\w.])(?:AUTH|KEY|auth){_QUOTE}?(?:=|:[ ])|--auth[ =])(?={_QUOTE}?{_RANDOM})""",
    # A name and a value side by side: setenv("API_TOKEN", "x"), and name: TOKEN with value: x
    rf"\({_QUOTE}(?=[A-Z_]{{1,64}}{_QUOTE}){_NAME}{_QUOTE},{_ANY_GAPS}(?={_QUOTE})",
    rf"{_NAME}{_QUOTE}?,?[\s\d+-]{{1,40}}+{_QUOTE}?value{_QUOTE}?[:=][ ]*+",
    rf"\bset(?:Password|Token|Secret|ApiKey)\((?={_QUOTE})",
    # --token x, and set token x
    rf"""(?:(?<![\w-])(?=-)(?!--no-)
           |\b(?:set|setenv|config|ENV){_GAPS}(?:-[\w-]{{1,12}}{_GAPS})?(?:\S{{1,80}}:)?)
         {_NAME}{_GAPS}(?!-)""",
    rf"\b(?:PASSWORD|(?i:identified\sby|with\spassword)){_GAPS}(?={_QUOTE})",
    rf"\b[Bb]earer{_GAPS}(?=[\w.=+-]{{0,64}}\d|[\w.=+-]{{20}})",
    r"[?&](?:key|sig|signature|X-Amz-Signature)=|(?<!\S)pass:(?=\S)",
    rf"\bauth=\({_QUOTE}[^\s,]{{0,64}},[ ]?",
)
# Every lead holds one of these. Most commands hold none, and so skip the slowest searches.
_ANY_LEAD = re.compile("secret|token|pass|pw|key|auth|credential|cookie|_pat|bearer|sig|identified")
# Options that take a secret only in the command of one of these programs.
_COMMAND = r"""\b(?:{})(?:\.exe)?(?=[\s"'])(?>(?:'[^']*+'|"(?>(?:[^"\\]|\\.)*)"|\\.|[^;&|])*)"""
_OPTIONS = {
    "curl|https?(?= )|xh": rf"(?:-[a-zA-Z]{{0,6}}[uUa]|--(?:proxy-)?user=?|--auth=?){_ANY_GAPS}"
    rf"(?P<quote>{_QUOTE})?(?!\d+:)[^\s:'\"/]{{0,256}}:(?!//)",
    r"mysql\w*+|mariadb[\w-]{0,12}|7z|(?:un)?rar": r"-p(?=\S)(?!rint|rune|ath)",
    r"sshpass|(?<= )login(?= )|mongo\w*+|twine": rf"-p{_ANY_GAPS}(?!-)",
    "openssl|zip|unzip|sqlcmd": rf"-[kP]{_GAPS}",
    "vault": rf"login{_GAPS}(?!-)",
    r"secrets?\s(?:set|generic)|kv\sput": rf"(?:--from-literal[= ])?(?P<quote>{_QUOTE})?\w[\w.-]*+=",
    r"ldap\w*+": rf"-w{_GAPS}",
    "ssh-keygen": rf"-[NP]{_GAPS}",
    "smbclient": rf"-U{_ANY_GAPS}(?P<quote>{_QUOTE})?[^\s%]{{0,64}}%",
    "sqlplus": r"\w++/",
    r"sudo\s-S": r"<<<[ ]*+",
    "htpasswd": rf"-\w{{0,4}}b\w{{0,4}}(?:{_GAPS}\S++){{2}}{_GAPS}",
    "redis-cli": rf"-a{_GAPS}",
    "curl": rf"(?:-b|--cookie){_GAPS}(?=\S{{1,200}}=)",
    r"secret\sset|put-parameter": rf"(?:-b|--body|--value)(?:=|{_GAPS})",
}
# Every shape holds one of these, and most names none.
_ANY_SHAPE = re.compile(r"[:<|]|\S{16}|BEGIN")
# The last group of each is a secret.
_SHAPES = (
    r"://[^\s/:\[]*+:(?!(?:\d++|\$\{?[A-Z_]*PORT\}?)(?![^\s/?#'\"]))"
    r"(?:([^\s@]*+(?>(?:@[^\s@/]*+(?=@))*))@|\S*+)",
    r"""(?<!\\)(["'])[\w+]++://[^\s/:@"'\[]*+:(?!\d++[/\s])((?>(?:\\.|(?!\1)[^@])*))@""",
    r"<(?i:password|secret|token|apikey)>([^<]*+)",
    r"://([A-Za-z0-9]{20,}+)(?=[:@])",
    r"(?<![\w-])((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|pypi-"
    r"|hvs\.|whsec_|ya29\.|SG\.[\w-]{22}\.|do[opr]_v1_|shp(?:at|ss)_|xapp-|tskey-|dckr_pat_|gsk_|xai-"
    r"|AGE-SECRET-KEY-)(?=[\w-]{0,64}(?:[A-Z]|(?=[a-z]{0,64}\d)[a-z\d]{10}))[\w-]{16,}+)",
    r"\b((?:npm|hf)_[A-Za-z0-9]{30,}+|A[KS]IA[A-Z0-9]{16}\b)",
    r"(?<![\w-])(eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*+)",
    r"(?:slack\.com/services/|discord\.com/api/webhooks/|telegram\.org/bot\d++:)([\w/-]++)",
    r"BEGIN\s[A-Z\d\s]{0,20}PRIVATE\sKEY(?:\sBLOCK)?-----\n?((?>(?:[^-]|-(?!----END))*))",
    # A line of a key file, whose header may be out of sight.
    r"(?<![\w+/])(?=\S{0,64}[A-Z])(?=\S{0,64}[g-z])(?=\S{0,64}\d)(?!(?:\w{0,64}/){5})"
    r"([A-Za-z0-9+/]{64,}+=*)",
    rf"""\b(?:echo|printf)[ ](?:-n[ ]|'%s'[ ])?["']?([^|\n]{{1,200}}?)["']?{_GAP}?\|"""
    r"(?=[^|;&]{0,200}?(?:sudo -S|--password-stdin|--with-token|chpasswd))",
)
# A text that lacks its closing quote was cut short, so the value then runs to the end.
_INSIDE = {
    "'": re.compile(r"(?>(?:[^'\\]|\\.)*)", re.DOTALL),
    '"': re.compile(r'(?>(?:[^"\\]|\\.)*)', re.DOTALL),
    "\\'": re.compile(r"(?>(?:[^\\]|\\[^'])*)"),
    '\\"': re.compile(r'(?>(?:[^\\]|\\\\\\?.|\\[^"])*)', re.DOTALL),
}
_CLOSERS = "'\")]},;\\"
# A word of the shell. It ends early only at what looks like the next command or the next field.
_WORD = re.compile(
    r"""(?>(?:\\\r?\n|\\.|'(?![\s,;)}\]]|$)[^'\n]*+'|"(?![\s,;)}\]]|$)(?>(?:[^"\\\n]|\\.)*)"
          |(?![;&|]{1,2}(?:[a-z]{2,12}[ ]|\s|$)|[;&,][A-Za-z_]{1,20}=)\S)*)""",
    re.VERBOSE,
)
_GOES_ON = re.compile(r"""[\w$]|\\[^n"']|["'][^\s,;)}\]]""")
_REST_OF_LINE = re.compile(r"(?>(?:\\\n|.)*)")
_OPENING = re.compile(rf"\$?({_QUOTE})")
_REFERENCE = re.compile(
    r"(?<!')\$(?:[A-Z_][A-Z0-9_]*+|[a-z_]++|\d|\{\w++(?::?[-?])?\})|\[masked\]?"
)
_NO_SECRET = re.compile(
    r""""?(?:\$\(|\$\{\{|`[a-z]{2,12}[ ])                                    # computed
      |["']?(?:~|\.{0,2}|\$HOME|\$PWD)/(?:[a-z._-]{1,64}+(?![^/\s"'])|(?!\S))  # a path
      |(?:[\w/-]{1,64}+\.(?:json|pem|txt|ya?ml)|\d{1,5}:\d{1,5}              # a file, or two ports
         |(?i:true|false|yes|no|null|none|undefined|str|string|read|write|[01])
         |(?:self|this|req|request|settings|config|process|args)\.[A-Za-z_.]{1,64}+
         |["'](?:include|same-origin|omit)["']|\{[a-z]{1,20}\}|Token|SecretStr)(?![^\s,;)}])
      |[a-z_]{0,20}(?:token|password|secret|api_key)[,)]|(?<==[ ])(?:token|api_key)(?!\S)
      |[<>|]-?\s|(?<==[ ])(?:await|new)[ ]
      |(?<=[ ])[a-z_]{2,40}+[A-Za-z_.]{0,40}+[(\[]|[a-z]{2,20}+[._][A-Za-z_.]{1,40}+[(\[]  # a call""",
    re.VERBOSE,
)
_QUOTE_IN_QUOTES = re.compile(r"""'"'"'|'\\''""")
_SHORTEST_ECHO = 4

_Span = tuple[int, int]


def mask(text: str) -> str:
    """The text, with `[masked]` in place of each secret."""
    return _replaced(text, _find(text))


def mask_beside(text: str, source: str) -> str:
    """Masks `text`, and in it also the secrets of `source`, which it may quote without their lead."""
    words = {word for start, end in _find(source) for word in source[start:end].split()}
    echoes = (
        re.finditer(re.escape(w), text) for w in words if len(w) >= _SHORTEST_ECHO and w in text
    )
    return _replaced(text, [*_find(text), *(echo.span() for each in echoes for echo in each)])


def _replaced(text: str, spans: list[_Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]


@functools.lru_cache(maxsize=32)
def _find(text: str) -> list[_Span]:
    # The shell's ways to put a quote inside single quotes would look like the end of a value.
    text = _QUOTE_IN_QUOTES.sub(lambda match: "x" * len(match[0]), text)
    leads = _LEADS if _ANY_LEAD.search(text.lower()) else ()
    spans = [span for lead in leads for span in _values(f"(?mx){lead}", text)]
    for program, lead in _OPTIONS.items() if re.search(r"\s", text) else ():
        for command in re.finditer(_COMMAND.format(program), text):
            at = command.start()
            spans += [
                (at + start, at + end) for start, end in _values(rf"\s(?:{lead})", command[0])
            ]
    for shape in map(re.compile, _SHAPES if _ANY_SHAPE.search(text) else ()):
        spans += [m.span(shape.groups) for m in shape.finditer(text) if m[shape.groups]]
    return [(a, b) for a, b in spans if a < b and not _REFERENCE.fullmatch(text, a, b)]


def _values(lead: str, text: str) -> Iterator[_Span]:
    end, pattern = 0, re.compile(lead)  # only now, since compiling all of them would slow the start
    while match := pattern.search(text, end):
        start = end = match.end()
        if _NO_SECRET.match(text, start):
            continue
        quote = match.groupdict().get("quote")
        if (opening := _OPENING.match(text, start)) and opening[1] != quote:
            quote, start = opening[1], opening.end()
        if quote:
            end = _end_of(_INSIDE[quote], text, start)
            rest = end + len(quote)
            # More of the same word may follow the closing quote.
            if _GOES_ON.match(text, rest):
                end = _end_of(_WORD, text, rest)
        else:
            end = _end_of(_REST_OF_LINE if match.lastgroup == "line" else _WORD, text, start)
            end = start + len(text[start:end].rstrip(_CLOSERS))
        yield start, end


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
