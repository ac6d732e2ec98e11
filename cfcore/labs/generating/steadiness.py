"""A quick guess at how wide a prediction's band is. It only decides which matrices are tried first."""

import numpy as np

from cfcore.labs import rules
from cfcore.labs.cells import Cell
from cfcore.labs.sheet import Sheet
from cfcore.recommender.formulas import Number


def likely_widths(sheet: Sheet, predictions: list[Cell]) -> list[Number]:
    """For the lecture's method, on one matrix or on a block. The constants were fitted to real bands."""
    problem = sheet.problem
    biases = np.array([rules.bias_in_use(sheet, name) for name in problem.rated])
    lost = _lost_to_rounding(biases) + _lost_to_rounding(sheet["mean",]) / 2
    lost_in, sim_sway = dict(zip(problem.rated, lost, strict=True)), 0.02 + 9 * lost.mean(axis=0)
    widths = []
    for _, user, item in predictions:
        row, column = problem.row_and_column(user, item)
        weight = sheet["denominator", user, item] + 0.01
        push = sheet["numerator", user, item] / weight
        sway = 0.01 * (2 + abs(push))
        for other, d, residual in rules.terms(sheet, row, column):
            norms = rules.cosine_parts(sheet, *problem.pair("sim", row, other)[1:])[1:]
            d_width = sim_sway * sum(1 / (sheet[norm] + 0.01) for norm in norms)
            sway = sway + d_width * abs(np.sign(d) * residual - push) + abs(d) * lost_in[other]
        # Rounded, so that the last bits of a float cannot change which is tried first.
        widths.append(np.rint((2 * lost_in[column] + lost_in[row] + sway / weight) * 1e9) / 1e9)
    return widths


def _lost_to_rounding(number: Number) -> Number:
    return abs(number - np.rint(number * 100) / 100)
