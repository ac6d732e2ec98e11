"""A sheet's prediction as a trace."""

from cfcore.labs import rules
from cfcore.labs.sheet import Sheet
from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.trace import Part, Trace


def trace(sheet: Sheet, user: str, item: str) -> Trace:
    method = sheet.method
    row, _ = sheet.problem.row_and_column(user, item)
    falls_back = method.combine == "mean" and sheet["denominator", user, item] <= EPSILON
    centre: list[Part] = []
    if method.combine == "offset" or falls_back:
        centre = [(f"Mean of {row}", sheet["mean", row])]
    if centre and method.values == "residual":
        centre = [
            ("Mean", sheet["mean",]),
            *((f"Bias of {name}", sheet["bias", name]) for name in (user, item)),
        ]
    neighbours = [
        (f"Neighbour {name}", weight, value)
        for name, weight, value in rules.prediction_terms(sheet, user, item)
    ]
    return Trace.of(method, centre, neighbours, sheet["predict", user, item])
