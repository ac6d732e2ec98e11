"""Where a convention stands in for arithmetic that has no answer, say so."""

from cfcore.labs import rules
from cfcore.labs.cells import Cell
from cfcore.labs.key import Key
from cfcore.labs.sheet import Sheet
from cfcore.labs.wording import listed
from cfcore.recommender.arithmetic import EPSILON


def edge_case(key: Key, cell: Cell) -> str | None:
    """A sentence on what is unusual about this cell, if anything is."""
    sheet = key.exact
    match cell:
        case ("mean", name) if not sheet.rated[name]:
            return f"{name} has no ratings, so the mean of all ratings stands in."
        case ("bias", name) if not sheet.rated[name]:
            return f"{name} has no ratings, so its bias is 0."
        case ("sim", a, b):
            return _about_similarity(sheet, a, b)
        case ("neighbours", *_) | ("recommend",):
            _, in_doubt, _ = key.bands.contest(cell).outlook()
            if len(in_doubt) > 1:
                return f"{listed(in_doubt)} tie, or nearly, so any choice among them is right."
        case ("predict", user, item) if sheet["denominator", user, item] <= EPSILON:
            if sheet.method.combine == "sum":
                return "No neighbour has both a rating and some weight, so the sum is 0."
            row, _ = sheet.problem.row_and_column(user, item)
            centre = "the baseline" if sheet.method.values == "residual" else f"{row}'s mean"
            return f"No neighbour has both a rating and some weight, so the prediction is {centre}."
    return None


def _about_similarity(sheet: Sheet, a: str, b: str) -> str | None:
    shared = sheet.problem.overlap(a, b)
    if not shared:
        return f"{a} and {b} have no rating in common, so their similarity counts as 0."
    for norm in rules.cosine_parts(sheet, a, b)[1:]:
        if sheet[norm] <= EPSILON:
            why = "" if sheet.method.values == "raw" else " once centred"
            return f"{norm[1]}'s values are all 0{why}, which leaves no angle, so the similarity counts as 0."
    if len(shared) == 1 and sheet.method.norms == "overlap":
        return "With one rating in common the cosine is always 1 or −1, which says little."
    return None
