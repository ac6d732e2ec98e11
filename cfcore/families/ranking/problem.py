"""A ranking problem: a list of items, best first, and how relevant each turned out to be."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

from cfcore.errors import InputError
from cfcore.recommender import ranking
from cfcore.recommender.formulas import Number
from cfcore.recommender.method import is_number
from cfcore.sheet import problem, problem_file, sheet
from cfcore.sheet.cell import Form, Kind, Range
from cfcore.sheet.layout import Grid
from cfcore.sheet.rounding import short
from cfcore.sheet.settings import Setting, Settings

HIGHEST_GRADE = 10
"""Its exponential gain is already 1,023."""
LOWEST_GRADE = 0.01

_GAIN = Setting("Gain", {"linear": "The relevance itself", "exponential": "2 to the relevance, minus 1"})


@dataclass(frozen=True)
class Method(Settings):
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {"ranking": {}}

    gain: str = _GAIN.defaulting_to("linear")


RANK = Form(1, "a rank in its list, from 1", lambda problem, rank: rank in problem.ranks)
SHARE = Range(0, 1, "This measure lies between 0 and 1.")

RELEVANCE = Kind(
    "relevance",
    "relevance",
    {},
    lambda sheet, item: sheet.number(sheet.problem.grades[sheet.problem.position[item]]),
    given=True,
    described="the relevance of {0}",
)


@dataclass(frozen=True)
class Problem(problem.Problem):
    FAMILY = "ranking"

    method: Method
    items: tuple[str, ...]
    grades: tuple[float, ...]
    """Each item's relevance."""

    def given_fields(self) -> dict[str, Any]:
        graded = zip(self.items, self.grades, strict=True)
        relevance = {item: problem_file.tidy(grade) for item, grade in graded if grade}
        return {"items": list(self.items), "relevance": relevance}

    @property
    def givens(self) -> Grid:
        headings = tuple(f"{rank}. {item}" for rank, item in zip(self.ranks, self.items, strict=True))
        return Grid(
            "Relevance in the order recommended", ("",), headings, (tuple(map(RELEVANCE, self.items)),)
        )

    @property
    def legend(self) -> str:
        return "The list runs from rank 1 down. A movie is relevant if its relevance is above 0."

    @cached_property
    def position(self) -> dict[str, int]:
        return {item: at for at, item in enumerate(self.items)}

    @cached_property
    def ranks(self) -> tuple[str, ...]:
        """As a cell names them."""
        return tuple(str(at + 1) for at in range(len(self.items)))

    @cached_property
    def hit_ranks(self) -> list[str]:
        return [rank for rank, grade in zip(self.ranks, self.grades, strict=True) if grade]

    def item_at(self, rank: str) -> str:
        return self.items[int(rank) - 1]

    def reordered(self, order: list[int]) -> Self:
        """The same items, taken from these places."""
        return replace(
            self, items=tuple(self.items[at] for at in order), grades=tuple(self.grades[at] for at in order)
        )

    @property
    def fingerprint(self) -> Hashable:
        return self.grades, self.ask

    def changes(self, other: Self) -> list[str]:
        return [
            f"The relevance of {item}: {short(old)} becomes {short(new)}."
            for item, old, new in zip(self.items, self.grades, other.grades, strict=True)
            if old != new
        ]


Sheet: TypeAlias = sheet.Sheet[Problem]


def grades(sheet: Sheet, k: str | None = None) -> list[Number]:
    """The relevance at each rank, down to k or to the end."""
    return [sheet[RELEVANCE(item)] for item in sheet.problem.items[: int(k) if k else None]]


def hits(sheet: Sheet, k: str | None = None) -> list[Number]:
    return [ranking.hit(grade) for grade in grades(sheet, k)]


def nothing_relevant(problem: Problem, *_: str) -> str | None:
    return None if problem.hit_ranks else "no item is relevant"


def read_problem(data: Mapping[str, Any]) -> Problem:
    problem_file.check_fields(data, ("items", "relevance"), ())
    items, relevance = problem_file.checked_names(data["items"], "items"), data["relevance"]
    if not isinstance(relevance, Mapping):
        raise InputError('relevance must be an object such as {"M3": 2}.')
    for item, grade in relevance.items():
        if item not in items:
            shown = str(item)[: problem_file.LONGEST_NAME]
            raise InputError(f"relevance: {shown!r} is not one of the items. List every candidate in items.")
        if not (is_number(grade) and (grade == 0 or LOWEST_GRADE <= grade <= HIGHEST_GRADE)):
            raise InputError(
                f"relevance: {item} must have 0, or a number from {LOWEST_GRADE} to {HIGHEST_GRADE}."
            )
    return Problem(Method.of(data["method"]), items, tuple(float(relevance.get(item, 0)) for item in items))
