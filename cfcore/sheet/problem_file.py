"""Checks on the fields that every problem file has, each with a message that names the field."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from cfcore.errors import InputError
from cfcore.recommender.method import is_number

FORMAT = 2
"""The newest. A problem is written in the oldest format that holds it."""
TOLERANCE = 0.01
MOST_BYTES = 1_000_000
MOST_NAMES = 50
"""Items, and likewise users."""
LONGEST_NAME = 80
MOST_ASKED = 250


def read_json(content: bytes, what: str) -> Any:
    if len(content) > MOST_BYTES:
        raise InputError(f"{what} is larger than {MOST_BYTES // 1_000_000} MB.")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{what} is not JSON: line {error.lineno}, column {error.colno}: {error.msg}."
        ) from None
    except InputError:
        raise
    except (ValueError, RecursionError):
        raise InputError(f"{what} is not JSON in UTF-8. Save it as UTF-8 text.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found and found[name] != value:
            raise InputError(f"{name[:LONGEST_NAME]!r} is given twice, with different values.")
        found[name] = value
    return found


def check_opening(data: Any) -> None:
    """Check what must be known before the family can be: the format and the method."""
    if not isinstance(data, Mapping):
        raise InputError("A problem is a JSON object, with a format, a method and the method's givens.")
    if "format" in data and (data["format"] not in (1, FORMAT) or not is_number(data["format"])):
        raise InputError(f"format must be the number 1 or {FORMAT}. A higher one needs a newer CF Lab.")
    _require(data, ("format", "method"))


def check_fields(data: Mapping[str, Any], required: Sequence[str], optional: Sequence[str]) -> None:
    """Check that the file has a family's fields, and no others."""
    _require(data, required)
    known = ("format", "method", *required, *optional, "ask", "tolerance")
    for name in data:
        if name not in known:
            raise InputError(f"{str(name)[:40]!r} is not a field. Use {', '.join(known)}.")


def _require(data: Mapping[str, Any], names: Sequence[str]) -> None:
    for name in names:
        if name not in data:
            raise InputError(f"{name} is missing from the problem.")


def ask_of(data: Mapping[str, Any]) -> Sequence[str] | None:
    ask = data.get("ask")
    if ask is not None and not (is_list(ask) and 1 <= len(ask) <= MOST_ASKED):
        raise InputError(f"ask must be a list of 1 to {MOST_ASKED} cells.")
    return ask


def tolerance_of(data: Mapping[str, Any]) -> float:
    return TOLERANCE if data.get("tolerance") is None else checked_tolerance(data["tolerance"])


def checked_tolerance(tolerance: Any) -> float:
    if not (is_number(tolerance) and 0 <= tolerance <= 1):
        raise InputError("The tolerance must be from 0 to 1.")
    return float(tolerance)


def checked_names(names: Any, field: str) -> tuple[str, ...]:
    if not is_list(names) or not names:
        raise InputError(f"{field} must be a list of names.")
    if len(names) > MOST_NAMES:
        raise InputError(f"{field} has {len(names):,} names, and the limit is {MOST_NAMES}.")
    for at, name in enumerate(names):
        if not (isinstance(name, str) and 1 <= len(name) <= LONGEST_NAME) or name != name.strip():
            raise InputError(
                f"{field}: name {at + 1} must be text of 1 to {LONGEST_NAME} characters, "
                "with no space at either end."
            )
        if any(sign < " " or "\ud800" <= sign <= "\udfff" for sign in name):
            raise InputError(f"{field}: name {at + 1} holds a line break or another control character.")
        if name in names[:at]:
            raise InputError(f"{field} has {name!r} twice.")
    return tuple(names)


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def tidy(number: float | None) -> float | None:
    """As a file writes it: 4, not 4.0."""
    return int(number) if number is not None and number % 1 == 0 else number
