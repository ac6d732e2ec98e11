"""The catalogue of mistakes. Each is the sheet with one setting or one rule swapped."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from cfcore.grading.band import Band
from cfcore.labs import rules
from cfcore.labs.cells import PROFILE, Cell, neighbours_cell
from cfcore.labs.rules import RULES, Rule
from cfcore.labs.sheet import Sheet
from cfcore.labs.wording import nouns
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import ratio
from cfcore.recommender.formulas import Number
from cfcore.recommender.method import Method

AnySheet = TypeVar("AnySheet", bound=Sheet)

PUBLIC = {
    "overlap-norms",
    "full-norms",
    "centred",
    "not-centred",
    "no-root",
    "norms-added",
    "distance",
    "divide-by-count",
    "signed-neighbours",
    "signed-denominator",
    "absolute-numerator",
}


@dataclass(frozen=True, eq=False)
class Mistake:
    """An id may have several entries, one for each way to make the mistake. Earlier entries are likelier."""

    id: str
    question: str
    """What the student is asked. {row} and {column} become movie and user, or the reverse."""
    changes: str
    """The first kind of cell that goes wrong, and the one whose rule is swapped."""
    rule: Rule | None = None
    """It returns None where the mistake cannot be made."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    when: Callable[[Method], Any] = lambda method: True
    cells: tuple[str, ...] = ()
    """The kinds of cell on which a certified problem tells it apart; by default, the one that it changes."""
    also: tuple[str, ...] = ()
    """Other kinds on which it is looked for."""
    fits: Callable[[Sheet, Cell, tuple[str, ...]], bool] | None = None
    """Recognises a named answer, where many would show the mistake."""

    @property
    def name(self) -> str:
        return self.id.replace("-", " ")

    @cached_property
    def public(self) -> bool:
        return self.id in PUBLIC

    @cached_property
    def _rules(self) -> Mapping[str, Rule]:
        return {**RULES, self.changes: self.rule} if self.rule else RULES

    def made_on(self, sheet: AnySheet) -> AnySheet:
        return sheet.variant(self.changes, _method_under(self, sheet.method), self._rules)

    def asked_for(self, method: Method) -> str:
        row, column = nouns(method)
        return self.question.format(row=row, column=column)


@lru_cache(maxsize=1024)
def _method_under(mistake: Mistake, method: Method) -> Method | None:
    """None where the swap is no change, or no method."""
    try:
        swapped = replace(method, **mistake.settings)
    except ValueError:
        return None
    return None if mistake.settings and swapped == method else swapped


@lru_cache(maxsize=1024)
def mistakes_for(method: Method, kind: str, certified_only: bool = False) -> tuple[Mistake, ...]:
    """The mistakes that can show in this kind of cell, those of the cell itself first."""
    possible = [m for m in CATALOGUE if m.when(method) and _method_under(m, method)]
    own = [m for m in possible if kind in (m.cells or (m.changes,))]
    return tuple(own if certified_only else own + [m for m in possible if kind in m.also])


def _centred(method: Method) -> bool:
    return method.values not in ("raw", "binarised")


def _normalised(method: Method) -> bool:
    return method.combine != "sum"


def _offset(method: Method) -> bool:
    return method.combine == "offset"


def _cosine(formula: Callable[[Number, Number, Number], Number]) -> Rule:
    """A similarity put together wrongly from the right dot product and norms."""
    return lambda sheet, a, b: formula(*(sheet[part] for part in rules.cosine_parts(sheet, a, b)))


def _afterwards(kind: str, change: Callable[[Number], Number]) -> Rule:
    """Something done to the right value."""
    return lambda sheet, *names: change(sheet.parent[kind, *names])


def _angle(half_turn: float) -> Rule:
    def of(cosine: float) -> float:
        return math.acos(max(-1, min(1, cosine))) * half_turn / math.pi

    return _afterwards(
        "sim", lambda d: Band(of(d.value), of(d.high), of(d.low)) if isinstance(d, Band) else of(d)
    )


