"""Lays the whole board out, as a pure function of what there is to show and of the size."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from tmux_lookout.board import card, footer, rows
from tmux_lookout.board.card import Card
from tmux_lookout.board.lines import BOLD, GREY, WARNING, Line, fit, paragraph, rule, span
from tmux_lookout.board.listing import Listing
from tmux_lookout.board.notice import Notice
from tmux_lookout.board.reading import Reading
from tmux_lookout.board.theme import DEFAULT, Theme
from tmux_lookout.model import wording
from tmux_lookout.model.answers import Answer
from tmux_lookout.model.record import Entry, Group
from tmux_lookout.system import text

_SIDE_BY_SIDE_FROM = 110
_LEAST_FOR_PREVIEW = 4
_LEAST_ROWS = 2
_RULE_FROM = 20


class View(NamedTuple):
    """All that a frame is drawn from."""

    listing: Listing
    now: float
    theme: Theme = DEFAULT
    reading: Reading | None = None
    proposed: Answer | None = None
    preview: Sequence[Line] = ()
    notice: Notice | None = None
    absent_hosts: Sequence[str] = ()
    """A line for each host whose agents are missing."""


class Frame(NamedTuple):
    lines: list[Line]
    row_at: dict[int, int]
    """The index of the row that each line of the list belongs to."""
    card: Card
    shows_proposal: bool


def draw(view: View, columns: int, height: int) -> Frame:
    below_header = [rule("", columns)] if height >= _RULE_FROM else []
    for absence in view.absent_hosts[: max(height // 8, 1)]:
        below_header.append([span(text.cut(f" {absence} ", columns), WARNING)])
    bottom = _footer(view, columns, height)
    top = 1 + len(below_header)
    room = max(height - top - len(bottom), 0)
    if entry := view.listing.selected:
        body, shown, drawn = _body(view, entry, columns, room)
    else:
        body, shown, drawn = paragraph(_why_empty(view.listing), columns), range(0), Card([])
    if len(body) > room:
        drawn = drawn._replace(in_view=range(0))
    gap: list[Line] = [[]] * (room - len(body))
    lines = [_header(view, shown, columns), *below_header, *body[:room], *gap, *bottom]
    each = rows.lines_per_row(columns)
    row_at = {top + y: shown[y // each] for y in range(len(shown) * each)}
    return Frame(
        [fit(line, columns) for line in lines[:height]], row_at, drawn, len(lines) <= height
    )


def _body(view: View, entry: Entry, columns: int, room: int) -> tuple[list[Line], range, Card]:
    """The list, the card and the preview; then the rows that are in the list, and the card."""
    listing, each = view.listing, rows.lines_per_row(columns)
    is_wide = columns >= _SIDE_BY_SIDE_FROM
    card_columns = columns * 2 // 5 if is_wide else columns
    # The card gets its room first, because only what is shown can be answered.
    least = min(len(listing.rows), 1 if view.proposed else _LEAST_ROWS) * each
    drawn = card.draw(entry, view.reading, card_columns, max(room - least, 0))
    share = room * (9 if not is_wide and each == 1 else 11) // 20
    shown = listing.scroll_into(max(min(max(share, least), room - len(drawn.lines)) // each, 1))
    lines = rows.draw(listing.rows[shown.start : shown.stop], entry, columns, view.now, view.theme)
    room -= len(lines)
    if is_wide:
        right = _preview(view, entry, columns - card_columns - 1, room)
        lines += _side_by_side(drawn.lines, right, card_columns, room)
    else:
        lines += drawn.lines + _preview(view, entry, columns, room - len(drawn.lines))
    return lines, shown, drawn


def _why_empty(listing: Listing) -> str:
    if listing.everyone is None:
        return "Looking for agents…"
    return "No agent matches. Esc clears the filter." if listing.everyone else "No agents."


def _header(view: View, shown: range, columns: int) -> Line:
    listing = view.listing
    position = f"{listing.index + 1}/{len(listing.rows)} " if len(shown) < len(listing.rows) else ""
    if listing.is_filtering or listing.filter:
        typed = text.cut(listing.filter, columns - len(position) - 11, keep_end=True)
        line = [span(" filter: ", GREY), span(typed, BOLD), span("_" * listing.is_filtering)]
    else:
        counts = wording.counts(listing.everyone or ())
        line = [span(" lookout  " if columns >= 50 else " ", BOLD)]
        for group in filter(counts.get, Group):
            word = f" {group}" if columns >= 90 else ""
            line.append(
                span(f" {view.theme.icons[group]} {counts[group]}{word} ", view.theme.styles[group])
            )
    return [*fit(line, max(columns - len(position), 0)), span(position, GREY)]


def _preview(view: View, entry: Entry, columns: int, height: int) -> list[Line]:
    if height < _LEAST_FOR_PREVIEW:
        return []
    title = f"pane {wording.place(entry.agent)}" if entry.agent.target else "pane"
    return [rule(title, columns), *(_cropped(line, columns) for line in view.preview[1 - height :])]


def _cropped(line: Line, columns: int) -> Line:
    """The cut is marked where it takes words away, and not where it shortens a rule."""
    whole = "".join(segment.text for segment in line).rstrip()
    if text.width(whole) <= columns or len(set(whole.strip())) == 1:
        return line
    return [*fit(line, columns - 1), span(text.CUT, GREY)]


def _side_by_side(left: list[Line], right: list[Line], columns: int, height: int) -> list[Line]:
    pairs = zip_longest(range(height), left, right)
    return [
        [*fit(one or [], columns), span("│" if y else "┬", GREY), *(other or [])]
        for y, one, other in pairs
    ]


def _footer(view: View, columns: int, height: int) -> list[Line]:
    entry = view.listing.selected
    if entry and view.proposed:
        return footer.proposal(entry, view.proposed, columns)
    keys = footer.keys(entry, view.reading, columns, view.listing.is_filtering)
    keys = keys[: max(height // 5, 2)]
    return view.notice.laid_over(keys, columns) if view.notice else keys
