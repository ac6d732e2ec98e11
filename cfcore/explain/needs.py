"""The numbers that a box is worked from, cut out of the page's tables so that they fit above a keyboard."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from cfcore.grading.key import key_of
from cfcore.sheet.cell import Cell
from cfcore.sheet.formula import FormulaSheet
from cfcore.sheet.layout import Grid
from cfcore.sheet.problem import Problem
from cfcore.sheet.remembered import remembered
from cfcore.sheet.steps import steps
from cfcore.sheet.words import capitalised


class Needs(NamedTuple):
    tables: tuple[Grid, ...]
    situation: str
    """The problem's sentence on the givens that are in no table, where the box needs one of those."""


@remembered
def needs(problem: Problem) -> dict[Cell, Needs]:
    """For each asked cell. Rows are kept whole, so that a cut never tells which of their entries count."""
    sheet = FormulaSheet(key_of(problem).exact)
    givens = problem.givens
    holding = {grid: set(grid.cells()) for step in steps(problem) for grid in (givens, *step.grids)}
    on_the_page = set(problem.asked).union(*holding.values())

    def of(cell: Cell, own_tables: tuple[Grid, ...]) -> Needs:
        wanted, cuts = list(_worked_from(sheet, cell, on_the_page, set())), []
        names = {name for each in (cell, *cell.kind.parts(problem, *cell.names)) for name in each.names}
        for grid in dict.fromkeys([*own_tables, *holding]):
            if held := holding[grid].intersection(wanted):
                cuts.append(_cut(grid, held, names))
                wanted = [other for other in wanted if other not in held]
        if cell.kind.choice or not (cuts or wanted):
            # These can hang on where the givens are and not on their values: who has rated what, say.
            cuts += _lines(givens, set(cell.names).difference(*(cut.rows for cut in cuts)))
        if cell.kind.rests_on and (chosen := cell.kind.rests_on(sheet, *cell.names)) in problem.asked:
            wanted.append(chosen)
        cuts += [_alone(other) for other in wanted if other in on_the_page]
        needs_more = cell.kind.choice or not on_the_page.issuperset(wanted)
        return Needs(tuple(cuts), problem.situation if needs_more else "")

    return {cell: of(cell, step.grids) for step in steps(problem) for cell in step.asked}


def _alone(cell: Cell) -> Grid:
    return Grid(capitalised(cell.kind.noun), ("",), (", ".join(cell.names),), ((cell,),))


def _worked_from(sheet: FormulaSheet, cell: Cell, on_the_page: set[Cell], seen: set[Cell]) -> Iterator[Cell]:
    """The nearest cells behind this one that a student can read off the page."""
    if choice := cell.kind.choice:
        formulas = list(choice.contest(sheet, *cell.names).strengths.values())
    else:
        formulas = [sheet.formula(cell)]
    for kind, names in (leaf for formula in formulas for leaf in formula.cells()):
        used = sheet.problem.family.kinds[kind.printed_as or kind.name](*names)
        if used in seen:
            continue
        seen.add(used)
        if used in on_the_page or kind.given:
            yield used
        else:
            yield from _worked_from(sheet, kind(*names), on_the_page, seen)


def _cut(grid: Grid, wanted: set[Cell], names: Collection[str]) -> Grid:
    """The rows or columns of a table that these names head, if they hold all that is wanted of it."""
    if grid.rows == ("",):
        own = grid.transposed().keeping(names).transposed()
        return own if wanted <= set(own.cells()) else grid
    for lines in _lines(grid, names):
        if wanted <= set(lines.cells()):
            return lines
    return grid.transposed() if len(grid.rows) > len(grid.columns) else grid


def _lines(grid: Grid, names: Collection[str]) -> list[Grid]:
    """The named rows of a table, and its named columns laid as rows."""
    both = (replace(side, heat=None).keeping(names) for side in (grid, grid.transposed()))
    return [lines for lines in both if lines.rows]
