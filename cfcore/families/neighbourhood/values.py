"""What a rating becomes before rows are compared."""

from collections.abc import Sequence
from functools import lru_cache
from typing import assert_never

from cfcore.explain.worked import Page
from cfcore.families.neighbourhood.biases import MEANS
from cfcore.families.neighbourhood.conventions import centres, centres_on_means, drops_stars, mean_sides
from cfcore.families.neighbourhood.means import MEAN, ZEROS_IN_MEAN, mean_range, rating
from cfcore.families.neighbourhood.problem import Problem, Sheet
from cfcore.families.neighbourhood.residuals import RESIDUAL, RESIDUALS
from cfcore.recommender import formulas
from cfcore.recommender.formulas import Number
from cfcore.recommender.method import Method
from cfcore.sheet.cell import Cell, Kind, Range
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Grid, Lesson
from cfcore.sheet.mistake import Mistake, afterwards
from cfcore.sheet.ratings import RATING, TWO_OF_A_SORT, USER_AND_ITEM
from cfcore.sheet.rounding import short


def pair_mean(sheet: Sheet, row: str, other: str) -> Number:
    return formulas.mean([rating(sheet, row, column) for column in sheet.problem.overlap(row, other)])


def value(sheet: Sheet, user: str, item: str) -> Number:
    method: Method = sheet.method
    given = sheet[RATING(user, item)]
    match method.values:
        case "raw" | "pair-centred":  # a pair's means are subtracted in `vector`
            return given
        case "binarised":
            return formulas.binarised(given, sheet.problem.likes_from)
        case "rated":
            return sheet.number(1)
        case "thresholded":
            return formulas.thresholded(given, sheet.problem.likes_from)
        case "item-centred":
            return given - sheet[MEAN(item)]
        case "user-centred":
            return given - sheet[MEAN(user)]
        case "residual":
            return sheet[RESIDUAL(user, item)]
    assert_never(method.values)


def vector(sheet: Sheet, row: str, *other: str) -> list[Number]:
    """A row's values: all of them, or those that it shares with another row."""
    problem = sheet.problem
    columns = problem.overlap(row, *other) if other else problem.rated[row]
    if sheet.method.values == "pair-centred":
        mean = PAIR_MEAN(row, *other) if other else MEAN(row)
        return [rating(sheet, row, column) - sheet[mean] for column in columns]
    return sheet.each(_along(row, tuple(columns), problem.is_item(row)))


@lru_cache(maxsize=4096)  # every sheet of a problem asks for the same ones
def _along(row: str, columns: tuple[str, ...], is_item: bool) -> list[Cell]:
    return [VALUE(column, row) if is_item else VALUE(row, column) for column in columns]


def in_words(problem: Problem) -> str:
    """What to do to the ratings before two rows are compared."""
    like = short(problem.likes_from)
    return problem.say(
        {
            "raw": "Use the ratings as they are.",
            "binarised": f"First turn each rating of {like} or more into +1, and each lower one into −1.",
            "rated": "First turn each rating into 1, whatever its stars.",
            "thresholded": f"First turn each rating of {like} or more into 1, and each lower one into 0.",
            "item-centred": "First subtract from each rating the mean of its movie.",
            "user-centred": "First subtract from each rating the mean of the user who gave it.",
            "pair-centred": "First average each {row}'s ratings over C alone, and subtract that average, m, "
            "from those ratings.",
            "residual": "Use the residuals in place of the ratings.",
        }[problem.method.values]
    )


def steps_to_values(problem: Problem) -> list[Topic]:
    if problem.method.values == "residual":
        return [RESIDUALS]
    return [MEANS] if mean_sides(problem.method) else []


def _undefined(problem: Problem, user: str, item: str) -> str | None:
    if problem.method.values == "pair-centred":
        return "a pair-centred rating has another value in each pair"
    if (user, item) in problem.held_out:
        return f"{user}'s rating of {item} is held out"
    return problem.why_unrated(user, item)


def _range(problem: Problem) -> Range:
    """Wide enough for a rating, the difference of two, or a like."""
    low, high = problem.scale
    return Range(min(low - high, low, -1), max(high - low, high, 1))


