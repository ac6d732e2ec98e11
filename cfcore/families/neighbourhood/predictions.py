"""The step that predicts a rating from the neighbours (Chiang, step 5)."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from cfcore.explain import charts
from cfcore.explain.worked import Page
from cfcore.families.neighbourhood.biases import BIAS
from cfcore.families.neighbourhood.conventions import chooses_neighbours, is_lecture
from cfcore.families.neighbourhood.means import MEAN
from cfcore.families.neighbourhood.neighbours import neighbourhood, steps_to_neighbours
from cfcore.families.neighbourhood.prediction_mistakes import MISTAKES
from cfcore.families.neighbourhood.problem import Problem, Sheet
from cfcore.families.neighbourhood.residuals import (
    BASELINE,
    RESIDUAL,
    clip_sentence,
    clipped,
    guess_range,
    residual_in_use,
)
from cfcore.families.neighbourhood.similarities import SIMILARITIES
from cfcore.families.neighbourhood.terms import Term, knows_neighbours, over_neighbours, terms, weighted_sum
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.formulas import Number
from cfcore.recommender.method import Method
from cfcore.recommender.trace import Part, Trace
from cfcore.sheet.band import Band, narrowed_mean
from cfcore.sheet.cell import Cell, Kind, Range
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Entry, Grid, Lesson, Picture
from cfcore.sheet.mistake import Mistake, Rule
from cfcore.sheet.ratings import RATING, USER_AND_ITEM
from cfcore.sheet.rounding import short
from cfcore.sheet.words import listed


def prediction_terms(sheet: Sheet, user: str, item: str) -> list[Term]:
    return terms(sheet, *sheet.problem.row_and_column(user, item))


def numerator(sheet: Sheet, user: str, item: str) -> Number:
    return weighted_sum(prediction_terms(sheet, user, item))


def denominator(sheet: Sheet, user: str, item: str) -> Number:
    return formulas.total(abs(term.weight) for term in prediction_terms(sheet, user, item))


def centre(sheet: Sheet, user: str, item: str) -> Number:
    """What the neighbours push away from, and what stands if there are none."""
    if sheet.method.values == "residual":
        return sheet[BASELINE(user, item)]
    return sheet[MEAN(sheet.problem.row_and_column(user, item)[0])]


def average(sheet: Sheet, user: str, item: str) -> Number:
    """Σ d·r / Σ|d|."""
    parts, damping = (NUMERATOR(user, item), DENOMINATOR(user, item)), sheet.method.damping
    mean = formulas.weighted_mean(sheet[parts[0]], sheet[parts[1]], damping)
    if isinstance(mean, Band) and not any(part in sheet.pins or part.kind in sheet.swapped for part in parts):
        return narrowed_mean(
            mean, [(t.weight, t.value) for t in prediction_terms(sheet, user, item)], damping
        )
    return mean


def predict(sheet: Sheet, user: str, item: str) -> Number:
    combine = sheet.method.combine
    if combine == "sum":
        return sheet[NUMERATOR(user, item)]
    total_weight, mean = sheet[DENOMINATOR(user, item)], average(sheet, user, item)
    # A centre that is not needed is not looked up, so that a slip in it is not blamed here.
    start = centre(sheet, user, item) if combine == "offset" or sheet.may_be_zero(total_weight) else mean
    return clipped(sheet, formulas.prediction(start, mean, total_weight, combine))


def trace(sheet: Sheet, user: str, item: str) -> Trace:
    """The amounts that add up to a prediction."""
    method = sheet.method
    row, _ = sheet.problem.row_and_column(user, item)
    start: list[Part] = [(f"Mean of {row}", sheet[MEAN(row)])]
    if method.values == "residual":
        start = [("Mean", sheet[MEAN()]), *((f"Bias of {name}", sheet[BIAS(name)]) for name in (user, item))]
    pushes = [(f"Neighbour {name}", d, value) for name, d, value in prediction_terms(sheet, user, item)]
    return Trace.of(method, start, pushes, sheet[PREDICT(user, item)])


def _range(problem: Problem) -> Range:
    if problem.method.combine == "sum":
        return Range()
    low, high, _ = guess_range(problem)
    if problem.method.combine == "mean":  # a lone opposite turns a 5 into −5
        return Range(min(low, -problem.scale[1]), max(high, -problem.scale[0]))
    return Range(low, high)


def _hint(problem: Problem, user: str, item: str) -> str:
    row, column = problem.row_and_column(user, item)
    value = "residual" if is_lecture(problem.method) else "rating"
    own = f"{user}'s {value} for that movie" if column == user else f"their {value} for {item}"
    return f"For each neighbour of {row}, note the similarity to {row}, and {own}."


def off_the_scale(problem: Problem, predictions: Iterable[float]) -> str:
    """Why a prediction is no rating that anyone could give. Empty if all lie on the scale."""
    low, high = problem.scale
    if all(low - EPSILON <= prediction <= high + EPSILON for prediction in predictions):
        return ""
    cause = {
        "sum": "it is a sum over the neighbours, and not their average",
        "mean": "a neighbour with a negative similarity has its rating subtracted",
        "offset": "the neighbours' push is added to a guess that may already be high or low",
    }[problem.method.combine]
    if problem.method.combine == "mean" and problem.method.damping:
        cause += ", and damping pulls the result towards 0"
    return (
        f"A prediction can leave the scale of {short(low)} to {short(high)}, because {cause}. "
        "A real system would clip it to the scale."
    )


def _convention(sheet: Sheet, user: str, item: str) -> str | None:
    if sheet[DENOMINATOR(user, item)] > EPSILON:
        return None
    if sheet.method.combine == "sum":
        return "No neighbour has both a rating and some weight, so the sum is 0."
    row, _ = sheet.problem.row_and_column(user, item)
    stands = "the baseline" if sheet.method.values == "residual" else f"{row}'s mean"
    return f"No neighbour has both a rating and some weight, so the prediction is {stands}."


def _show_neighbours(page: Page, user: str, item: str) -> None:
    row, column = page.problem.row_and_column(user, item)
    chosen = page[neighbourhood(page.method, row, column)]
    unrated = [other for other in chosen if other not in page.problem.rated[column]]
    if chosen:
        page.say(f"{row}'s neighbourhood is {listed(chosen)}.")
    if unrated:
        users, items = ([column], unrated) if page.method.between == "items" else (unrated, [column])
        has, drops = "have" if users[1:] else "has", "drop" if unrated[1:] else "drops"
        page.say(
            f"{listed(users)} {has} no rating to use for {listed(items)}, so {listed(unrated)} {drops} out."
        )


def _opening(page: Page, user: str, item: str) -> None:
    _show_neighbours(page, user, item)
    if page.method.combine == "sum":  # the prediction is this sum, so the terms are written in its place
        page[NUMERATOR(user, item)] = page.formula(NUMERATOR(user, item))


def _summed(name: str, words: str, rule: Rule, **facts: Any) -> Kind:
    forms = {USER_AND_ITEM: f"{words} for {{}} and {{}}".format}
    return Kind(name, words, forms, rule, **over_neighbours(Problem.row_and_column), **facts)


def _lesson(problem: Problem) -> Lesson:
    method = problem.method
    row = problem.nouns["row"]
    centre = "the baseline" if method.values == "residual" else f"the {row}'s own mean"
    count = "their number" if method.weights == "equal" else "the sum of |d|"
    count += f" plus {short(method.damping)}" if method.damping else ""
    take = "Take each neighbour's residual." if is_lecture(method) else "Take each neighbour's rating."
    if method.combine == "offset" and not is_lecture(method):
        take = "Take each neighbour's rating, and subtract that neighbour's mean."
    add = "Multiply it by the neighbour's similarity d, and add up."
    if method.weights == "equal":
        add = "Add them up."
    finish = {
        "sum": "Do not divide.",
        "mean": f"Divide by {count}.",
        "offset": f"Divide by {count}, and add the result to {centre}.",
    }[method.combine]
    text = f"{take} {add} {finish}"
    if method.combine == "mean" and method.damping:
        text += f" If no neighbour has any weight, predict {centre}."
    if not chooses_neighbours(method):
        which = " with the rating needed" if method.pool == "rated" else ""
        text = f"Every other {row}{which} is a neighbour. {text}"
    if method.combine != "sum":
        text += clip_sentence(problem)
    if method.pool == "all":
        text += (
            f" A neighbour without the rating drops out{'' if method.combine == 'sum' else ' of both sums'}."
        )
    return Lesson(
        "The prediction",
        text,
        (_formula(method),),
        "The numerator keeps its signs, so an opposite neighbour pushes the other way. "
        "The denominator drops them, so weights cannot cancel."
        if is_lecture(method) and method.weights != "equal"
        else "Chiang's Networked Life weights the neighbours' residuals by d, and adds their average to a "
        "baseline.",
        f"Start from {centre}, which is our guess with no advice at all. Each neighbour then says “higher "
        f"than usual” or “lower than usual”, and we move the guess by their average."
        if method.combine == "offset"
        else "Now we fill the gap. Each neighbour offers its own rating as a guess, and we combine the "
        "guesses.",
    )


def _formula(method: Method) -> str:
    own, other, at = ("i", "j", "uj") if method.between == "items" else ("u", "v", "vi")
    over, d = rf"\sum_{{{other} \in L_{own}}}", f"d_{{{own}{other}}}"
    centre, value = "", f"r_{{{at}}}"
    if is_lecture(method):
        centre, value = r"\hat{r}_{ui} + ", rf"\tilde{{r}}_{{{at}}}"
    elif method.combine == "offset":
        centre, value = rf"\bar{{r}}_{own} + ", rf"({value} - \bar{{r}}_{other})"
    top, bottom = (
        (f"{over} {value}", f"{over} 1")
        if method.weights == "equal"
        else (f"{over} {d} {value}", rf"{over} \text{{|}}{d}\text{{|}}")
    )
    bottom += f" + {short(method.damping)}" if method.damping else ""
    return r"\hat{r}^N_{ui} = " + (top if method.combine == "sum" else rf"{centre}\frac{{{top}}}{{{bottom}}}")


def _grids(problem: Problem, asked: Sequence[Cell]) -> list[Grid]:
    """What the neighbours bring and what they are added to, so that nobody need scroll back for it."""
    if not asked:
        return []
    method = problem.method
    columns = list(dict.fromkeys(problem.row_and_column(*cell.names)[1] for cell in asked))
    from_baseline = is_lecture(method)

    def brought(column: str, row: str) -> Entry:
        if row not in problem.rated[column]:
            return None
        pair = problem.user_and_item(row, column)
        return residual_in_use(problem, *pair) if from_baseline else RATING(*pair)

    grids = [Grid.of("Residuals" if from_baseline else "Ratings", columns, problem.rows, brought)]
    if from_baseline:
        baselines = {", ".join(cell.names): BASELINE(*cell.names) for cell in asked}
        grids.append(Grid.of("Baseline", [""], list(baselines), lambda _, label: baselines[label]))
    elif method.combine == "offset":
        grids.append(Grid.strip("Means", MEAN, problem.rows))
    return grids


def _pictures(sheet: Sheet, knows: Callable[[Cell], bool], wanted: str) -> list[Picture]:
    title, problem = "How the prediction is built", sheet.problem
    groundwork = all(knows(cell) for cell in problem.asked if cell.kind in (MEAN, BIAS, BASELINE, RESIDUAL))
    ready = {
        cell.name: cell.names
        for cell in problem.asked
        if cell.kind is PREDICT
        and groundwork
        and knows(cell)
        and knows_neighbours(sheet, knows, *problem.row_and_column(*cell.names))
    }
    if not ready:
        return [Picture(title, None, "Get a prediction and the steps before it right to see it built up.")]
    chosen = wanted if wanted in ready else next(iter(ready))
    traced = trace(sheet, *ready[chosen])
    labels = {name: " and ".join(pair) for name, pair in ready.items()}
    words = f"{charts.trace_in_words(traced)} {off_the_scale(problem, [sheet[PREDICT(*ready[chosen])]])}"
    return [Picture(title, charts.waterfall(traced), words.strip(), labels, chosen)]


_PUSH_ALONE = Mistake(
    "baseline-not-added",
    "stopping at the neighbours' push",
    "Did you stop at the neighbours' push? Add it to the value that it starts from.",
    "predict",
    average,
    when=lambda method: method.combine == "offset",
)

NUMERATOR = _summed("numerator", "weighted sum", numerator, opening=_show_neighbours, symbol="weighted sum")
DENOMINATOR = _summed(
    "denominator",
    "total weight",
    denominator,
    range=lambda problem: Range(0),
    opening=_show_neighbours,
    symbol="total weight",
)
PREDICT = _summed(
    "predict",
    "prediction",
    predict,
    answer="stars",
    also_called=("rating",),
    mistakes=(*MISTAKES, _PUSH_ALONE),
    range=_range,
    hint=_hint,
    advice="Check the neighbours, then each one's weight and value, with their signs.",
    parts=lambda problem, *pair: (
        () if problem.method.combine == "sum" else (NUMERATOR(*pair), DENOMINATOR(*pair))
    ),
    convention=_convention,
    opening=_opening,
)
PREDICTIONS = Topic(
    "predictions",
    "Predictions",
    (NUMERATOR, DENOMINATOR, PREDICT),
    _lesson,
    _grids,
    steps_to_neighbours,
    reads_from=lambda problem: SIMILARITIES,
    pictures=_pictures,
)
