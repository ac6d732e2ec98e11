"""Calling a student's function on one case, and reading whatever comes back."""

import inspect
import io
import linecache
import math
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from numbers import Number
from typing import Any, Literal

import numpy as np

from cfcore.families.neighbourhood.programs.cases import Case
from cfcore.families.neighbourhood.similarities import SIM
from cfcore.sheet.problem_file import tidy

Function = Callable[..., Any]
_MOST_SHOWN = 300


@dataclass(frozen=True)
class Spelling:
    """One way to write a row of ratings in Python."""

    container: Literal["array", "list", "dict"]
    blank: float | None
    words: str

    def row(self, ratings: Sequence[float | None]) -> Any:
        if self.container == "dict":
            return {at: tidy(rating) for at, rating in enumerate(ratings) if rating is not None}
        row = [self.blank if rating is None else tidy(rating) for rating in ratings]
        return np.array(row, float) if self.container == "array" else row

    def matrix(self, ratings: Sequence[Sequence[float | None]]) -> Any:
        rows = [self.row(row) for row in ratings]
        if self.container == "dict":
            return dict(enumerate(rows))
        return np.array(rows) if self.container == "array" else rows


ZEROS = Spelling("array", 0, "NumPy arrays with 0 for unrated")
SPELLINGS = (
    ZEROS,
    Spelling("list", 0, "lists with 0 for unrated"),
    Spelling("list", None, "lists with None for unrated"),
    Spelling("array", math.nan, "NumPy arrays with NaN for unrated"),
    Spelling("dict", None, "dicts from position to rating"),
)


def arguments(case: Case, spelling: Spelling) -> dict[str, Any]:
    """Made afresh for each call, so that a function that changes them spoils no other."""
    problem, (kind, names) = case.problem, case.cell
    if kind is SIM:
        rows = ([problem.rated[row].get(column) for column in problem.columns] for row in names)
        return dict(zip("uv", map(spelling.row, rows), strict=True))
    given = {"ratings": spelling.matrix(problem.ratings)}
    if not any(name in problem.users for name in names):
        likes = [problem.profile.get(item) for item in problem.items]
        given["profile"] = replace(spelling, blank=0).row(likes)
    return given | {"user" if name in problem.users else "item": problem.position[name] for name in names}


def as_code(value: Any) -> str:
    """Python that a student can paste."""
    if isinstance(value, np.ndarray):
        return f"np.array({as_code(value.tolist())})".replace("nan", "np.nan")
    if isinstance(value, list) and value and isinstance(value[0], list):
        return "[\n" + "".join(f"    {row!r},\n" for row in value) + "]"
    return repr(value)


@dataclass(frozen=True)
class Outcome:
    value: float | None = None
    """The number returned, or the position of the item recommended. None if there was neither."""
    fault: str = ""
    """Why there was neither: "unwritten", "raised", "nothing", "not-finite" or "wrong-type"."""
    words: str = ""
    """What happened, to follow "it"."""
    printed: str = ""
    changed_input: bool = False


def call(function: Function, case: Case, spelling: Spelling) -> Outcome:
    given, printed = arguments(case, spelling), io.StringIO()
    before = repr(given)
    try:
        with redirect_stdout(printed), warnings.catch_warnings(action="ignore"):
            result = function(*given.values())
    except (Exception, SystemExit) as error:
        fault = "unwritten" if isinstance(error, NotImplementedError) else "raised"
        return Outcome(None, fault, _raised(function, error), printed.getvalue()[:_MOST_SHOWN])
    value, fault = _read(result, case)
    shown = f"{value:.4g}" if value is not None else repr(result)[:_MOST_SHOWN]
    words = f"returned {'nan' if fault == 'not-finite' and result != result else shown}"
    return Outcome(value, fault, words, printed.getvalue()[:_MOST_SHOWN], repr(given) != before)


def _read(result: Any, case: Case) -> tuple[float | None, str]:
    if result is None:
        return None, "nothing"
    is_choice = bool(case.cell.kind.choice)
    if isinstance(result, np.ndarray | np.generic):
        result = result.item() if result.size == 1 else result.tolist()
    if is_choice and isinstance(result, list | tuple) and result:
        result = result[0]  # a ranked list
    if isinstance(result, bool | complex) or not isinstance(result, Number):
        return None, "wrong-type"
    if not math.isfinite(value := float(result)):  # type: ignore[arg-type]
        return None, "not-finite"
    if is_choice and value not in range(len(case.problem.items)):
        return None, "wrong-type"
    return value, ""


def _raised(function: Function, error: BaseException) -> str:
    """The error, and the last line of the student's own that led to it."""
    words = f"raised {traceback.format_exception_only(error)[0].strip()[:_MOST_SHOWN]}"
    code = getattr(inspect.unwrap(function), "__code__", None)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if code and frame.filename == code.co_filename]
    if not own:
        return words
    line = linecache.getline(own[-1].filename, own[-1].lineno or 0).strip()
    return f"{words}, at line {own[-1].lineno}{f': {line}' if line else ''}"
