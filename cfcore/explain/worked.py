"""Worked solutions. Each line is computed from the numbers that the lines before it display."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cfcore.explain.hints import parts
from cfcore.grading.key import Key, key_of
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.cell import Cell
from cfcore.sheet.formula import Expr, FormulaSheet
from cfcore.sheet.problem import Problem
from cfcore.sheet.remembered import remembered
from cfcore.sheet.rounding import DECIMALS, fixed, rounded, short
from cfcore.sheet.sheet import Sheet
from cfcore.sheet.words import listed

_SCRATCH_DECIMALS = 3
_ALL_DECIMALS = 6


@dataclass(frozen=True)
class Equation:
    name: str
    working: Expr
    result: Expr | None = None
    exact: bool = True
    """Whether the result equals the working, or only rounds from it."""


Line = str | Equation


@dataclass(frozen=True)
class Solution:
    lines: tuple[Line, ...]
    shows: frozenset[Cell]
    """Every cell whose value can be read off it."""
    strays: bool = False
    """Whether its rounding led to another last digit than the exact value has."""


def worked(problem: Problem, cell: Cell, hidden: Collection[Cell] = (), key: Key | None = None) -> Solution:
    """How to find one cell. Hidden cells appear by name, and then the result is left out too."""
    key = key or key_of(problem)
    page = Page(key.exact, hidden)
    if cell.kind.working:
        cell.kind.working(page, *cell.names)
    else:
        page.conclude(cell)
    if note := key.convention(cell):
        page.say(note)
    kinds = problem.family.kinds
    shown = {kinds[other.kind.printed_as or other.kind.name](*other.names) for other in page}
    return Solution(tuple(page.lines), frozenset({cell, *shown} - set(hidden)), page.strays)


class _OnPaper(dict[Cell, float]):
    def __init__(self, exact: Sheet) -> None:
        self.exact = exact

    def __missing__(self, cell: Cell) -> float:
        self[cell] = value = float(Page(self.exact, ())[cell] if cell.kind.sums_printed else self.exact[cell])
        return value


@remembered
def on_paper(problem: Problem) -> dict[Cell, float]:
    """The values that tables and pictures print."""
    return _OnPaper(key_of(problem).exact)


def symbol(cell: Cell) -> str:
    """As a formula writes it: M1 · M3 and ‖M1‖, but sim(M1,M3)."""
    return cell.kind.symbol.format(*cell.names) or cell.name


def vector(entries: Sequence[Expr]) -> Expr:
    return Expr(0, ",", tuple(entry.on_paper() for entry in entries))


class Page(FormulaSheet):
    """What a kind's `working` writes on. Its cells hold their values as the page displays them."""

    def __init__(self, exact: Sheet, hidden: Collection[Cell]) -> None:
        super().__init__(exact)
        self.hidden = hidden
        self.lines: list[Line] = []
        self.strays = False

    def leaf(self, cell: Cell) -> Expr:
        if cell in self.hidden:
            return Expr(self.exact[cell], text=cell.name, cell=cell)
        if cell.kind.in_place:
            return self._display(cell, self.formula(cell).value, _ALL_DECIMALS)
        if cell.kind.sums_printed:
            return self._display(cell, Page(self.exact, ()).formula(cell).value, DECIMALS)
        is_exact = cell.kind.given or cell.kind.answer == "whole"
        return self._display(cell, self.exact[cell], _ALL_DECIMALS if is_exact else DECIMALS)

    def _display(self, cell: Cell, value: float, decimals: int) -> Expr:
        text = fixed(value) if decimals == DECIMALS else short(value, decimals)
        self[cell] = leaf = Expr(rounded(value, decimals), text=text, cell=cell)
        return leaf

    def say(self, line: Line) -> None:
        self.lines.append(line)

    def equation(self, cell: Cell, working: Expr | None = None, scratch: bool = False) -> None:
        """One cell from its rule, or from other working. A scratch line keeps a third decimal."""
        working = working or self.formula(cell)
        low, high, rule = cell.kind.range(self.problem)
        # Rounded parts can take a cosine to 1.02, and nobody would leave it there.
        working = (working.clip(low, high) if rule else working).on_paper()
        if any(other in self for other in self.hidden):
            self.say(Equation(symbol(cell), working))
            return
        result = self._display(cell, working.value, _SCRATCH_DECIMALS if scratch else DECIMALS)
        exact = abs(result.value - working.value) <= EPSILON
        self.say(Equation(symbol(cell), working, result if working.operator else None, exact))
        is_printed_so = cell.kind.sums_printed and cell not in self.problem.asked
        if not scratch and not is_printed_so and result.value != rounded(self.exact[cell]):
            self.strays = True
            self.say(f"With no rounding on the way it is {fixed(self.exact[cell])}. Both are right.")

    def conclude(self, cell: Cell) -> None:
        """The usual solution: the kind's opening, the cell's parts, and then the cell."""
        cell.kind.opening(self, *cell.names)
        for part in parts(self.problem, cell):
            self.equation(part, scratch=True)
        self.equation(cell)

    def ranking(self, cell: Cell, shown: dict[str, Expr]) -> None:
        """The working of a choice, with the number to show beside each name."""
        assert cell.kind.choice
        contest = cell.kind.choice.contest(self.exact, *cell.names)
        if order := contest.ranking():
            self.say(
                f"In order of {contest.by}: {', '.join(f'{name} ({shown[name].text})' for name in order)}."
            )
        self.say(f"So the answer is {listed(self.exact[cell]) or 'none'}.")
