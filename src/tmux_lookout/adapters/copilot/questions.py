"""Joins a form on the screen to the question that it is about. The choices come from its schema."""

import re
from typing import NamedTuple

from tmux_lookout.adapters.copilot.calls import Request
from tmux_lookout.adapters.copilot.dialogs import SOMEONE_WRITES
from tmux_lookout.adapters.copilot.fields import Fields, fields_of, list_of, text_in
from tmux_lookout.adapters.copilot.screen import Form
from tmux_lookout.adapters.shared.drawn import Drawn
from tmux_lookout.model.answers import Option
from tmux_lookout.model.call import ink, make_call

OTHER = "Other (type your answer)"
_MARKS = re.compile(r"^ *❯? *([✓•] )?")
_DECLINE = Option("Decline", "Decline", "Escape")


class Field(NamedTuple):
    """The one of a form's fields that is drawn."""

    place: int
    title: str
    description: str
    labels: list[str]
    """Ends with the choice for a free answer, which is all that a text field has."""
    cursor: int
    ticks: list[bool]


def read(form: Form, request: Request | None, tool: str | None) -> Drawn:
    """With no request, the form is that of the tool which runs."""
    field = request and current_field(form, request)
    if not (request and field):
        # Its first line says who asks.
        lines = "\n".join(form.body[1:] if form.has_top else ()).partition("\n\n")[0]
        call = request.call if request else make_call(tool, " ".join(lines.split()))
        obstacle = ("its dialog is a form",)
        return Drawn(kind="question", call=call, fits=form.has_top, obstacle=obstacle)
    count = len(request.form or ())
    text = request.call.raw_text + (f"\n{field.title} ({field.place + 1} of {count})" * (count > 1))
    return Drawn(
        kind="question",
        call=make_call(request.call.tool, text, description=field.description),
        options=tuple(_option(field, index) for index in range(len(field.labels))),
        deny=_DECLINE,
        identity=f"{request.id} {field.place}",
        has_reason_field=True,
        obstacle=SOMEONE_WRITES if form.typed else (),
    )


def current_field(form: Form, request: Request) -> Field | None:
    """None unless the screen shows just what the schema says, and the cursor."""
    schemas = {key: fields_of(each) for key, each in (request.form or {}).items()}
    titles = [text_in(each, "title") or key for key, each in schemas.items()]
    body = "".join(form.body)
    tabs = [i for i, title in enumerate(titles) if not titles[1:] or f"[{ink(title)}]" in ink(body)]
    if len(tabs) != 1:
        return None
    schema, title = list(schemas.values())[tabs[0]], titles[tabs[0]]
    labels = [*_labels(schema), OTHER]
    field = Field(tabs[0], title, text_in(schema, "description"), labels, 0, [])
    if not labels[1:]:
        return None if form.typed is None else field
    marked = [index for index, line in enumerate(form.body) if line.lstrip().startswith("❯")]
    if not marked:
        return None
    bare = [ink(_MARKS.sub("", line)) for line in form.body]
    drawn, below = _joined(bare), _joined(bare[marked[-1] :])
    cursor = next((i for i in range(len(labels)) if ink("".join(labels[i:])) == below), None)
    if cursor is None or not drawn.endswith(ink("".join(labels))):
        return None
    if schema.get("type") != "array":
        return field._replace(cursor=cursor)
    marks = [found[1] for line in form.body if (found := _MARKS.match(line)) and found[1]]
    ticks = [mark.startswith("✓") for mark in marks[-len(labels) :]]
    return field._replace(cursor=cursor, ticks=ticks) if len(ticks) == len(labels) else None


def _joined(lines: list[str]) -> str:
    """Under the cursor, the last choice is worded differently."""
    return "".join(lines).replace(ink("answer below)"), "answer)")


def _labels(schema: Fields) -> list[str]:
    if schema.get("type") == "boolean":
        return ["Yes", "No"]
    schema = fields_of(schema.get("items")) or schema
    if titled := list_of(schema.get("oneOf") or schema.get("anyOf")):
        return [text_in(fields_of(each), "title", "const") for each in titled]
    return [str(each) for each in list_of(schema.get("enumNames") or schema.get("enum"))]


def _option(field: Field, index: int) -> Option:
    label, is_field = field.labels[index], index == len(field.labels) - 1
    several = "its question takes several answers" if field.ticks else None
    refusal = f'"{label}" asks for text' if is_field else several
    ticked = field.ticks[index] if field.ticks else None
    number = str(index + 1)  # only to show: the cursor and Enter pick it
    return Option(label, label, number, refusal=refusal, ticked=ticked, takes_text=is_field)
