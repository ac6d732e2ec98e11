"""What each neighbour brings to a score or a prediction."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cfcore.families.neighbourhood.means import MEAN, rating
from cfcore.families.neighbourhood.neighbours import NEIGHBOURS, neighbourhood, standing
from cfcore.families.neighbourhood.problem import PROFILE, Sheet
from cfcore.families.neighbourhood.residuals import residual_in_use
from cfcore.families.neighbourhood.similarities import SIM
from cfcore.recommender import formulas
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import Cell


class Term(NamedTuple):
    neighbour: str
    weight: Number
    value: Number


def weight(sheet: Sheet, row: str, other: str) -> Number:
    return sheet.number(1) if sheet.method.weights == "equal" else sheet[sheet.problem.pair(SIM, row, other)]


def contribution(sheet: Sheet, neighbour: str, column: str) -> Number:
    """What a neighbour's weight multiplies."""
    if column == PROFILE:
        return sheet.number(sheet.problem.profile[neighbour])
    if sheet.method.combine != "offset":
        return rating(sheet, neighbour, column)
    if sheet.method.values == "residual":
        return sheet[residual_in_use(sheet.problem, *sheet.problem.user_and_item(neighbour, column))]
    return rating(sheet, neighbour, column) - sheet[MEAN(neighbour)]


def terms(sheet: Sheet, row: str, column: str) -> list[Term]:
    """A neighbour without the needed rating drops out of both sums."""
    has_rating = sheet.problem.has_rating(column)
    return [
        Term(other, weight(sheet, row, other), contribution(sheet, other, column))
        for other in sheet[neighbourhood(sheet.method, row, column)]
        if other in has_rating
    ]


def weighted_sum(terms: list[Term]) -> Number:
    return formulas.dot([term.weight for term in terms], [term.value for term in terms])


def over_neighbours(place: Callable[..., tuple[str, str]]) -> dict[str, Any]:
    """The fields of a kind that sums over neighbours.

    `place` is given the problem and a cell's names, and returns the cell's row and column.
    """
    return {
        "rests_on": lambda sheet, *names: neighbourhood(sheet.method, *place(sheet.problem, *names)),
        "pulls": lambda sheet, among, *names: _pulls(sheet, among, *place(sheet.problem, *names)),
        "is_copied": lambda own, right, by_mistakes, *names: _are_too_few(
            own, right, by_mistakes, *place(own.problem, *names)
        ),
    }


def _pulls(sheet: Sheet, among: list[str], row: str, column: str) -> dict[str, float]:
    """What each of these rows would add to the weighted sum, if it were a neighbour."""
    return {
        other: float(weight(sheet, row, other)) * float(contribution(sheet, other, column))
        for other in among
        if other in sheet.problem.has_rating(column)
    }


def _are_too_few(own: Sheet, right: Sheet, by_mistakes: bool, row: str, column: str) -> bool:
    """Whether the student's neighbours leave a number to copy, where the real ones need arithmetic."""
    left, needed = (
        sum(not sheet.may_be_zero(term.weight) for term in terms(sheet, row, column))
        for sheet in (own, right)
    )
    if left >= min(2, needed):
        return False
    # One weight cancels itself. The method itself can come to that, when a neighbour lacks the rating.
    chosen = neighbourhood(own.method, row, column)
    filled = sum(
        right.may_be_zero(weight(right, row, other)) or not own.may_be_zero(weight(own, row, other))
        for other in own[chosen]
        if other in standing(own.problem, *chosen.names)
    )
    return not left or (filled < 2 and not by_mistakes)


def knows_neighbours(sheet: Sheet, knows: Callable[[Cell], bool], row: str, column: str) -> bool:
    """Whether a picture may show who the neighbours are, and their weights."""
    weights = [sheet.problem.pair(SIM, row, term.neighbour) for term in terms(sheet, row, column)]
    chosen = [cell for cell in sheet.problem.asked if cell.kind is NEIGHBOURS and cell.names[0] == row]
    return all(map(knows, [*weights, *chosen]))
