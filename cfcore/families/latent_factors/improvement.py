"""The step that measures the error again, once the updates are made."""

from collections.abc import Iterator

from cfcore.explain.worked import Page
from cfcore.families.latent_factors.predictions import ERROR, FIT, PREDICT, RMSE, over_blanks
from cfcore.families.latent_factors.problem import AFTER_ALL, Problem, Sheet
from cfcore.families.latent_factors.turns import vector_before
from cfcore.families.latent_factors.updates import UPDATES
from cfcore.families.rmse import rmse_kinds
from cfcore.recommender import factors
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import Kind
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Lesson, Why
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.ratings import RATING, USER_AND_ITEM
from cfcore.sheet.words import listed


def _predict(sheet: Sheet, user: str, item: str) -> Number:
    if not sheet.problem.is_changed(user, item):
        return sheet[PREDICT(user, item)]
    return factors.prediction(vector_before(sheet, user, AFTER_ALL), vector_before(sheet, item, AFTER_ALL))


def _error(sheet: Sheet, user: str, item: str) -> Number:
    if not sheet.problem.is_changed(user, item):
        return sheet[ERROR(user, item)]
    return factors.error(sheet[RATING(user, item)], sheet[UPDATED_PREDICT(user, item)])


def _error_working(page: Page, user: str, item: str) -> None:
    """Within an RMSE, an error that no update has changed needs no line."""
    cell = UPDATED_ERROR(user, item)
    if cell in page.problem.asked:
        page.conclude(cell)
    elif page.problem.is_changed(user, item):
        page.equation(cell, factors.error(page[RATING(user, item)], _predict(page, user, item)), scratch=True)


UPDATED_PREDICT = Kind(
    "updated_predict",
    "prediction",
    {USER_AND_ITEM: "new predicted rating of {1} by {0}".format},
    _predict,
    answer="stars",
    hint="Multiply {0}'s factors by {1}'s, with the new value wherever there is one.",
    in_place=True,
)
UPDATED_ERROR = Kind(
    "updated_error",
    "error",
    {USER_AND_ITEM: "new error on {}'s rating of {}".format},
    _error,
    undefined=Problem.why_unrated,
    hint="Subtract the new prediction from what {0} really gave {1}.",
    parts=lambda problem, user, item: (UPDATED_PREDICT(user, item),),
    working=_error_working,
    symbol="new error({0},{1})",
    in_place=True,
)
_NOT_UPDATED = Mistake(
    "stale-values",
    "ignoring the updates",
    "Did you use the errors from before the updates? Predict again wherever a factor has changed.",
    "updated_rmse",
    lambda sheet, part: sheet[RMSE(part)],
)
UPDATED_MSE, UPDATED_RMSE = rmse_kinds(
    UPDATED_PREDICT,
    "the new factors",
    "updated_",
    (_NOT_UPDATED, *over_blanks(UPDATED_PREDICT, UPDATED_ERROR, "updated_rmse")),
    UPDATED_ERROR,
)


def _lesson(problem: Problem) -> Lesson:
    changed = listed([name for name in problem.factors if problem.is_changed(name)])
    return Lesson(
        "Did it help?",
        f"Work out the RMSE again, with the new factors. Only the ratings of {changed} have new errors, so "
        "keep the rest."
        if changed
        else "No factor has changed, so the errors are as they were.",
        idea="Training is nothing more than these updates, made again and again. If they work, the error "
        "must fall.",
    )


def why(sheet: Sheet) -> Iterator[Why]:
    """Fitting the ratings that we have is not predicting the others."""
    problem = sheet.problem
    ratings, numbers = len(problem.pairs("train")), len(problem.factors) * len(problem.ks)
    yield Why(
        f"We are fitting {ratings} ratings with {numbers} numbers. Suppose that we add factors, and update "
        "until the training RMSE is 0. What do we then know about the predictions for the blanks?",
        {
            "They are right too": "No blank went into that RMSE, so nothing has tested them.",
            "They are better than before": "They may be. But free numbers can fit the noise in a few "
            "ratings, too.",
            "Nothing yet": "Many sets of factors fit the known ratings exactly, and they disagree on the "
            "blanks.",
        },
        "Nothing yet",
        f"With {len(problem.items)} factors, one for each movie, a user's factors could simply copy their "
        "ratings, with anything at all in the blanks. Only ratings that were hidden from training can test "
        "them. The picture below hides some.",
    )


IMPROVEMENT = Topic(
    "improvement",
    "Checking an update",
    (UPDATED_PREDICT, UPDATED_ERROR, UPDATED_MSE, UPDATED_RMSE),
    _lesson,
    builds_on=lambda problem: [FIT, UPDATES],
)
