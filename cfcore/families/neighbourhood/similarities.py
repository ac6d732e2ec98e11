"""The step that compares rows, by whichever measure the method names."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from cfcore.explain import tutor
from cfcore.families.neighbourhood.measures import MEASURES
from cfcore.families.neighbourhood.measures.measure import Measure
from cfcore.families.neighbourhood.problem import Problem, Sheet
from cfcore.families.neighbourhood.residuals import RESIDUALS
from cfcore.families.neighbourhood.values import PAIR_MEAN, steps_to_values
from cfcore.recommender import formulas
from cfcore.recommender.formulas import Number
from cfcore.recommender.method import Method
from cfcore.sheet.cell import Cell, Kind
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Grid, Lesson, Picture
from cfcore.sheet.mistake import Mistake, Rule
from cfcore.sheet.ratings import TWO_OF_A_SORT
from cfcore.sheet.rounding import short

_MOST_PAIRS_TO_PICTURE = 120


def measure_of(method: Method) -> Measure:
    return MEASURES[method.measure]


def sim(sheet: Sheet, a: str, b: str) -> Number:
    method, measure = sheet.method, measure_of(sheet.method)
    similarity = measure.formula(*[sheet[part] for part in measure.parts(method, a, b)])
    if method.shrink:
        return formulas.shrunk(similarity, sheet.number(len(sheet.problem.overlap(a, b))), method.shrink)
    return similarity


def divisors(method: Method, a: str, b: str) -> tuple[Cell, ...]:
    """What a similarity is divided by: a cosine's two norms, say."""
    return measure_of(method).parts(method, a, b)[1:]


def every_similarity(problem: Problem) -> list[Cell]:
    return [SIM(a, b) for a, b in combinations(problem.rows, 2)]


def _is_copied(own: Sheet, right: Sheet, _by_mistakes: bool, a: str, b: str) -> bool:
    """A row that has lost its length has a similarity of 0 by convention."""
    return any(
        own.may_be_zero(own[part]) and not right.may_be_zero(right[part])
        for part in divisors(own.method, a, b)
    )


def _convention(sheet: Sheet, a: str, b: str) -> str | None:
    if not sheet.problem.overlap(a, b):
        return f"{a} and {b} have no rating in common, so their similarity counts as 0."
    return measure_of(sheet.method).convention(sheet, a, b)


def _lesson(problem: Problem) -> Lesson:
    lesson = measure_of(problem.method).lesson(problem)
    if not problem.method.shrink:
        return lesson
    factor = rf" \cdot \frac{{n - 1}}{{n - 1 + {short(problem.method.shrink)}}}"
    return replace(
        lesson,
        text=f"{lesson.text} Then shrink it, where n is the number of ratings in common.",
        formulas=tuple(each + factor if each.startswith(r"\text{sim}") else each for each in lesson.formulas),
    )


def _grids(problem: Problem, _asked: Sequence[Cell]) -> list[Grid]:
    table = Grid.of("Similarities", problem.rows, problem.rows, lambda a, b: problem.pair(SIM, a, b))
    return [replace(table, heat=(-1, 1))]


def _walkthroughs(problem: Problem) -> list[Cell]:
    """Pairs with enough in common to show the method, and with the fewest rows that the student must do."""
    theirs = {name for cell in problem.asked if cell.kind is SIM for name in cell.names}
    return sorted(
        (cell for cell in every_similarity(problem)[:_MOST_PAIRS_TO_PICTURE] if cell not in problem.asked),
        key=lambda cell: (
            len(problem.overlap(*cell.names)) < 2,
            len(theirs.intersection(cell.names)),
            abs(len(problem.overlap(*cell.names)) - 3),
        ),
    )


def _pictures(sheet: Sheet, knows: Callable[[Cell], bool], wanted: str) -> list[Picture]:
    problem = sheet.problem
    measure = measure_of(problem.method)
    open_parts = {cell.names for cell in problem.asked if cell.kind in measure.kinds and not knows(cell)}
    pairs = {
        cell.name: cell.names
        for cell in every_similarity(problem)[:_MOST_PAIRS_TO_PICTURE]
        if knows(cell) and cell.names not in open_parts
    }
    if not pairs:
        return [Picture("One pair", None, "Get a similarity right to see it drawn.")]
    worked = tutor.walkthrough(problem, SIMILARITIES)
    chosen = next(name for name in (wanted, worked.name if worked else "", *pairs) if name in pairs)
    picture = measure.picture(sheet, *pairs[chosen])
    labels = {name: " and ".join(pair) for name, pair in pairs.items()}
    return [replace(picture, choices=labels, chosen=chosen)]


def _next_pair(step: int) -> Rule:
    def rule(sheet: Sheet, a: str, b: str) -> Number:
        peers, at = sheet.problem.peers(b), sheet.problem.position[b] + step
        if at not in range(len(peers)) or peers[at] == a:
            return None
        return sim(sheet, *sheet.problem.pair(SIM, a, peers[at]).names)

    return rule


def _other_axis(sheet: Sheet, a: str, b: str) -> Number:
    problem = sheet.problem
    others = problem.across(a)
    first, second = problem.position[a], problem.position[b]
    return sim(sheet, others[first], others[second]) if second < len(others) else None


def _only_with(measure: Measure, mistake: Mistake) -> Mistake:
    return mistake.or_by(when=lambda method: measure_of(method) is measure and mistake.when(method))


_MISTAKES = (
    *(_only_with(measure, mistake) for measure in MEASURES.values() for mistake in measure.mistakes),
    Mistake(
        "wrong-axis",
        "comparing along the wrong axis",
        "Did you compare two {column}s? This step compares {row}s.",
        "sim",
        _other_axis,
    ),
    wrong_pair := Mistake(
        "wrong-pair",
        "slipping a row",
        "Did you slip a row? That is the similarity of a neighbouring pair.",
        "sim",
        _next_pair(-1),
    ),
    wrong_pair.or_by(_next_pair(+1)),
)

SIM = Kind(
    "sim",
    "similarity",
    {TWO_OF_A_SORT: "similarity of {} and {}".format},
    sim,
    symmetric=True,
    also_called=("cos", "pearson", "correlation", *MEASURES),
    mistakes=_MISTAKES,
    range=lambda problem: measure_of(problem.method).range,
    from_givens=True,
    is_copied=_is_copied,
    hint=lambda problem, a, b: problem.say(measure_of(problem.method).hint, a, b),
    advice=lambda problem, a, b: measure_of(problem.method).advice,
    parts=lambda problem, a, b: measure_of(problem.method).parts(problem.method, a, b),
    convention=_convention,
    opening=lambda page, a, b: measure_of(page.method).show_rows(page, a, b),
)
SIMILARITIES = Topic(
    "similarities",
    "Similarities",
    (PAIR_MEAN, *(kind for measure in MEASURES.values() for kind in measure.kinds), SIM),
    _lesson,
    _grids,
    steps_to_values,
    reads_from=lambda problem: RESIDUALS if problem.method.values == "residual" else None,
    every=every_similarity,
    walkthroughs=_walkthroughs,
    pictures=_pictures,
    pictures_first=True,
)
