"""Cells: the named numbers of a lab, such as sim(M1,M3)."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cfcore.labs.problem import Problem
    from cfcore.recommender.method import Method

Cell = tuple[str, ...]
"""A kind and its arguments: ("sim", "M1", "M3")."""

PROFILE = "profile"
"""Stands for the new user in neighbours(M,profile)."""


class Kind(NamedTuple):
    step: str
    """The step of a lab that asks for it."""
    forms: dict[str, str]
    """Its arguments, and its name in words for each. U is a user, M a movie, X either, A and B two of
    a sort, C one of the other sort, and P is train or test."""


# In the order of working: a cell needs only cells above it.
KINDS = {
    "liked": Kind("likes", {"M": "liked {0}"}),
    "total": Kind("means", {"": "sum of all ratings", "X": "sum of {0}'s ratings"}),
    "count": Kind("means", {"": "number of ratings", "X": "number of {0}'s ratings"}),
    "mean": Kind("means", {"": "mean of all ratings", "X": "mean rating of {0}"}),
    "fitted_bias": Kind("means", {}),
    "bias": Kind("means", {"X": "bias of {0}"}),
    "baseline": Kind("residuals", {"UM": "baseline for {0} and {1}"}),
    "residual": Kind("residuals", {"UM": "residual for {0} and {1}"}),
    "pair_mean": Kind("similarities", {"AB": "mean of {0} where it overlaps {1}"}),
    "value": Kind("similarities", {}),
    "dot": Kind("similarities", {"AB": "dot product of {0} and {1}"}),
    "norm": Kind("similarities", {"X": "norm of {0}", "AB": "norm of {0} where it overlaps {1}"}),
    "sim": Kind("similarities", {"AB": "similarity of {0} and {1}"}),
    "neighbours": Kind("neighbours", {"X": "neighbours of {0}", "AC": "neighbours of {0} for {1}"}),
    "score": Kind("scores", {"M": "score of {0}"}),
    "recommend": Kind("recommendation", {"": "movie to recommend"}),
    "numerator": Kind("predictions", {"UM": "weighted sum for {0} and {1}"}),
    "denominator": Kind("predictions", {"UM": "total weight for {0} and {1}"}),
    "predict": Kind("predictions", {"UM": "prediction for {0} and {1}"}),
    "baseline_mse": Kind("errors", {"P": "mean squared {0} error of the baseline"}),
    "baseline_rmse": Kind("errors", {"P": "{0} RMSE of the baseline"}),
    "mse": Kind("errors", {"P": "mean squared {0} error of the predictions"}),
    "rmse": Kind("errors", {"P": "{0} RMSE of the predictions"}),
}
STAGE = {kind: stage for stage, kind in enumerate(KINDS)}
NAMING_KINDS = ("neighbours", "recommend")
"""These are answered with names, the rest with a number."""

_WRITTEN = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*", re.DOTALL)


def name_of(cell: Cell) -> str:
    kind, *arguments = cell
    return f"{kind}({','.join(arguments)})" if arguments else kind


def in_words(cell: Cell) -> str:
    """similarity of M1 and M3"""
    kind, *arguments = cell
    words = next(words for form, words in KINDS[kind].forms.items() if len(form) == len(arguments))
    if kind == "neighbours" and arguments[1:] == [PROFILE]:
        arguments[1] = "the profile"
    return words.format(*arguments)


def prompt(cell: Cell) -> str:
    """Similarity of M1 and M3"""
    words = in_words(cell)
    return words[0].upper() + words[1:]


def neighbours_cell(method: Method, row: str, column: str) -> Cell:
    """The neighbourhood that a score or prediction draws on."""
    return ("neighbours", row) if method.pool == "all" else ("neighbours", row, column)


def read_cell(text: str, problem: Problem) -> Cell:
    """The cell of this problem that the text names."""
    written = _WRITTEN.fullmatch(text) if isinstance(text, str) and len(text) < 400 else None
    if not written or written[1] not in KINDS or not KINDS[written[1]].forms:
        raise ValueError(f"{str(text)[:60]!r} is not a cell. Cells look like sim(M1,M3) or score(M1).")
    kind, inside = written[1], (written[2] or "").strip()
    # A title may hold commas of its own, so try each comma as the divide.
    readings = [(inside,) if inside else ()] + [
        (inside[:at].strip(), inside[at + 1 :].strip()) for at, sign in enumerate(inside) if sign == ","
    ]
    for arguments in readings:
        if any(_fits(form, arguments, problem) for form in KINDS[kind].forms):
            cell = problem.pair(kind, *arguments) if kind in ("sim", "dot") else (kind, *arguments)
            if reason := _undefined(cell, problem):
                raise ValueError(f"{name_of(cell)} has no value here: {reason}.")
            return cell
    takes = " or ".join(_FORM_WORDS[form] for form in KINDS[kind].forms)
    raise ValueError(f"{text.strip()!r} is not a cell of this problem: {kind} takes {takes}.")


_FORM_WORDS = {
    "": "no name",
    "M": "one of its items",
    "X": "one of its items or users",
    "UM": "one of its users and then one of its items",
    "AB": "two of its items or two of its users",
    "AC": "an item and a user",
    "P": "train or test",
}


def _fits(form: str, arguments: tuple[str, ...], problem: Problem) -> bool:
    if form == "P":
        return arguments in (("train",), ("test",))
    if form == "AC" and arguments[1:] == (PROFILE,):
        return arguments[0] in problem.items and bool(problem.profile)
    sorts = "".join(
        "M" if name in problem.items else "U" if name in problem.users else "?" for name in arguments
    )
    return sorts in {"X": ("M", "U"), "AB": ("MM", "UU"), "AC": ("MU", "UM")}.get(form, (form,))


def _undefined(cell: Cell, problem: Problem) -> str | None:
    kind = cell[0]
    if kind in ("score", "recommend", "liked") and not problem.profile:
        return "the problem has no profile"
    if kind in ("score", "recommend") and problem.method.between == "users":
        return "scores sum the similarities between items, and this method compares users"
    if kind == "recommend" and not problem.candidates:
        return "every item is on the profile already"
    if kind == "residual" and problem.rating(cell[1], cell[2]) is None:
        return f"{cell[1]} has not rated {cell[2]}"
    if KINDS[kind].step == "errors" and not problem.pairs(cell[1]):
        return "no rating is held out"
    if kind == "norm" and len(cell) == 2 and problem.method.values == "pair-centred":
        return "pair-centred norms belong to a pair, as in norm(A,B)"
    return None
