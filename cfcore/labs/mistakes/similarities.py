"""Mistakes in dot products, norms and cosines."""

import math
from collections.abc import Callable

import numpy as np

from cfcore.grading.band import Band
from cfcore.labs import rules
from cfcore.labs.mistakes.mistake import Mistake, afterwards, centres
from cfcore.labs.rules import Rule
from cfcore.labs.sheet import Sheet
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import clip, ratio
from cfcore.recommender.formulas import Number


def _cosine(formula: Callable[[Number, Number, Number], Number]) -> Rule:
    """A similarity put together wrongly from the right dot product and norms."""
    return lambda sheet, a, b: formula(*[sheet[part] for part in rules.cosine_parts(sheet, a, b)])


def _less_own_mean(sheet: Sheet, row: str, column: str) -> Number:
    return sheet.rating(row, column) - sheet["mean", row]


def _angle(half_turn: float) -> Rule:
    def of(cosine: Number) -> Number:
        if isinstance(cosine, Band):
            return Band(of(cosine.value), of(cosine.high), of(cosine.low))
        arccos = np.arccos if isinstance(cosine, np.ndarray) else math.acos
        return arccos(clip(cosine, -1, 1)) * half_turn / math.pi

    return afterwards("sim", of)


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


_DOWNSTREAM = ("score", "predict")
_AROUND = ("dot", "norm", *_DOWNSTREAM)

MISTAKES = (
    Mistake(
        "overlap-norms",
        "taking norms over the shared ratings",
        "Did you take the norms over the shared ratings only? "
        "Here each runs over all of its {row}'s ratings.",
        "sim",
        settings={"norms": "overlap"},
        also=_DOWNSTREAM,
        public=True,
    ),
    full_norms := Mistake(
        "full-norms",
        "taking norms over all the ratings",
        "Did you take the norms over all the ratings? Here they run over the shared ratings only.",
        "sim",
        settings={"norms": "all"},
        also=_DOWNSTREAM,
        public=True,
    ),
    full_norms.or_by(
        lambda s, row, *_: rules.norm(s, row),
        changes="norm",
        settings={},
        when=lambda m: m.norms == "overlap" and m.values != "pair-centred",
        also=(),
    ),
    centred := Mistake(
        "centred",
        "mean-centring",
        "Did you subtract the means first? This method takes the ratings as they are.",
        "value",
        _less_own_mean,
        when=lambda m: not centres(m),
        cells=("sim",),
        also=_AROUND,
        public=True,
    ),
    centred.or_by(
        name="mean-centring with norms over the shared ratings", settings={"norms": "overlap"}, also=()
    ),
    not_centred := Mistake(
        "not-centred",
        "using the raw ratings",
        "Did you use the raw ratings? This method centres them first.",
        "value",
        settings={"values": "raw"},
        when=centres,
        cells=("sim",),
        also=_AROUND,
        public=True,
    ),
    Mistake(
        "no-root",
        "leaving out the square roots",
        "Did you leave out the square roots? A norm is the root of the sum of squares.",
        "norm",
        lambda s, *names: formulas.total([x**2 for x in rules.vector(s, *names)]),
        cells=("sim", "norm"),
        public=True,
    ),
    Mistake(
        "norms-added",
        "adding the norms",
        "Did you add the two norms? They are multiplied.",
        "sim",
        _cosine(lambda dot, a, b: ratio(dot, a + b)),
        public=True,
    ),
    Mistake(
        "distance",
        "giving 1 − cosine",
        "Did you give 1 − cosine? That is the distance, and the similarity is the cosine itself.",
        "sim",
        afterwards("sim", lambda d: 1 - d),
        public=True,
    ),
    not_centred.or_by(
        name="using the raw ratings with norms over all of them",
        settings={"values": "raw", "norms": "all"},
        when=lambda m: centres(m) and m.norms == "overlap",
        also=(),
    ),
    Mistake(
        "not-binarised",
        "not binarising",
        "Did you use the raw ratings? This method turns each into +1 or −1 first.",
        "value",
        settings={"values": "raw"},
        when=lambda m: m.values == "binarised",
        cells=("sim",),
        also=_AROUND,
    ),
    Mistake(
        "dot-only",
        "stopping at the dot product",
        "Did you stop at the dot product? Divide it by both norms.",
        "sim",
        _cosine(lambda dot, a, b: dot),
    ),
    one_norm := Mistake(
        "one-norm",
        "dividing by one norm",
        "Did you divide by one norm only? The denominator is the product of both.",
        "sim",
        _cosine(lambda dot, a, b: ratio(dot, a)),
    ),
    one_norm.or_by(_cosine(lambda dot, a, b: ratio(dot, b))),
    Mistake(
        "sign-lost",
        "flipping the sign",
        "Did a minus sign get lost or added on the way?",
        "sim",
        afterwards("sim", lambda d: -d),
    ),
    wrong_mean := Mistake(
        "wrong-mean",
        "subtracting the wrong means",
        "Did you subtract the wrong means? Check whose mean this step asks for, and over which ratings.",
        "value",
        settings={"values": "user-centred"},
        when=lambda m: m.values == "item-centred",
        cells=("sim",),
    ),
    wrong_mean.or_by(settings={"values": "item-centred"}, when=lambda m: m.values == "user-centred"),
    wrong_mean.or_by(
        settings={"values": "pair-centred"}, when=lambda m: m.values == f"{m.between[:-1]}-centred"
    ),
    wrong_mean.or_by(_less_own_mean, settings={"values": "raw"}, when=lambda m: m.values == "pair-centred"),
    angle := Mistake(
        "angle",
        "giving the angle",
        "Did you give the angle? The similarity is its cosine.",
        "sim",
        _angle(180),
    ),
    angle.or_by(_angle(math.pi)),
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
