"""Takes values out of rows whose shape may be any."""

from typing import Any

Fields = dict[str, Any]


def fields_of(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def text_in(fields: Fields, *keys: str) -> str:
    """The first of these that is some text."""
    text = next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")
    return text.encode(errors="replace").decode()  # JSON may hold half a surrogate pair
