"""The steps before any update: predict from the factors, and measure how wrong that is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cfcore.families.latent_factors.problem import FACTOR, Problem, Sheet
from cfcore.families.rmse import rmse_kinds
from cfcore.recommender import factors, formulas
from cfcore.recommender.arithmetic import ratio, sqrt
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import Cell, Kind
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Grid, Lesson, Why
from cfcore.sheet.mistake import Mistake, afterwards
from cfcore.sheet.ratings import RATING, TRAIN_OR_TEST, USER_AND_ITEM
from cfcore.sheet.rounding import short


def vector(sheet: Sheet, name: str) -> list[Number]:
    return [sheet[FACTOR(name, k)] for k in sheet.problem.ks]


def over_blanks(guess: Kind, error: Kind, rmse: str) -> tuple[Mistake, ...]:
    """The two ways in which blanks get into an RMSE."""

    def root_mean(sheet: Sheet, part: str, of_blanks: list[Number]) -> Number:
        problem = sheet.problem
        squares = formulas.total(
            each**2 for each in [*(sheet[error(*pair)] for pair in problem.pairs(part)), *of_blanks]
        )
        return sqrt(ratio(squares, len(problem.users) * len(problem.items))) if part == "train" else None

    return (
        Mistake(
            "blanks-as-zeros",
            "counting blanks as zeros",
            "Did you count the blanks as ratings of 0? A blank has no error, so leave it out.",
            rmse,
            lambda sheet, part: root_mean(
                sheet, part, [sheet[guess(*pair)] for pair in sheet.problem.blanks]
            ),
        ),
        Mistake(
            "divide-by-cells",
            "dividing by every cell of the table",
            "Did you divide by every cell of the table? Divide by the number of ratings.",
            rmse,
            lambda sheet, part: root_mean(sheet, part, []),
        ),
    )


_PREDICT_MISTAKES = (
    Mistake(
        "factors-crossed",
        "pairing each factor with the wrong one",
        "Did you pair the factors crosswise? Factor 1 goes with factor 1, and 2 with 2.",
        "predict",
        lambda sheet, user, item: factors.prediction(vector(sheet, user), vector(sheet, item)[::-1]),
    ),
    Mistake(
        "first-factor-only",
        "using only the first factor",
        "Did you stop after the first factor? Add a product for each one.",
        "predict",
        lambda sheet, user, item: sheet[FACTOR(user, "1")] * sheet[FACTOR(item, "1")],
    ),
    Mistake(
        "sums-multiplied",
        "adding before multiplying",
        "Did you add each side's factors first? Multiply matching factors, and then add.",
        "predict",
        lambda sheet, user, item: formulas.total(vector(sheet, user)) * formulas.total(vector(sheet, item)),
        public=True,
        can_show=lambda problem: len(problem.ks) > 1,
    ),
)
_ERROR_MISTAKES = (
    Mistake(
        "error-sign",
        "taking the rating from the prediction",
        "Did you subtract the wrong way round? The error is the rating minus the prediction.",
        "error",
        afterwards("error", lambda error: -1 * error),
        public=True,
    ),
    Mistake(
        "error-squared",
        "squaring the error",
        "Did you square it? That comes later, in the RMSE. Keep the error's sign.",
        "error",
        afterwards("error", lambda error: error**2),
    ),
)

PREDICT = Kind(
    "predict",
    "prediction",
    {USER_AND_ITEM: "predicted rating of {1} by {0}".format},
    lambda sheet, user, item: factors.prediction(vector(sheet, user), vector(sheet, item)),
    answer="stars",
    mistakes=_PREDICT_MISTAKES,
    from_givens=True,
    hint="Find {0} and {1} in the tables of factors. The ratings play no part.",
    advice="Check that you took {0}'s and {1}'s factors, each with its sign.",
)
ERROR = Kind(
    "error",
    "error",
    {USER_AND_ITEM: "error on {}'s rating of {}".format},
    lambda sheet, user, item: factors.error(sheet[RATING(user, item)], sheet[PREDICT(user, item)]),
    undefined=Problem.why_unrated,
    mistakes=_ERROR_MISTAKES,
    hint="Start from what {0} really gave {1}. If the prediction is too low, the error is positive.",
    advice="Check the rating that you started from, and the prediction that you took from it.",
    parts=lambda problem, user, item: (PREDICT(user, item),),
)
MSE, RMSE = rmse_kinds(PREDICT, "the factors", error=ERROR, more=over_blanks(PREDICT, ERROR, "rmse"))


def _predicting(problem: Problem) -> Lesson:
    return Lesson(
        "Predict from the factors",
        f"Each user and each movie has {len(problem.ks)} factor{'s' if problem.ks[1:] else ''}. Multiply "
        "each of the user's factors by the movie's matching one, and add up. The result is not clipped to "
        "the scale.",
        (r"\hat{r}_{ui} = p_u \cdot q_i = \sum_k p_{uk} \, q_{ik}",),
        "Mining of Massive Datasets calls the two tables U and V, and their product the UV-decomposition.",
        "Think of a factor as a quality, such as action. The movie's number says how much of it the movie "
        "has, and the user's how much they enjoy it. Their product is what that quality adds to the rating.",
    )


def _measuring(problem: Problem) -> Lesson:
    return Lesson(
        "How wrong is it?",
        "An error is the real rating minus the prediction. For the RMSE, square the errors, average them "
        "and take the root. A blank has no error, and is not counted.",
        (r"e_{ui} = r_{ui} - \hat{r}_{ui}", r"\text{RMSE} = \sqrt{\frac{1}{n} \sum_{u,i} e_{ui}^2}"),
        idea="These factors are only a first guess. To improve them we need one number that says how bad "
        "they are, and the ratings that we do have can tell us.",
    )


def _errors_grid(problem: Problem, asked: Sequence[Cell]) -> list[Grid]:
    """For an RMSE. Where a printed error would give an asked prediction away, the predictions stand in."""
    if not any(TRAIN_OR_TEST in cell.kind.forms for cell in problem.asked):
        return []
    rated = {pair for part in ("train", "test") for pair in problem.pairs(part)}
    tells = any(
        cell.kind is PREDICT and cell.names in rated and ERROR(*cell.names) not in asked
        for cell in problem.asked
    )
    kind = PREDICT if tells else ERROR
    caption = f"{kind.noun.capitalize()}s before any update" + (
        " (held out in brackets)" if problem.held_out else ""
    )
    grid = Grid.of(
        caption, problem.users, problem.items, lambda *pair: kind(*pair) if pair in rated else None
    )
    return [replace(grid, held_out=frozenset(kind(*pair) for pair in problem.held_out))]


def _unasked(problem: Problem) -> Iterator[tuple[str, str]]:
    """Pairs whose prediction no question needs, blanks first."""
    asked = {cell.names for cell in problem.asked} | set(problem.updates)
    return (pair for pair in problem.blanks + problem.pairs("train") if pair not in asked)


def why_predict(sheet: Sheet) -> Iterator[Why]:
    """One movie's factors are shared by all its predictions."""
    problem = sheet.problem
    for user, item in _unasked(problem):
        moved = [other for other in problem.users if problem.factors[other][0]]
        if (
            user in moved
            and len(moved) == len(problem.users) > len(problem.rated[item]) > 1
            and user not in problem.rated[item]
        ):
            yield Why(
                f"Suppose that factor 1 of {item} grew by 1. Whose predictions for {item} would change?",
                {
                    "Those of users who rated it": "A prediction never looks at the ratings, only at the "
                    "factors.",
                    "Everyone's": f"That one number is in every user's prediction for {item}.",
                    "Nobody's, until the users' factors change too": "A product changes when either side "
                    "does.",
                },
                "Everyone's",
                f"{user} has not rated {item}, yet their prediction moves by "
                f"{short(problem.factors[user][0])}, which is their own factor 1. That is how some people's "
                "ratings fill in other people's blanks.",
            )


