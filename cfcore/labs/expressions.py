"""The sheet in which numbers remember their arithmetic, so that it can be printed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from cfcore.grading.rounding import short
from cfcore.labs.cells import NAMING_KINDS, Cell
from cfcore.labs.sheet import Sheet
from cfcore.recommender import arithmetic


@dataclass(frozen=True)
class Expr:
    """An operation on other expressions, or with no operator a leaf, which prints as `text`."""

    value: float
    operator: str = ""
    """One of + - * / ^ sqrt abs clip, or "," for a vector."""
    operands: tuple[Expr, ...] = ()
    text: str = ""
    cell: Cell | None = None
    """What a leaf stands for: a cell, ("rating", user, item), or None for a constant."""

    def __float__(self) -> float:
        return self.value

    def __add__(self, other: Expr | float) -> Expr:
        other = as_expr(other)
        return Expr(
            self.value + other.value, "+", (*(self.operands if self.operator == "+" else [self]), other)
        )

    def __radd__(self, other: float) -> Expr:
        return as_expr(other) + self

    def __sub__(self, other: Expr | float) -> Expr:
        return Expr(self.value - float(other), "-", (self, as_expr(other)))

    def __mul__(self, other: Expr | float) -> Expr:
        return Expr(self.value * float(other), "*", (self, as_expr(other)))

    def __rmul__(self, other: float) -> Expr:
        return as_expr(other) * self

    def __truediv__(self, other: Expr | float) -> Expr:
        return Expr(arithmetic.ratio(self.value, float(other)), "/", (self, as_expr(other)))

    def __rtruediv__(self, other: float) -> Expr:
        return as_expr(other) / self

    def __pow__(self, power: int) -> Expr:
        return Expr(self.value**power, "^", (self, as_expr(power)))

    def __abs__(self) -> Expr:
        return Expr(abs(self.value), "abs", (self,))

    def sqrt(self) -> Expr:
        return Expr(arithmetic.sqrt(self.value), "sqrt", (self,))

    def clip(self, low: float, high: float) -> Expr:
        return Expr(arithmetic.clip(self.value, low, high), "clip", (self, as_expr(low), as_expr(high)))


def as_expr(number: Expr | float) -> Expr:
    return number if isinstance(number, Expr) else Expr(float(number), text=short(number))


class FormulaSheet(Sheet):
    """Every cell is a leaf that holds its exact value, and `formula` opens one up by a single step."""

    def __init__(self, exact: Sheet) -> None:
        super().__init__(exact.problem)
        self.exact = exact

    def formula(self, cell: Cell) -> Expr:
        return as_expr(super().work_out(cell))

    def work_out(self, cell: Cell) -> Any:
        return self.exact[cell] if cell[0] in NAMING_KINDS else self.leaf(cell)

    def leaf(self, cell: Cell) -> Expr:
        return Expr(float(self.exact[cell]), text=short(self.exact[cell]), cell=cell)

    def number(self, value: float) -> Expr:
        return as_expr(value)

    def rating(self, a: str, b: str) -> Expr:
        rating = self.exact.rating(a, b)
        return Expr(rating, text=short(rating), cell=("rating", *self.problem.user_and_item(a, b)))
