"""Means: of one user's or one movie's ratings, or with no name, of them all."""

from cfcore.families.neighbourhood.conventions import centres_on_means
from cfcore.families.neighbourhood.problem import Problem, Sheet
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import ratio
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import NO_NAME, Kind, Range
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.ratings import ANYONE, RATING, Pair


def rating(sheet: Sheet, a: str, b: str) -> Number:
    """The rating between a user and an item, named in either order."""
    return sheet[RATING(*sheet.problem.user_and_item(a, b))]


def _pairs(problem: Problem, *name: str) -> list[Pair]:
    if not name:
        return problem.pairs("train")
    return [problem.user_and_item(name[0], other) for other in problem.rated[name[0]]]


def total(sheet: Sheet, *name: str) -> Number:
    return formulas.total([sheet[RATING(*pair)] for pair in _pairs(sheet.problem, *name)])


def count(sheet: Sheet, *name: str) -> Number:
    return sheet.number(len(_pairs(sheet.problem, *name)))


def mean(sheet: Sheet, *name: str) -> Number:
    if name and not sheet.problem.rated[name[0]]:
        return sheet[MEAN()]
    return ratio(sheet[TOTAL(*name)], sheet[COUNT(*name)])


def mean_range(problem: Problem) -> Range:
    """Blanks counted as zeros pull a mean below the scale, and that is a slip like any other."""
    return Range(min(problem.scale[0], 0), max(problem.scale[1], 0))


def _hint(problem: Problem, *name: str) -> str:
    if name:
        return f"Add up {name[0]}'s ratings, and count them. Skip the blanks."
    which = " that is not held out" if problem.held_out else ""
    return f"Add up every rating{which}, and count them. It helps to add up one movie at a time."


def _convention(sheet: Sheet, *name: str) -> str | None:
    if name and not sheet.problem.rated[name[0]]:
        return f"{name[0]} has no ratings, so the mean of all ratings stands in."
    return None


def _places(problem: Problem, *name: str) -> int:
    """How many ratings there would be with no blanks."""
    return len(problem.across(*name)) if name else len(problem.items) * len(problem.users)


def _with_test(sheet: Sheet, *name: str) -> list[Number]:
    held_out = [pair for pair in sheet.problem.held_out if not name or name[0] in pair]
    return [sheet[RATING(*pair)] for pair in _pairs(sheet.problem, *name) + held_out]


ZEROS_IN_MEAN = Mistake(
    "zeros-in-mean",
    "counting blanks as zeros",
    "Did you count the blanks as zeros? Divide by the number of ratings that are there.",
    "mean",
    lambda sheet, *name: ratio(sheet[TOTAL(*name)], _places(sheet.problem, *name)),
)
_MISTAKES = (
    ZEROS_IN_MEAN,
    ZEROS_IN_MEAN.or_by(
        question="Did you count the blanks as zeros when you took the means?",
        when=centres_on_means,
        cells=("sim",),
        also=("dot", "norm"),
    ),
    ZEROS_IN_MEAN.or_by(lambda sheet, *name: sheet.number(_places(sheet.problem, *name)), changes="count"),
    with_test := Mistake(
        "test-in-mean",
        "counting the held-out ratings",
        "Did you count the held-out ratings? They play no part until the test.",
        "mean",
        lambda sheet, *name: formulas.mean(_with_test(sheet, *name)),
    ),
    with_test.or_by(lambda sheet, *name: formulas.total(_with_test(sheet, *name)), changes="total"),
    with_test.or_by(lambda sheet, *name: sheet.number(len(_with_test(sheet, *name))), changes="count"),
)

TOTAL: Kind = Kind(
    "total",
    "sum",
    {NO_NAME: "sum of all ratings".format, ANYONE: "sum of {}'s ratings".format},
    total,
    symbol="sum",
)
COUNT = Kind(
    "count",
    "count",
    {NO_NAME: "number of ratings".format, ANYONE: "number of {}'s ratings".format},
    count,
    answer="whole",
    range=lambda problem: Range(0),
    symbol="count",
)
MEAN = Kind(
    "mean",
    "mean",
    {NO_NAME: "mean of all ratings".format, ANYONE: "mean rating of {}".format},
    mean,
    answer="stars",
    also_called=("average", "avg"),
    mistakes=_MISTAKES,
    range=mean_range,
    from_givens=True,
    hint=_hint,
    advice="Check the sum, and that you counted only the ratings that are there.",
    parts=lambda problem, *name: (TOTAL(*name), COUNT(*name)),
    convention=_convention,
)
