"""Joins a box of choices on the screen to the request that it is about."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from tmux_lookout.adapters.copilot.calls import PLAN_TOOL, Request
from tmux_lookout.adapters.copilot.screen import Box
from tmux_lookout.adapters.shared.drawn import Drawn
from tmux_lookout.model.answers import Option
from tmux_lookout.model.call import legible, make_call

SOMEONE_WRITES = ("someone is writing an answer in its dialog",)
_ALLOWS_ONCE = re.compile(r"Yes|Accept plan and continue in Interactive .*\(Manual Approval.*")
_TEXT_FIELD = re.compile(r"No, and tell Copilot.*|.*\(Esc to stop\)|Suggest changes")
_RUN = "run this command?"
_FILE = re.compile(r"Do you want to (create|edit) (.*)\?")


def is_trust_question(box: Box) -> bool:
    return _question(box).startswith("Do you trust")


def asks_permission(box: Box) -> bool:
    return _is_plan(box) or (box.labels[0] == "Yes" and _question(box).startswith("Do you want"))


def read(box: Box, requests: Sequence[Request]) -> Drawn:
    """A dialog that is not certainly about one of the requests can be denied, but not allowed."""
    is_plan = _is_plan(box)
    # What is typed replaces a field's label, and a plan's last choice is always one.
    options = tuple(
        _option(label, number, is_field=is_plan and number == len(box.labels))
        for number, label in enumerate(box.labels, 1)
    )
    is_writing = box.cursor is None or options[box.cursor].refusal
    obstacle = SOMEONE_WRITES if is_writing else ()
    fitting = [each for each in requests if _is_about(box, each)]
    if not fitting:
        return replace(_from_screen(box), options=options, obstacle=obstacle)
    request = fitting[0]  # they are shown in their order
    is_certain = all(each.call == request.call for each in fitting)
    return Drawn(
        kind=request.kind,
        call=request.call if is_certain else replace(request.call, whole=False),
        options=options,
        identity=request.id,
        diff=request.diff,
        fits=is_certain or box.has_top,
        obstacle=obstacle,
    )


def _option(label: str, number: int, *, is_field: bool) -> Option:
    key = str(number)
    if is_field or _TEXT_FIELD.fullmatch(label):
        return Option(label, label, key, refusal=f'"{label}" asks for text')
    if re.match(r"(No|Cancel)\b", label):
        return Option(label, label, key)
    # A wording that is new to lookout counts as lasting.
    return Option(label, label, key, "once" if _ALLOWS_ONCE.fullmatch(label) else "lasting")


def _is_about(box: Box, request: Request) -> bool:
    if request.kind in ("plan", "question") or _is_plan(box):
        return request.kind == "plan" and _is_plan(box)
    question = _question(box)
    if question.endswith(_RUN) and request.kind != "command":
        return False
    if _FILE.fullmatch(question) and request.kind != "edit":
        return False
    if request.names:
        body = legible("".join(box.body))
        return all(name and legible(name) in body for name in request.names)
    quoted, command = legible(box.quoted), legible(request.call.raw_text)
    return quoted == command if box.has_top else bool(quoted) and command.endswith(quoted)


def _from_screen(box: Box) -> Drawn:
    question = _question(box)
    if _is_plan(box):
        plan = "\n".join(box.body[2:] if box.has_top else box.body)
        call = make_call(PLAN_TOOL, plan, whole=False, has_title=True)
        return Drawn(kind="plan", call=call, fits=box.has_top)
    if file := _FILE.fullmatch(question):
        return Drawn(kind="edit", call=make_call(file[1], file[2], whole=False), fits=box.has_top)
    is_command = question.endswith(_RUN)
    text = box.quoted or (box.body[0] if box.has_top and box.body else question)
    call = make_call("bash" if is_command else None, text if box.has_top else "", whole=False)
    return Drawn(kind="command" if is_command else "other", call=call, fits=box.has_top)


def _is_plan(box: Box) -> bool:
    return any(label.startswith("Accept plan") for label in box.labels)


def _question(box: Box) -> str:
    return "\n".join(box.body).rpartition("\n\n")[2].replace("/\n", "/").replace("\n", " ")
