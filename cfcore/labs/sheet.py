"""A lab as a spreadsheet: cells are worked out when first looked up.

Keys, accepted ranges, carried credit, diagnosis and worked solutions are all this sheet with one change.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self

from cfcore.labs.cells import STAGE, Cell, read_cell
from cfcore.labs.problem import Problem
from cfcore.labs.rules import RULES, Rule
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.formulas import Number
from cfcore.recommender.method import Method

Value = float | str | list[str]


class Sheet(dict[Cell, Any]):
    """Exact values: `Sheet(problem)["sim", "M1", "M3"]`. Subclasses change the kind of number."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.rated = problem.rated
        self.method = problem.method
        self.rules: Mapping[str, Rule] = RULES
        self.pins: Mapping[Cell, Any] = {}
        """Cells whose values are laid down, not worked out."""
        self.parent: Sheet | None = None
        self.first_changed = 0
        self.unchanged: Collection[Cell] = ()
        """Later cells that are the parent's all the same."""

    def variant(
        self,
        first_changed: str,
        method: Method | None = None,
        rules: Mapping[str, Rule] | None = None,
        pins: Mapping[Cell, Any] | None = None,
    ) -> Self:
        """This sheet with another method, rule or pin. Cells before the first changed kind are shared."""
        sheet = type(self)(self.problem)
        sheet.parent, sheet.first_changed = self, STAGE[first_changed]
        sheet.method = method or self.method
        sheet.rules = rules or self.rules
        sheet.pins = {**self.pins, **pins} if pins else self.pins
        return sheet

    def __missing__(self, cell: Cell) -> Any:
        if self.parent is not None and (STAGE[cell[0]] < self.first_changed or cell in self.unchanged):
            value = self.parent[cell]
        elif self.pins and cell in self.pins:
            value = self.pins[cell]
        else:
            value = self.work_out(cell)
        self[cell] = value
        return value

    def work_out(self, cell: Cell) -> Any:
        return self.rules[cell[0]](self, *cell[1:])

    def number(self, value: float) -> Number:
        return value

    def rating(self, a: str, b: str) -> Number:
        """A user and an item, in either order."""
        rating = self.rated[a].get(b)
        if rating is None:
            rating = self.problem.rating(*self.problem.user_and_item(a, b))
            assert rating is not None
        return self.number(rating)

    def is_zero(self, number: Number) -> bool:
        return abs(float(number)) <= EPSILON

    def weighted_mean(self, user: str, item: str) -> Number:
        return formulas.weighted_mean(
            self["numerator", user, item], self["denominator", user, item], self.method.damping
        )


def solve(problem: Problem, cells: Iterable[str] | None = None) -> dict[str, Value]:
    """The exact value of each asked cell, or of the cells named."""
    sheet = Sheet(problem)
    names = problem.ask if cells is None else [cells] if isinstance(cells, str) else cells
    return {name: as_value(sheet[read_cell(name, problem)]) for name in names}


def as_value(result: Any) -> Value:
    if isinstance(result, tuple):
        return list(result)
    return result if isinstance(result, str) else float(result) + 0.0
