"""Draws Markdown line by line, and hides nothing but the marks of headings, emphasis and code.

A full renderer drops comments, links' targets, a table's extra cells and a list's own numbers. Any
of them could hold a part of a plan that is being approved.
"""

import re
from itertools import groupby, zip_longest

from rich.style import Style
from rich.text import Text

from tmux_lookout.board.lines import BOLD, CODE, GREY, PLAIN, span, wrap

_FENCE = re.compile(r" *(`{3,}|~{3,})([^`]*)")
_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_LEAD = re.compile(r" {0,12}(?:[-*+] |\d{1,4}[.)] |> )?")
# Stars count only around words, so that those of `rm **/old/**` stay.
_INLINE = re.compile(r"`([^`]+)`|(?<![^\s(])(\*\*?)([\w`\"][^*]*(?<![\s/]))\2(?![^\s.,:;!?)])")


def draw(source: str, columns: int) -> list[Text]:
    lines: list[Text] = []
    fence = ""
    for is_table, group in groupby(source.strip("\n").split("\n"), lambda line: line[:1] == "|"):
        rows = list(group)
        if is_table and not fence and (table := _table(rows))[0].cell_len <= columns:
            lines += table
            continue
        for row in rows:
            edge = _FENCE.fullmatch(row)
            if edge and (not fence or (edge[1].startswith(fence) and not edge[2].strip())):
                fence = "" if fence else edge[1]
                lines += wrap(span(edge[2], GREY), columns, span("╭ " if fence else "╰ ", GREY))
            elif fence:
                lines += wrap(span(row, CODE), columns, span("│ ", GREY), "↪")
            elif heading := _HEADING.fullmatch(row):
                style = Style(bold=True, underline=heading[1] == "#")
                lines += wrap(_inline(heading[2], style), columns)
            else:
                lead = match[0] if (match := _LEAD.match(row)) else ""
                bullet = span(re.sub("[-*]", "•", lead), GREY)
                lines += wrap(_inline(row.removeprefix(lead)), columns, bullet)
    return lines


def _inline(source: str, style: Style = PLAIN) -> Text:
    line, done = Text(), 0
    for match in _INLINE.finditer(source):
        code, stars, words = match.groups()
        stress = BOLD if stars == "**" else Style(italic=True)
        line.append(span(source[done : match.start()], style))
        line.append(span(code, style + CODE) if code else _inline(words, style + stress))
        done = match.end()
    return line + span(source[done:], style)


def _table(rows: list[str]) -> list[Text]:
    cells = [[_inline(cell.strip()) for cell in row.strip("| ").split("|")] for row in rows]
    for column in zip_longest(*cells, fillvalue=Text()):
        width = max(cell.cell_len for cell in column)
        for cell in column:
            if re.fullmatch(":?-{3,}:?", cell.plain):
                cell.plain = "─" * width
                cell.stylize(GREY)
            cell.align("left", width)
    lines = [span(" │ ", GREY).join(row) for row in cells]
    lines[0].align("left", max(line.cell_len for line in lines))
    return lines
