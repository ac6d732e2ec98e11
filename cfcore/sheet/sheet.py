"""A lab as a spreadsheet: cells are worked out when first looked up.

Keys, accepted ranges, carried credit, diagnosis and worked solutions are all this sheet with one change.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Generic, Self

from typing_extensions import TypeVar

from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import Cell, Kind
from cfcore.sheet.mistake import Mistake, Rule
from cfcore.sheet.problem import Problem

Value = float | str | list[str]
AnyProblem = TypeVar("AnyProblem", bound=Problem, default=Any)


class Sheet(dict[Cell, Any], Generic[AnyProblem]):
    """Exact values: `Sheet(problem)[SIM("M1", "M3")]`. Subclasses change the kind of number."""

    # Every mistake makes a sheet, and slots make each one smaller and quicker to read.
    __slots__ = ("first_changed", "method", "order", "parent", "pins", "problem", "swapped", "unchanged")

    def __init__(self, problem: AnyProblem) -> None:
        self.problem = problem
        self.method = problem.method
        self.order = problem.family.order
        self.swapped: Mapping[Kind, Rule] = {}
        """Rules that take the place of their kinds' own."""
        self.pins: Mapping[Cell, Any] = {}
        """Cells whose values are laid down, not worked out."""
        self.parent: Self | None = None
        self.first_changed = 0
        self.unchanged: Collection[Cell] = ()
        """Cells from the first changed kind on that still take the parent's values."""

    def variant(
        self,
        first_changed: Kind,
        method: Any = None,
        rule: Rule | None = None,
        pins: Mapping[Cell, Any] | None = None,
    ) -> Self:
        """This sheet with another method, another rule for that kind, or pins. Earlier kinds are shared."""
        sheet = type(self)(self.problem)
        sheet.parent, sheet.first_changed = self, self.order[first_changed]
        sheet.method = method or self.method
        sheet.swapped = {**self.swapped, first_changed: rule} if rule else self.swapped
        sheet.pins = {**self.pins, **pins} if pins else self.pins
        return sheet

    def making(self, mistake: Mistake) -> Self:
        """The sheet of a student who makes this mistake."""
        first_changed = self.problem.family.kinds[mistake.changes]
        return self.variant(first_changed, mistake.method_under(self.method), mistake.rule)

    def inherits(self, cell: Cell) -> bool:
        """Whether the cell takes its parent's value."""
        return self.order[cell.kind] < self.first_changed or cell in self.unchanged

    def __missing__(self, cell: Cell) -> Any:
        if self.parent is not None and self.inherits(cell):
            value = self.parent[cell]
        elif self.pins and cell in self.pins:
            value = self.pins[cell]
        else:
            value = self.work_out(cell)
        self[cell] = value
        return value

    def each(self, cells: Iterable[Cell]) -> list[Any]:
        return list(map(self.__getitem__, cells))

    def work_out(self, cell: Cell) -> Any:
        kind, names = cell
        return self.swapped.get(kind, kind.rule)(self, *names)

    def number(self, value: float) -> Number:
        """A constant, as this sheet's kind of number."""
        return value

    def contenders(self, choice: Cell, names: list[str]) -> list[str]:
        """Those of the names whose strengths this sheet has to work out, to make this choice."""
        return names

    def may_be_zero(self, number: Number) -> bool:
        """Whether a rule has to allow for this number being 0."""
        return abs(float(number)) <= EPSILON


def solve(problem: Problem, cells: Iterable[str] | None = None) -> dict[str, Value]:
    """The exact value of each asked cell, or of the cells named."""
    sheet = Sheet(problem)
    names = problem.ask if cells is None else [cells] if isinstance(cells, str) else cells
    return {name: as_value(cell := problem.cell(name), sheet[cell]) for name in names}


def as_value(cell: Cell, result: Any) -> Value:
    """A cell's value as callers get it: a float, a name or a list of names."""
    if choice := cell.kind.choice:
        return str(result[0]) if choice.single else list(result)
    return float(result) + 0.0