def why_measure(sheet: Sheet) -> Iterator[Why]:
    """A blank is not a zero."""
    problem = sheet.problem
    for user, item in _unasked(problem):
        if problem.rating(user, item) is None and sheet[PREDICT(user, item)] > 0:
            yield Why(
                f"{user} has not rated {item}. If we counted that blank as a rating of 0, what would "
                "training do to its prediction?",
                {
                    "Push it down": "The blank would look like the worst rating of all, and training would "
                    "fit it.",
                    "Leave it alone": "A 0 would have an error like any rating, and training shrinks every "
                    "error.",
                    "Push it up": "The error would be negative: the prediction is above 0.",
                },
                "Push it down",
                f"It would count as an error of {short(-sheet[PREDICT(user, item)], 1)} or so. The model "
                "would learn that people hate whatever they have not seen. Yet those are the very movies "
                "that we want to choose among.",
            )


PREDICTIONS: Topic = Topic(
    "factors",
    "Predicting from factors",
    (RATING, FACTOR, PREDICT),
    _predicting,
    lambda problem, asked: problem.more_givens,
    reads_from=lambda problem: PREDICTIONS,
)
FIT = Topic(
    "fit",
    "Errors of factors",
    (ERROR, MSE, RMSE),
    _measuring,
    _errors_grid,
    lambda problem: [PREDICTIONS],
)
