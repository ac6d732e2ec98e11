"""Mistakes in putting a prediction together."""

from collections.abc import Callable

from cfcore.labs import rules
from cfcore.labs.cells import neighbours_cell
from cfcore.labs.mistakes.mistake import Mistake, can_oppose, centres
from cfcore.labs.problem import Problem
from cfcore.labs.rules import Rule, Term
from cfcore.labs.sheet import Sheet
from cfcore.recommender import formulas
from cfcore.recommender.formulas import Number
from cfcore.recommender.method import Method


def _over_terms(term_value: Callable[[Sheet, Term, str], Number]) -> Rule:
    """A numerator or denominator, summed from the wrong things."""

    def rule(sheet: Sheet, user: str, item: str) -> Number:
        row, column = sheet.problem.row_and_column(user, item)
        return formulas.total(term_value(sheet, term, column) for term in rules.terms(sheet, row, column))

    return rule


def _weight_of_unrated_too(sheet: Sheet, user: str, item: str) -> Number:
    row, column = sheet.problem.row_and_column(user, item)
    chosen = sheet[neighbours_cell(sheet.method, row, column)]
    return formulas.total(abs(rules.weight(sheet, row, other)) for other in chosen)


def _divides(method: Method) -> bool:
    return method.combine != "sum"


def _divides_by_one_weight(method: Method) -> bool:
    return _divides(method) and method.neighbours == 1


def _offset(method: Method) -> bool:
    return method.combine == "offset"


def _weight_can_be_negative(problem: Problem) -> bool:
    return can_oppose(problem) and problem.method.weights != "equal"


_PREDICT = ("predict",)
_PARTS = ("numerator", "denominator")

MISTAKES = (
    signed := Mistake(
        "signed-denominator",
        "keeping the signs in the denominator",
        "Did you keep the signs in the denominator? It sums |d|, so that weights cannot cancel.",
        "denominator",
        _over_terms(lambda s, term, _: term.weight),
        when=_divides,
        cells=_PREDICT,
        also=_PARTS,
        public=True,
        can_show=_weight_can_be_negative,
    ),
    signed.or_by(settings={"clip": False}, also=()),
    absolute := Mistake(
        "absolute-numerator",
        "dropping the signs in the numerator",
        "Did you drop the signs in the numerator? An opposite {row} must push the other way.",
        "numerator",
        _over_terms(lambda s, term, _: abs(term.weight) * term.value),
        when=lambda m: not _divides_by_one_weight(m),
        cells=_PREDICT,
        also=_PARTS,
        public=True,
        can_show=_weight_can_be_negative,
    ),
    # With one neighbour this gives what a signed denominator does, and no ratings can part the two.
    absolute.or_by(when=_divides_by_one_weight, cells=("numerator",), also=_PREDICT),
    Mistake(
        "divide-by-count",
        "dividing by the number of neighbours",
        "Did you divide by the number of neighbours? Divide by the sum of |d|.",
        "denominator",
        _over_terms(lambda s, term, _: s.number(1)),
        when=_divides,
        cells=_PREDICT,
        also=_PARTS,
        public=True,
        can_show=lambda problem: problem.method.weights != "equal",
    ),
    Mistake(
        "not-divided",
        "stopping at the weighted sum",
        "Did you stop at the weighted sum? Divide it by the sum of |d|.",
        "denominator",
        lambda s, *_: s.number(1),
        when=lambda m: _divides(m) and m.neighbours != 1,
        cells=_PREDICT,
    ),
    Mistake(
        "baseline-not-added",
        "stopping at the neighbours' push",
        "Did you stop at the neighbours' push? Add it to the value that it starts from.",
        "predict",
        lambda s, user, item: s.weighted_mean(user, item),
        when=_offset,
    ),
    raw := Mistake(
        "raw-for-residuals",
        "using the neighbours' raw ratings",
        "Did you use the neighbours' raw ratings? Use how far each lies from its own centre.",
        "numerator",
        _over_terms(lambda s, term, column: term.weight * s.rating(term.neighbour, column)),
        when=_offset,
        cells=_PREDICT,
        also=_PARTS,
    ),
    Mistake(
        raw.id,
        "averaging the neighbours' raw ratings",
        "Did you average the neighbours' raw ratings? Use how far each lies from its own centre.",
        "numerator",
        settings={"combine": "mean"},
        when=_offset,
        cells=_PREDICT,
    ),
    Mistake(
        "centred-for-raw",
        "using the centred ratings",
        "Did you use the centred ratings? This method averages the raw ones.",
        "numerator",
        _over_terms(lambda s, term, column: term.weight * s["value", term.neighbour, column]),
        when=lambda m: m.combine == "mean" and centres(m),
        cells=_PREDICT,
        also=_PARTS,
    ),
    Mistake(
        "unrated-in-denominator",
        "keeping an unrated neighbour in the denominator",
        "Did you keep a neighbour without a rating in the denominator? It drops out of both sums.",
        "denominator",
        _weight_of_unrated_too,
        when=lambda m: _divides(m) and m.pool == "all",
        cells=_PREDICT,
        also=_PARTS,
    ),
    Mistake(
        "not-clipped",
        "not clipping",
        "Did you leave the prediction off the scale? Clip it.",
        "predict",
        settings={"clip": False},
    ),
)