def _next_pair(step: int) -> Rule:
    def rule(sheet: Sheet, a: str, b: str) -> Number:
        peers, at = sheet.problem.peers(b), sheet.problem.position[b] + step
        if at not in range(len(peers)) or peers[at] == a:
            return None
        return rules.sim(sheet, *sheet.problem.pair("sim", a, peers[at])[1:])

    return rule


def _other_axis(sheet: Sheet, a: str, b: str) -> Number:
    problem = sheet.problem
    others = problem.users if a in problem.items else problem.items
    first, second = problem.position[a], problem.position[b]
    return rules.sim(sheet, others[first], others[second]) if second < len(others) else None


def _mean_with_zeros(sheet: Sheet, *name: str) -> Number:
    problem = sheet.problem
    boxes = len(problem.items) * len(problem.users)
    return ratio(sheet["total", *name], boxes // len(problem.peers(*name)) if name else boxes)


def _mean_with_test(sheet: Sheet, *name: str) -> Number:
    held_out = [pair for pair in sheet.problem.held_out if not name or name[0] in pair]
    return formulas.mean([sheet.rating(*pair) for pair in rules.ratings_of(sheet, *name) + held_out])


def _score_from(pick: Callable[[list[rules.Term]], list[rules.Term]]) -> Rule:
    def rule(sheet: Sheet, item: str) -> Number:
        terms = pick(rules.terms(sheet, item, PROFILE))
        return rules.weighted_sum(terms) if terms else None

    return rule


def _score_over_all(sheet: Sheet, item: str) -> Number:
    return formulas.total(rules.weight(sheet, item, other) for other in sheet.problem.items if other != item)


def _over_terms(term_value: Callable[[Sheet, rules.Term, str], Number]) -> Rule:
    """A prediction's numerator or denominator, summed from the wrong things."""

    def rule(sheet: Sheet, user: str, item: str) -> Number:
        row, column = sheet.problem.row_and_column(user, item)
        return formulas.total(term_value(sheet, term, column) for term in rules.terms(sheet, row, column))

    return rule


def _weight_of_unrated_too(sheet: Sheet, user: str, item: str) -> Number:
    row, column = sheet.problem.row_and_column(user, item)
    chosen = sheet[neighbours_cell(sheet.method, row, column)]
    return formulas.total(abs(rules.weight(sheet, row, other)) for other in chosen)


def _with_itself(sheet: Sheet, row: str, *column: str) -> tuple[str, ...]:
    return (row, *rules.neighbours(sheet, row, *column))[: sheet.method.neighbours]


def _weakest(sheet: Sheet, *names: str) -> tuple[str, ...]:
    return tuple(rules.ranked(rules.strengths(sheet, *names))[::-1][: sheet.method.neighbours])


def _root_mistakes(prefix: str, predictor: str) -> list[Mistake]:
    kind, mse = f"{prefix}rmse", f"{prefix}mse"
    return [
        Mistake("rmse-no-root", "Did you stop before the square root?", kind, lambda s, part: s[mse, part]),
        Mistake(
            "rmse-not-averaged",
            "Did you take the root of the sum? Divide by the number of ratings first.",
            kind,
            lambda s, part: formulas.norm(rules.errors(s, predictor, part)),
        ),
        Mistake(
            "errors-not-squared",
            "Did you average the sizes of the errors? Square them, average, then take the root.",
            kind,
            lambda s, part: formulas.mean([abs(error) for error in rules.errors(s, predictor, part)]),
        ),
    ]


_SIM: dict[str, Any] = {"cells": ("sim",), "also": ("dot", "norm", "score", "predict")}
_PREDICT: dict[str, Any] = {"cells": ("predict",), "also": ("numerator", "denominator")}
_CENTRED = "Did you subtract the means first? This method takes the ratings as they are."
_NOT_CENTRED = "Did you use the raw ratings? This method centres them first."
_OVERLAP_NORMS = (
    "Did you take the norms over the shared ratings only? Here each runs over all of its {row}'s ratings."
)
_FULL_NORMS = "Did you take the norms over all the ratings? Here they run over the shared ratings only."
_ONE_NORM = "Did you divide by one norm only? The denominator is the product of both."
_WRONG_PAIR = "Did you slip a row? That is the similarity of a neighbouring pair."
_WRONG_MEAN = "Did you subtract the wrong means? Check whose mean this step asks for, and over which ratings."
_WRONG_POOL = "Did you choose the neighbours from the wrong {row}s? Check who may stand in this method."
_ANGLE = "Did you give the angle? The similarity is its cosine."
_TERM_LEFT_OUT = "Did you leave out a term? Every movie on the profile adds one."
_ONE_BIAS = "Did you leave out a bias? The baseline adds both the user's and the movie's."

CATALOGUE = (
    # Similarities
    Mistake(
        "overlap-norms",
        _OVERLAP_NORMS,
        "sim",
        settings={"norms": "overlap"},
        cells=("sim",),
        also=("score", "predict"),
    ),
    Mistake(
        "full-norms", _FULL_NORMS, "sim", settings={"norms": "all"}, cells=("sim",), also=("score", "predict")
    ),
    Mistake(
        "centred",
        _CENTRED,
        "value",
        lambda s, row, column: s.rating(row, column) - s["mean", row],
        when=lambda m: not _centred(m),
        **_SIM,
    ),
    Mistake(
        "centred",
        _CENTRED,
        "value",
        lambda s, row, column: s.rating(row, column) - s["mean", row],
        {"norms": "overlap"},
        lambda m: not _centred(m),
        ("sim",),
    ),
    Mistake("not-centred", _NOT_CENTRED, "value", settings={"values": "raw"}, when=_centred, **_SIM),
    Mistake(
        "no-root",
        "Did you leave out the square roots? A norm is the root of the sum of squares.",
        "norm",
        lambda s, *names: formulas.total(x**2 for x in rules.vector(s, *names)),
        cells=("sim", "norm"),
    ),
    Mistake(
        "norms-added",
        "Did you add the two norms? They are multiplied.",
        "sim",
        _cosine(lambda dot, a, b: ratio(dot, a + b)),
    ),
    Mistake(
        "distance",
        "Did you give 1 − cosine? That is the distance, and the similarity is the cosine itself.",
        "sim",
        _afterwards("sim", lambda d: 1 - d),
    ),
    Mistake(
        "not-centred",
        _NOT_CENTRED,
        "value",
        settings={"values": "raw", "norms": "all"},
        when=lambda m: _centred(m) and m.norms == "overlap",
        cells=("sim",),
    ),
    Mistake(
        "not-binarised",
        "Did you use the raw ratings? This method turns each into +1 or −1 first.",
        "value",
        settings={"values": "raw"},
        when=lambda m: m.values == "binarised",
        **_SIM,
    ),
    Mistake(
        "dot-only",
        "Did you stop at the dot product? Divide it by both norms.",
        "sim",
        _cosine(lambda dot, a, b: dot),
    ),
    Mistake("one-norm", _ONE_NORM, "sim", _cosine(lambda dot, a, b: ratio(dot, a))),
    Mistake("one-norm", _ONE_NORM, "sim", _cosine(lambda dot, a, b: ratio(dot, b))),
    Mistake(
        "sign-lost", "Did a minus sign get lost or added on the way?", "sim", _afterwards("sim", lambda d: -d)
    ),
    Mistake(
        "wrong-mean",
        _WRONG_MEAN,
        "value",
        settings={"values": "user-centred"},
        when=lambda m: m.values == "item-centred",
        cells=("sim",),
    ),
    Mistake(
        "wrong-mean",
        _WRONG_MEAN,
        "value",
        settings={"values": "item-centred"},
        when=lambda m: m.values == "user-centred",
        cells=("sim",),
    ),
    Mistake(
        "wrong-mean",
        _WRONG_MEAN,
        "value",
        settings={"values": "pair-centred"},
        when=lambda m: m.values == f"{m.between[:-1]}-centred",
        cells=("sim",),
    ),
    Mistake(
        "wrong-mean",
        _WRONG_MEAN,
        "value",
        lambda s, row, column: s.rating(row, column) - s["mean", row],
        {"values": "raw"},
        lambda m: m.values == "pair-centred",
        ("sim",),
    ),
    Mistake("angle", _ANGLE, "sim", _angle(180)),
    Mistake("angle", _ANGLE, "sim", _angle(math.pi)),
    Mistake("wrong-axis", "Did you compare two {column}s? This step compares {row}s.", "sim", _other_axis),
    Mistake("wrong-pair", _WRONG_PAIR, "sim", _next_pair(-1)),
    Mistake("wrong-pair", _WRONG_PAIR, "sim", _next_pair(+1)),
    Mistake(
        "full-norms",
        _FULL_NORMS,
        "norm",
        lambda s, row, *_: rules.norm(s, row),
        when=lambda m: m.norms == "overlap" and m.values != "pair-centred",
    ),
    # Means, biases and residuals
    Mistake(
        "zeros-in-mean",
        "Did you count the blanks as zeros? Divide by the number of ratings that are there.",
        "mean",
        _mean_with_zeros,
    ),
    Mistake(
        "zeros-in-mean",
        "Did you count the blanks as zeros when you took the means?",
        "mean",
        _mean_with_zeros,
        when=lambda m: m.values in ("item-centred", "user-centred"),
        cells=("sim",),
    ),
    Mistake(
        "test-in-mean",
        "Did you count the held-out ratings? They play no part until the test.",
        "mean",
        _mean_with_test,
    ),
    Mistake(
        "mean-left-out",
        "Did you leave out the mean of all ratings? A bias is measured from it.",
        "bias",
        lambda s, name: rules.bias(s, name) + s["mean",],
    ),
    Mistake(
        "other-biases-left-out",
        "Did you take the plain average minus the mean? Each rating also sheds the other side's bias.",
        "bias",
        settings={"baseline": "averages", "ridge": 0},
    ),
    Mistake("sign-lost", "Did you subtract the wrong way round?", "bias", _afterwards("bias", lambda b: -b)),
    Mistake(
        "mean-left-out",
        "Did you leave out the mean of all ratings? The biases are added to it.",
        "baseline",
        lambda s, user, item: rules.bias_in_use(s, user) + rules.bias_in_use(s, item),
    ),
    Mistake("one-bias", _ONE_BIAS, "baseline", lambda s, user, item: s["mean",] + rules.bias_in_use(s, user)),
    Mistake("one-bias", _ONE_BIAS, "baseline", lambda s, user, item: s["mean",] + rules.bias_in_use(s, item)),
    Mistake(
        "not-clipped",
        "Did you leave the baseline off the scale? Clip it first.",
        "baseline",
        settings={"clip": False},
        cells=("baseline", "residual"),
    ),
    Mistake(
        "residual-backwards",
        "Did you subtract the wrong way round? It is the rating minus the baseline.",
        "residual",
        _afterwards("residual", lambda r: -r),
        also=("predict",),
    ),
    # Neighbours
    Mistake(
        "signed-neighbours",
        "Did you rank by d with its sign? An opposite {row} counts too: rank by |d|.",
        "neighbours",
        settings={"rank": "signed"},
        when=lambda m: m.rank == "absolute",
        cells=("neighbours", "predict"),
    ),
    Mistake(
        "absolute-neighbours",
        "Did you rank by |d|? This method wants the most similar, so keep the signs.",
        "neighbours",
        settings={"rank": "absolute"},
        also=("predict",),
    ),
    Mistake(
        "own-neighbour",
        "Did you count the {row} itself? Nothing is its own neighbour.",
        "neighbours",
        _with_itself,
        fits=lambda s, cell, names: cell[1] in names,
    ),
    Mistake(
        "wrong-pool",
        "Did you choose a {row} that lacks the rating needed? Only those that have it may stand.",
        "neighbours",
        lambda s, row, *_: rules.neighbours(s, row),
        when=lambda m: m.pool == "rated",
        fits=lambda s, cell, names: not set(names) <= {cell[1], *rules.strengths(s, *cell[1:])},
    ),
    Mistake(
        "lowest-chosen",
        "Did you choose the weakest? Neighbours come from the top of the ranking.",
        "neighbours",
        _weakest,
    ),
    # Scores
    Mistake(
        "divide-by-count",
        "Did you divide by the number of movies? A score is a plain sum.",
        "score",
        lambda s, item: ratio(rules.score(s, item), len(rules.terms(s, item, PROFILE))),
    ),
    Mistake(
        "all-movies",
        "Did you sum over all the movies? Only those on the profile count.",
        "score",
        _score_over_all,
    ),
    Mistake("term-left-out", _TERM_LEFT_OUT, "score", _score_from(lambda terms: terms[1:])),
    Mistake("term-left-out", _TERM_LEFT_OUT, "score", _score_from(lambda terms: terms[:-1])),
    Mistake(
        "dislike-added",
        "Did you add a disliked movie? Its similarity counts against the score.",
        "score",
        _score_from(lambda terms: [term._replace(value=abs(term.value)) for term in terms]),
    ),
    Mistake(
        "liked-recommended",
        "Did you pick a movie from the profile? Recommend one that is new to this user.",
        "recommend",
        lambda s: next(iter(s.problem.profile)),
        fits=lambda s, cell, names: names[0] in s.problem.profile,
    ),
    Mistake(
        "lowest-chosen",
        "Did you pick the lowest score? Higher means closer to what the user likes.",
        "recommend",
        lambda s: rules.ranked(rules.scores(s))[-1],
    ),
    # Predictions
    Mistake(
        "signed-denominator",
        "Did you keep the signs in the denominator? It sums |d|, so that weights cannot cancel.",
        "denominator",
        _over_terms(lambda s, term, _: term.weight),
        when=_normalised,
        **_PREDICT,
    ),
    Mistake(
        "absolute-numerator",
        "Did you drop the signs in the numerator? An opposite {row} must push the other way.",
        "numerator",
        _over_terms(lambda s, term, _: abs(term.weight) * term.value),
        **_PREDICT,
    ),
    Mistake(
        "divide-by-count",
        "Did you divide by the number of neighbours? Divide by the sum of |d|.",
        "denominator",
        _over_terms(lambda s, term, _: s.number(1)),
        when=_normalised,
        **_PREDICT,
    ),
    Mistake(
        "not-divided",
        "Did you stop at the weighted sum? Divide it by the sum of |d|.",
        "denominator",
        lambda s, *_: s.number(1),
        when=_normalised,
        cells=("predict",),
    ),
    Mistake(
        "baseline-not-added",
        "Did you stop at the neighbours' push? Add it to the value that it starts from.",
        "predict",
        lambda s, user, item: s.weighted_mean(user, item),
        when=_offset,
    ),
    Mistake(
        "raw-for-residuals",
        "Did you use the neighbours' raw ratings? Use how far each lies from its own centre.",
        "numerator",
        _over_terms(lambda s, term, column: term.weight * s.rating(term.neighbour, column)),
        when=_offset,
        **_PREDICT,
    ),
    Mistake(
        "raw-for-residuals",
        "Did you average the neighbours' raw ratings? Use how far each lies from its own centre.",
        "numerator",
        settings={"combine": "mean"},
        when=_offset,
        cells=("predict",),
    ),
    Mistake(
        "centred-for-raw",
        "Did you use the centred ratings? This method averages the raw ones.",
        "numerator",
        _over_terms(lambda s, term, column: term.weight * s["value", term.neighbour, column]),
        when=lambda m: m.combine == "mean" and _centred(m),
        **_PREDICT,
    ),
    Mistake(
        "unrated-in-denominator",
        "Did you keep a neighbour without a rating in the denominator? It drops out of both sums.",
        "denominator",
        _weight_of_unrated_too,
        when=lambda m: _normalised(m) and m.pool == "all",
        **_PREDICT,
    ),
    Mistake(
        "not-clipped",
        "Did you leave the prediction off the scale? Clip it.",
        "predict",
        settings={"clip": False},
    ),
    Mistake("wrong-pool", _WRONG_POOL, "neighbours", settings={"pool": "rated"}, cells=("predict",)),
    Mistake("wrong-pool", _WRONG_POOL, "neighbours", settings={"pool": "all"}, cells=("predict",)),
    *_root_mistakes("baseline_", "baseline"),
    *_root_mistakes("", "predict"),
)