def _hint(problem: Problem, user: str, item: str) -> str:
    start = f"Find {user}'s rating of {item}"
    subtracted = {
        "item-centred": f"{item}'s mean",
        "user-centred": f"{user}'s mean",
        "residual": "its baseline",
    }
    if centre := subtracted.get(problem.method.values):
        return f"{start}, and subtract {centre}."
    if problem.method.values in ("binarised", "thresholded"):
        return f"{start}. Is it {short(problem.likes_from)} or more?"
    return f"{start}. Does this method use its stars?"


def _working(page: Page, user: str, item: str) -> None:
    if page.method.values == "residual":
        page.equation(VALUE(user, item), RESIDUAL.rule(page, user, item))
    elif centres(page.method):
        page.equation(VALUE(user, item))
    else:
        given, becomes = (short(page.exact[kind(user, item)]) for kind in (RATING, VALUE))
        page.say(f"{in_words(page.problem)} {user} gave {item} {given}, so its value is {becomes}.")


def _lesson(problem: Problem) -> Lesson:
    centre = {"item-centred": r"\bar{r}_i", "user-centred": r"\bar{r}_u", "residual": r"\hat{r}_{ui}"}.get(
        problem.method.values
    )
    return Lesson(
        "Centring the ratings" if centre else "From ratings to values",
        f"{in_words(problem)} A blank stays blank.",
        (f"x_{{ui}} = r_{{ui}} - {centre}",) if centre else (),
        idea="Once the usual is taken away, the sign says it all: above 0 is better than usual, and below 0 "
        "is worse."
        if centre
        else "What is compared is up to the method. It may keep the stars, or only part of what they say.",
    )


def _grids(problem: Problem, asked: Sequence[Cell]) -> list[Grid]:
    """Only the asked values, since any other would show what is subtracted, or what a like becomes.

    Where a document gives this step and asks none of them, all that there are.
    """
    shown = asked or [VALUE(*pair) for pair in problem.pairs("train") if not _undefined(problem, *pair)]
    cells = {frozenset(cell.names): cell for cell in shown}
    names, givens = frozenset().union(*cells), problem.givens
    down, across = ([name for name in side if name in names] for side in (givens.rows, givens.columns))
    caption = "Values to find" if asked else "Values"
    return [Grid.of(caption, down, across, lambda *pair: cells.get(frozenset(pair)))] if cells else []


def _less_other_mean(sheet: Sheet, user: str, item: str) -> Number:
    return sheet[RATING(user, item)] - sheet[MEAN(user if sheet.method.values == "item-centred" else item)]


_MISTAKES = (
    Mistake(
        "not-centred",
        "using the raw rating",
        "Did you copy the rating? This method centres it first.",
        "value",
        settings={"values": "raw"},
        when=centres,
    ),
    Mistake(
        "sign-lost",
        "subtracting the wrong way round",
        "Did you subtract the wrong way round? Start from the rating.",
        "value",
        afterwards("value", lambda value: -value),
        when=centres,
    ),
    wrong_mean := Mistake(
        "wrong-mean",
        "subtracting the wrong mean",
        "Did you subtract the wrong mean? Check whose mean this step asks for.",
        "value",
        _less_other_mean,
        when=centres_on_means,
    ),
    wrong_mean.or_by(lambda sheet, *pair: sheet[RATING(*pair)] - sheet[MEAN()]),
    ZEROS_IN_MEAN.or_by(
        question="Did you count the blanks as zeros when you took the mean?",
        when=centres_on_means,
        cells=("value",),
    ),
    Mistake(
        "not-binarised",
        "not binarising",
        "Did you copy the rating? This method sets the stars aside.",
        "value",
        lambda sheet, *pair: sheet[RATING(*pair)],
        when=drops_stars,
    ),
    Mistake(
        "not-thresholded",
        "counting every rating",
        "Did you count every rating as 1? A low one becomes 0.",
        "value",
        settings={"values": "rated", "threshold": None},
        when=lambda method: method.values == "thresholded",
    ),
)

PAIR_MEAN = Kind(
    "pair_mean",
    "mean",
    {TWO_OF_A_SORT: "mean of {} where it overlaps {}".format},
    pair_mean,
    range=mean_range,
)
VALUE: Kind = Kind(
    "value",
    "value",
    {USER_AND_ITEM: "value of {}'s rating of {}".format},
    value,
    undefined=_undefined,
    mistakes=_MISTAKES,
    range=_range,
    hint=_hint,
    advice="Check the rating, and what this step does to it.",
    working=_working,
    in_place=True,
)
VALUES = Topic("values", "", (VALUE,), _lesson, _grids, steps_to_values)
