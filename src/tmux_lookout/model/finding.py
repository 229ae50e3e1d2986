"""One line of `lookout doctor`: what is so and, if it is wrong, how to mend it."""

from enum import StrEnum


class Grade(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


Finding = tuple[Grade, str]
