"""From random ratings to the few matrices that are worth examining alone."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from cfcore.families.neighbourhood.conventions import centres, is_lecture
from cfcore.families.neighbourhood.generating.blocks import Block, BlockExaminer
from cfcore.families.neighbourhood.generating.conditions import can_mix_signs
from cfcore.families.neighbourhood.generating.drawing import stock_for
from cfcore.families.neighbourhood.generating.evolution import Generation, evolve
from cfcore.families.neighbourhood.generating.planning import Plan
from cfcore.families.neighbourhood.generating.width_estimate import likely_widths
from cfcore.families.neighbourhood.neighbours import NEIGHBOURS, contest
from cfcore.families.neighbourhood.predictions import DENOMINATOR, PREDICT, prediction_terms
from cfcore.families.neighbourhood.problem import Problem
from cfcore.families.neighbourhood.residuals import BASELINE
from cfcore.families.neighbourhood.similarities import SIM
from cfcore.labs.certificate import Check
from cfcore.recommender.method import Method
from cfcore.sheet.contest import Contest

GENERATIONS = 7
"""A pattern of blanks that has led nowhere by then is better dropped for another."""
PATIENT_GENERATIONS = 2
"""For this long, the check of every mistake waits until enough matrices have passed the cheap ones."""
_ENOUGH_FINALISTS = 100
_FUSSY_GENERATIONS, _LIKELY_TO_PASS = 5, 0.8
"""For this long, a matrix waits unless its estimated width is within this share of the widest allowed."""

# Signs of a matrix that will pass and teach something. They stop just short of round numbers, so that the
# last bits of a float decide nothing.
_CLEAR_OF_CLIPPING = 0.02
_WEAKEST_SIMILARITY = 0.199
_LEAST_SPREAD_OF_VOTES = 0.249
_LEAST_SIGNED_SHARE = 0.149


class Pace(NamedTuple):
    """How to breed. The figures are those that drew problems quickest."""

    brood: int
    """Up to about 1,000, a block costs little more than Python's overhead for one matrix."""
    finalists: int
    """The most that are checked against every mistake, which is the dearest check."""
    strength: float = 1
    """How much a child differs from its parent, as a multiple of the usual."""


_PLAIN = Pace(224, 224)
_RANKING = Pace(1024, 256)  # chosen neighbours have to be singled out, and are easily lost again
_CENTRED = Pace(768, 768)  # many mistakes give much the same small number
_RESIDUALS = Pace(768, 320, 0.6)  # one rating moves every bias, and so every residual


def _pace(method: Method, ranks: bool) -> Pace:
    if centres(method):
        return _RESIDUALS if is_lecture(method) else _CENTRED
    return _RANKING if ranks else _PLAIN


def survivors(
    outline: Problem, plan: Plan, friendly: bool, random: np.random.Generator, setbacks: Counter[str]
) -> Iterator[Generation]:
    """Each generation's hopeful matrices pass every condition that a block can check."""
    ranks = any(cell.kind is NEIGHBOURS for cell in plan.cells)
    pace = _pace(outline.method, ranks)
    stock = stock_for(outline, pace.brood, friendly, random)
    if ranks and not friendly:
        (cell, chosen), at = next(iter(plan.choices.items())), outline.position
        for place, other in enumerate(chosen):
            stock.liken(at[cell.names[0]], at[other], opposite=place == 1 and can_mix_signs(outline))
    result = plan.cells[-1]
    steadiest_first = is_lecture(outline.method) and result.kind is PREDICT

    def judge(block: Block, generation: int) -> Generation:
        examiner = BlockExaminer(outline, block, plan.choices)
        checks = [*examiner.of_values(plan.cells), *_of_promise(examiner, plan)]
        faults = examiner.faults(checks)
        widths = likely_widths(examiner.sheet, [result])[0] if steadiest_first else np.zeros(pace.brood)
        order = np.lexsort((widths, faults))
        finalists, hopeful = order[faults[order] == 0][: pace.finalists], order[:0]
        if len(finalists) >= (_ENOUGH_FINALISTS if generation < PATIENT_GENERATIONS else 1):
            examiner = examiner.narrowed_to(finalists)
            checks = [check for cell in plan.cells for check in examiner.of_mistakes(cell)]
            checks += examiner.of_coverage(plan.cells)
            faults = examiner.faults(checks)
            if generation < _FUSSY_GENERATIONS:
                faults += widths[finalists] > _LIKELY_TO_PASS * examiner.widest
            order, hopeful = np.argsort(faults, kind="stable"), np.flatnonzero(faults == 0)
        setbacks.update({check.topic for check in checks if _fails(check, order[0])})
        return Generation(examiner, order, hopeful)

    vary = partial(stock.varied, strength=pace.strength)
    return evolve(stock.block, judge, vary, GENERATIONS, pace.brood, random)


def _fails(check: Check, matrix: int) -> bool:
    return isinstance(check.failed, np.ndarray) and bool(check.failed[matrix])


def _of_promise(examiner: BlockExaminer, plan: Plan) -> Iterator[Check]:
    """Not asked of a matrix that staff bring, but cheap signs of one that will pass and teach something."""
    sheet, problem = examiner.sheet, examiner.problem
    predictions = [cell for cell in plan.cells if cell.kind is PREDICT]
    if sheet.method.values == "residual" and sheet.method.clip:
        # Whoever forgot to clip a baseline would be out by a hair in every later cell.
        pairs = [*problem.pairs("train"), *(cell.names for cell in predictions)]
        baselines, (low, high) = np.array([sheet[BASELINE(*pair)] for pair in pairs]), problem.scale
        at_an_end = (baselines <= low + _CLEAR_OF_CLIPPING) | (baselines >= high - _CLEAR_OF_CLIPPING)
        yield Check(at_an_end.any(axis=0), "flat", None, "A baseline is clipped")
    for cell in plan.cells:
        if cell.kind is SIM and not sheet.method.shrink:
            weak = abs(sheet[cell]) < _WEAKEST_SIMILARITY
            yield Check(weak, "mistakes", cell, "around 0, most mistakes give the same")
        if cell.kind is NEIGHBOURS and sheet.method.rank != "absolute":
            yield from _of_opposites(contest(sheet, *cell.names))
    for cell in predictions:
        yield Check(examiner.is_one_sided(cell), "signs", cell, "the neighbours have one sign")
        if sheet.method.combine == "sum":
            continue
        yield Check(examiner.is_off_scale(cell), "signs", cell, "it is off the scale")
        terms = prediction_terms(sheet, *cell.names)
        if len(terms) > 1:
            votes = np.array([np.sign(term.weight) * term.value for term in terms])
            alike = np.ptp(votes, axis=0) < _LEAST_SPREAD_OF_VOTES
            yield Check(alike, "flat", cell, "the weights make no difference")
        signed = abs(sum(term.weight for term in terms))
        cancel = signed < _LEAST_SIGNED_SHARE * sheet[DENOMINATOR(*cell.names)]
        yield Check(cancel, "signs", cell, "the signed weights all but cancel")


def _of_opposites(ranking: Contest) -> Iterator[Check]:
    """Where the lowest similarities are also the largest, ranking by size looks like choosing the weakest."""
    if ranking.places and ranking.places < len(ranking.strengths):
        rising = np.sort(np.broadcast_arrays(*ranking.strengths.values()), axis=0)
        yield Check(-rising[ranking.places - 1] > rising[-1], "mistakes", None, "The lowest are the largest")
