"""The step that improves the factors, one update after another."""

from collections.abc import Callable, Iterator

from cfcore.explain.worked import Equation, Page, vector
from cfcore.families.latent_factors.predictions import ERROR, PREDICTIONS
from cfcore.families.latent_factors.problem import ENTRY, FACTOR, Problem, Sheet
from cfcore.families.latent_factors.turns import Update, error_at, vector_before
from cfcore.families.latent_factors.update_mistakes import MISTAKES
from cfcore.recommender import factors
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import Cell, Form, Kind, Range
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Lesson, Why
from cfcore.sheet.ratings import RATING
from cfcore.sheet.rounding import short
from cfcore.sheet.words import listed


def _step_error(sheet: Sheet, turn: str) -> Number:
    pair = sheet.problem.updates[int(turn) - 1]
    guess = factors.prediction(*(vector_before(sheet, name, int(turn)) for name in pair))
    return factors.error(sheet[RATING(*pair)], guess)


def _updated(sheet: Sheet, name: str, k: str) -> Number:
    update = Update(sheet, name, k)
    if not update.turn:
        return sheet[FACTOR(name, k)]
    if sheet.method.by_gradient:
        return update.result
    return factors.best_value(sheet[PULL(name, k)], sheet[WEIGHT(name, k)], update.own)


def _parts(problem: Problem, name: str, k: str) -> tuple[Cell, ...]:
    if not (turn := problem.last_turn(name, k)):
        return ()
    return (error_at(problem, turn),) if problem.method.by_gradient else (PULL(name, k), WEIGHT(name, k))


def _working(page: Page, name: str, k: str) -> None:
    update = Update(page, name, k)
    for turn in page.problem.turns.get((name, k), [])[:-1]:
        page.equation(INTERIM(name, k, str(turn)), scratch=True)
    if update.turn and update.others and not page.method.by_gradient:
        page.say(
            f"{name} {'rated' if name in page.problem.users else 'was rated by'} {listed(update.others)}."
        )
        page.say(Equation(f"their factor {k}", vector(update.partners)))
        leftovers = [page.number(round(each.value, 4)) for each in update.leftovers]
        page.say(Equation("leftovers", vector(update.leftovers), vector(leftovers)))
        page.equation(PULL(name, k), factors.pull(update.partners, leftovers), scratch=True)
        page.equation(WEIGHT(name, k), scratch=True)
        page.equation(UPDATED(name, k))
    else:
        page.conclude(UPDATED(name, k))


def _hint(problem: Problem, name: str, k: str) -> str:
    if not (turn := problem.last_turn(name, k)):
        return "Does any update touch this entry?"
    newest = " Where an earlier update has changed a factor, use its new value." if turn > 1 else ""
    if problem.method.by_gradient:
        user, item = problem.updates[turn - 1]
        return (
            f"Multiply the error on {user}'s rating of {item} by factor {k} of "
            f"{item if name == user else user}, as it stood before this step.{newest}"
        )
    return (
        f"Go through {name}'s ratings, skipping the blanks. From each, take away what the other factors "
        f"already predict. Factor {k} has to explain what is left.{newest}"
    )


def _convention(sheet: Sheet, name: str, k: str) -> str | None:
    if not sheet.problem.last_turn(name, k):
        return "No update touches this entry, so it keeps its value."
    if not sheet.method.by_gradient and sheet.may_be_zero(sheet[WEIGHT(name, k)]):
        return "No rating depends on this entry, so it keeps its value."
    return None


def _is_no_best_value(problem: Problem, name: str, k: str) -> str | None:
    is_solved_for = problem.last_turn(name, k) and not problem.method.by_gradient
    return None if is_solved_for else "no update takes the best value of that entry"


def _turn(is_result: bool) -> Callable[..., int]:
    """An update's parts come before its result, and both after the update before."""
    return lambda problem, name, k: 2 * problem.last_turn(name, k) + int(is_result)


_STEP = Form(
    1,
    "the number of one of its gradient steps, from 1",
    lambda problem, turn: (
        problem.method.by_gradient and turn in [str(at + 1) for at in range(len(problem.updates))]
    ),
)

