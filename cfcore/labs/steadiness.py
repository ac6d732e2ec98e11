"""A quick guess at how wide a prediction's band is. It only decides which matrices are tried first."""

import numpy as np

from cfcore.labs import rules
from cfcore.labs.sheet import Sheet
from cfcore.recommender.formulas import Number


def likely_width(sheet: Sheet, user: str, item: str) -> Number:
    """For the lecture's method, on one matrix or on a block. The constants were fitted to real bands."""
    problem = sheet.problem
    row, column = problem.row_and_column(user, item)
    biases = np.array([rules.bias_in_use(sheet, name) for name in problem.rated])
    lost = abs(biases - biases.round(2)) + abs(sheet["mean",] - np.round(sheet["mean",], 2)) / 2
    lost_in = dict(zip(problem.rated, lost, strict=True))
    weight = sheet["denominator", user, item] + 0.01
    push = sheet["numerator", user, item] / weight
    sway = 0.01 * (2 + abs(push))
    for other, d, residual in rules.terms(sheet, row, column):
        norms = rules.cosine_parts(sheet, *problem.pair("sim", row, other)[1:])[1:]
        d_width = (0.02 + 9 * lost.mean(axis=0)) * sum(1 / (sheet[norm] + 0.01) for norm in norms)
        sway = sway + d_width * abs(np.sign(d) * residual - push) + abs(d) * lost_in[other]
    return np.round(2 * lost_in[column] + lost_in[row] + sway / weight, 9)
