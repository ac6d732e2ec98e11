"""From random ratings to the few matrices that are worth examining alone.

Hardly any random matrix singles out the planned neighbours and keeps every mistake apart. But near misses
are easily mended, so each block is bred from the best of the one before.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cfcore.labs import rules
from cfcore.labs.generating.blocks import Block, BlockExaminer, count_failures
from cfcore.labs.generating.conditions import Check, can_mix_signs, is_lecture
from cfcore.labs.generating.drawing import stock_for
from cfcore.labs.generating.planning import Plan
from cfcore.labs.generating.steadiness import likely_widths
from cfcore.labs.problem import Problem

GENERATIONS = 7
BROOD = 1024
SMALL_BROOD = 224
"""Enough where no neighbours have to be singled out."""
FINALISTS = 256
PARENTS = 32


class Generation(NamedTuple):
    survivors: Block
    """They pass every condition that a block can check, the most promising first."""
    setbacks: list[str]
    """The topics on which the nearest miss failed."""


def sift(outline: Problem, plan: Plan, friendly: bool, random: np.random.Generator) -> Iterator[Generation]:
    ranks = any(cell[0] == "neighbours" for cell in plan.cells)
    stock = stock_for(outline, BROOD if ranks else SMALL_BROOD, friendly, random)
    if ranks and not friendly:
        (cell, chosen), at = next(iter(plan.choices.items())), outline.position
        for place, other in enumerate(chosen):
            stock.liken(at[cell[1]], at[other], opposite=place == 1 and can_mix_signs(outline))
    block, result = stock.block, plan.cells[-1]
    for generation in range(GENERATIONS):
        examiner = BlockExaminer(outline, block, plan.choices)
        checks = [*examiner.of_values(plan.cells), *_of_promise(examiner, plan)]
        faults = count_failures(checks, block)
        steadied = is_lecture(outline) and result[0] == "predict"
        best = np.lexsort((likely_widths(examiner.sheet, [result])[0] if steadied else faults, faults))
        finalists = best[faults[best] == 0][:FINALISTS]
        # Mistakes cost most to check, so they wait for a full field, but not for ever.
        final = len(finalists) > (stock.size // 4 if generation < 2 else 0)
        if final:
            block = block[:, finalists]
            examiner = BlockExaminer(outline, block, plan.choices)
            checks = [check for cell in plan.cells for check in examiner.of_mistakes(cell)]
            checks += examiner.of_coverage(plan.cells)
            faults = count_failures(checks, block)
            best = np.argsort(faults, kind="stable")
        setbacks = [check.topic for check in checks if np.ndim(check.failed) and check.failed[best[0]]]
        yield Generation(block[:, final & (faults == 0)], setbacks)
        leader = block[:, best[0]]
        block = stock.varied(block.take(random.choice(best[:PARENTS], stock.size), axis=1))
        block[:, 0] = leader


def _of_promise(examiner: BlockExaminer, plan: Plan) -> Iterator[Check]:
    """Not asked of a matrix that staff bring, but cheap signs of one that will pass and teach something."""
    sheet = examiner.sheet
    if sheet.method.values == "residual" and sheet.method.clip:
        # Whoever forgot to clip a baseline would be out by a hair in every later cell.
        pairs = sheet.problem.pairs("train") + [cell[1:] for cell in plan.cells if cell[0] == "predict"]
        baselines, (low, high) = np.array([sheet["baseline", *pair] for pair in pairs]), sheet.problem.scale
        yield Check(
            ((baselines <= low + 0.02) | (baselines >= high - 0.02)).any(axis=0),
            "flat",
            None,
            "A baseline is clipped",
        )
    for cell in plan.cells:
        if cell[0] == "sim" and not sheet.method.shrink:
            yield Check(abs(sheet[cell]) < 0.199, "mistakes", cell, "around 0, most mistakes give the same")
        if cell[0] == "predict":
            yield Check(examiner.is_one_sided(cell), "signs", cell, "the neighbours have one sign")
        if cell[0] == "predict" and sheet.method.combine != "sum":
            yield Check(examiner.is_off_scale(cell), "signs", cell, "it is off the scale")
            terms = rules.prediction_terms(sheet, *cell[1:])
            if len(terms) > 1:
                votes = np.array([np.sign(term.weight) * term.value for term in terms])
                yield Check(np.ptp(votes, axis=0) < 0.249, "flat", cell, "the weights make no difference")
            signed = sum(term.weight for term in terms)
            cancel = abs(signed) < 0.149 * sheet["denominator", *cell[1:]]
            yield Check(cancel, "signs", cell, "the signed weights all but cancel")
