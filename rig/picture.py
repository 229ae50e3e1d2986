"""What a Terminal shows, as an SVG that looks the same whichever monospace font draws it."""

from itertools import groupby
from typing import NamedTuple
from xml.sax.saxutils import escape

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, BASELINE, MARGIN = 9, 19, 15, 14, 12
_FONTS = "'DejaVu Sans Mono',Menlo,Consolas,'Liberation Mono',monospace"
_NAMES = "black red green brown blue magenta cyan white".split()
# Lines are drawn and not set in type, so that they join. Up, down, left and right of the centre.
_ARMS = {
    "─": "lr",
    "╌": "lr",
    "│": "ud",
    "┌": "dr",
    "┐": "dl",
    "└": "ur",
    "┘": "ul",
    "├": "udr",
    "┤": "udl",
    "┬": "dlr",
    "┴": "ulr",
    "┼": "udlr",
}


class Theme(NamedTuple):
    text: str
    background: str
    colours: str


DARK = Theme("d8dbe0", "16181d", "16181d e06c75 7fbf6a e0b860 61a5ef c678dd 56b6c2 d8dbe0")
LIGHT = Theme("24292f", "ffffff", "24292f c4302b 2c8a35 9a6700 0b62d0 8250df 1b7c83 d0d4d9")


class _Ink(NamedTuple):
    text: str
    background: str
    bold: bool


def svg(terminal, theme=DARK, title=""):
    _ = terminal.lines  # brings the screen up to date
    screen = terminal.screen
    backgrounds, marks = [], []
    for y in range(screen.lines):
        cells = [(x, screen.buffer[y][x]) for x in range(screen.columns)]
        for colour, run in groupby(cells, lambda cell: _ink(cell[1], theme).background):
            if colour != theme.background:
                backgrounds.append(_background([x for x, _ in run], y, colour))
        for (ink, shape), run in groupby(cells, lambda c: (_ink(c[1], theme), _shape(c[1].data))):
            run = [(x, char.data) for x, char in run if char.data.strip()]
            if run:
                marks.append(_strokes(run, y, ink) if shape in _ARMS else _letters(run, y, ink))
    width, height = (
        screen.columns * CELL_WIDTH + 2 * MARGIN,
        screen.lines * CELL_HEIGHT + 2 * MARGIN,
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="{_FONTS}" font-size="{FONT_SIZE}">',
            f"<title>{escape(title)}</title>",
            f'<rect width="{width}" height="{height}" rx="8" fill="#{theme.background}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})">',
            '<g shape-rendering="crispEdges">',
            *backgrounds,
            "</g>",
            *marks,
            "</g></svg>\n",
        ]
    )


def _shape(data):
    """Cells of one shape may share an element. What is not ASCII may come from another font."""
    return "ascii" if data.isascii() else data


def _ink(char, theme):
    named = dict(zip(_NAMES, theme.colours.split(), strict=True))

    def colour(name, default):
        return default if name == "default" else named.get(name.removeprefix("bright"), name)

    pair = colour(char.fg, theme.text), colour(char.bg, theme.background)
    return _Ink(*(pair[::-1] if char.reverse else pair), char.bold)


def _background(columns, y, colour):
    return (
        f'<rect x="{columns[0] * CELL_WIDTH}" y="{y * CELL_HEIGHT}" '
        f'width="{len(columns) * CELL_WIDTH}" height="{CELL_HEIGHT}" fill="#{colour}"/>'
    )


def _letters(run, y, ink):
    """Each word starts at its own column, so another font's widths cannot add up."""
    words = (list(word) for _, word in groupby(enumerate(run), lambda at: at[1][0] - at[0]))
    spans = "".join(
        f'<tspan x="{word[0][1][0] * CELL_WIDTH}">{escape("".join(c for _, (_, c) in word))}</tspan>'
        for word in words
    )
    weight = ' font-weight="bold"' if ink.bold else ""
    return f'<text y="{y * CELL_HEIGHT + BASELINE}" fill="#{ink.text}"{weight}>{spans}</text>'


def _strokes(run, y, ink):
    shape = run[0][1]
    across, down = CELL_WIDTH / 2, CELL_HEIGHT / 2
    arms = {"u": f"v{-down}", "d": f"v{down}", "l": f"h{-across}", "r": f"h{across}"}
    middle = y * CELL_HEIGHT + down
    if _ARMS[shape] == "lr":
        path = f"M{run[0][0] * CELL_WIDTH} {middle}h{len(run) * CELL_WIDTH}"
    else:
        centres = (f"M{x * CELL_WIDTH + across} {middle}" for x, _ in run)
        path = "".join(centre + arms[arm] for centre in centres for arm in _ARMS[shape])
    dashes = ' stroke-dasharray="3 1.5"' if shape == "╌" else ""
    return f'<path d="{path}" stroke="#{ink.text}"{dashes}/>'