STEP_ERROR = Kind(
    "step_error",
    "error",
    {_STEP: "error at step {}".format},
    _step_error,
    turn=lambda problem, turn: 2 * int(turn),
    hint="Predict this step's rating again, from the factors as the earlier steps left them.",
    symbol="error at step {0}",
)
PULL = Kind(
    "numerator",
    "numerator",
    {ENTRY: "numerator for factor {1} of {0}".format},
    lambda sheet, name, k: Update(sheet, name, k).pull,
    turn=_turn(is_result=False),
    undefined=_is_no_best_value,
    hint="For each of {0}'s ratings, multiply its leftover by the other side's factor {1}.",
    symbol="numerator",
)
WEIGHT = Kind(
    "denominator",
    "denominator",
    {ENTRY: "denominator for factor {1} of {0}".format},
    lambda sheet, name, k: Update(sheet, name, k).weight,
    turn=_turn(is_result=False),
    undefined=_is_no_best_value,
    range=lambda problem: Range(0),
    hint="For each of {0}'s ratings, square the other side's factor {1}.",
    symbol="denominator",
)
INTERIM = Kind(
    "interim",
    "factor",
    {},
    lambda sheet, name, k, turn: Update(sheet, name, k, int(turn)).result,
    turn=lambda problem, name, k, turn: 2 * int(turn) + 1,
    symbol="factor {1} of {0} after update {2}",
)
"""An entry that a later update changes again."""
UPDATED = Kind(
    "updated",
    "updated factor",
    {ENTRY: "new value of factor {1} of {0}".format},
    _updated,
    turn=_turn(is_result=True),
    mistakes=MISTAKES,
    hint=_hint,
    advice="Check whose factor each number is, and whether an earlier update has changed it.",
    parts=_parts,
    convention=_convention,
    working=_working,
)


def _lesson(problem: Problem) -> Lesson:
    method = problem.method
    ridge = f" The ridge λ is {short(method.ridge)}." if method.ridge else ""
    if method.by_gradient:
        user, item = (
            (rf"(e_{{ui}} \, {other} - \lambda \, {own})" if method.ridge else rf"e_{{ui}} \, {other}")
            for own, other in (("p_{uk}", "q_{ik}"), ("q_{ik}", "p_{uk}"))
        )
        return Lesson(
            "Take a step downhill",
            f"{problem.situation} A step finds that rating's error, and moves every factor of its user and "
            "its movie. Use only the values from before that step. The rate η is "
            f"{short(method.rate)}.{ridge}".strip(),
            (
                rf"p_{{uk}} \leftarrow p_{{uk}} + \eta \, {user}",
                rf"q_{{ik}} \leftarrow q_{{ik}} + \eta \, {item}",
            ),
            "Some books write 2η, from the slope of the square. Here the 2 is part of the rate.",
            "Look at one rating. If the prediction is too low, nudge the user's factors towards the "
            "movie's, and the movie's towards the user's. The larger the error, the larger the nudge.",
        )
    below = r"\sum_i q_{ik}^2" + (r" + \lambda" if method.ridge else "")
    return Lesson(
        "Improve one number",
        f"{problem.situation} Each update changes one number, and uses the newest values of all the "
        "others. A rating's leftover is the rating minus what the other factors predict. The sums skip the "
        f"blanks. For a movie's factor, exchange p and q, and sum over its users.{ridge}".strip(),
        (
            r"\text{leftover}_i = r_{ui} - \sum_{j \ne k} p_{uj} \, q_{ij}",
            rf"p_{{uk}} \leftarrow \frac{{\sum_i q_{{ik}} \, \text{{leftover}}_i}}{{{below}}}",
        ),
        idea="Finding all the best factors at once is hard, but finding one is easy. Call it x and freeze "
        "the rest: the squared error is then a parabola in x, and the formula below is its lowest point. "
        "Say that a user has two ratings, with leftovers of 2 and 3, and that x is multiplied by 1 in the "
        "first and by 2 in the second. The best x is (1 × 2 + 2 × 3) / (1² + 2²) = 1.6.",
    )


def why(sheet: Sheet) -> Iterator[Why]:
    """The errors' sign says which way a factor moves. The entries asked about are not updated here."""
    problem = sheet.problem
    for user, item in problem.pairs("train"):
        error, partner = sheet[ERROR(user, item)], problem.factors[item][0]
        if (
            abs(error) < 0.1
            or not partner
            or problem.is_changed(user)
            or (user, item) in {cell.names for cell in problem.asked}
        ):
            continue
        way, high = "Up" if error * partner > 0 else "Down", "low" if error > 0 else "high"
        yield Why(
            f"{user} gave {item} a {short(problem.rated[user][item])}, and factor 1 of {item} is "
            f"{short(partner)}. To fit this one rating better, which way should factor 1 of {user} move?",
            {
                "Up": f"That would {'raise' if partner > 0 else 'lower'} the prediction, which is too "
                f"{high}.",
                "Down": f"That would {'lower' if partner > 0 else 'raise'} the prediction, which is too "
                f"{high}.",
                "Either way, if the move is small": "One way shrinks the error and the other grows it, "
                "however small the move.",
            },
            way,
            f"The prediction is too {high}, and raising {user}'s factor by 1 adds {short(partner)} to it. "
            "So multiply the error by the movie's factor: the sign of that product says which way to go.",
        )


UPDATES = Topic(
    "updates",
    "Updating factors",
    (STEP_ERROR, PULL, WEIGHT, INTERIM, UPDATED),
    _lesson,
    builds_on=lambda problem: [PREDICTIONS],
)
