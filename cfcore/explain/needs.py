"""The numbers that a box is worked from, cut out of the page's tables so that they fit above a keyboard."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cfcore.grading.key import key_of
from cfcore.sheet.cell import Cell
from cfcore.sheet.family import Topic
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
def needs(problem: Problem, cell: Cell) -> Needs:
    """For an asked cell. Rows are kept whole, so that a cut never tells which of their entries count."""
    page = _page_of(problem)
    wanted, cuts = list(_worked_from(page.sheet, cell, page.cells, set())), []
    names = {name for each in (cell, *cell.kind.parts(problem, *cell.names)) for name in each.names}
    for grid, holds in page.tables[problem.family.topic_of[cell.kind]]:
        if held := holds.intersection(wanted):
            cuts.append(_cut(grid, held, names))
            wanted = [other for other in wanted if other not in held]
    if cell.kind.choice or not (cuts or wanted):
        # These can hang on where the givens are and not on their values: who has rated what, say.
        cuts += _lines(problem.givens, set(cell.names).difference(*(cut.rows for cut in cuts)))
    if cell.kind.rests_on and (chosen := cell.kind.rests_on(page.sheet, *cell.names)) in problem.asked:
        wanted.append(chosen)
    cuts += [_alone(other) for other in wanted if other in page.cells]
    needs_more = cell.kind.choice or not page.cells.issuperset(wanted)
    return Needs(tuple(cuts), problem.situation if needs_more else "")


class _Page(NamedTuple):
    sheet: FormulaSheet
    cells: set[Cell]
    """Those that a student can read off it."""
    tables: dict[Topic, list[tuple[Grid, set[Cell]]]]
    """For each step, every table with its cells. The step's own come first."""


@remembered
def _page_of(problem: Problem) -> _Page:
    grids = dict.fromkeys(grid for step in steps(problem) for grid in (problem.givens, *step.grids))
    holding = {grid: set(grid.cells()) for grid in grids}
    tables = {
        step.topic: [(grid, holding[grid]) for grid in dict.fromkeys([*step.grids, *holding])]
        for step in steps(problem)
        if step.asked
    }
    return _Page(FormulaSheet(key_of(problem).exact), set(problem.asked).union(*holding.values()), tables)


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


def _cut(grid: Grid, wanted: set[Cell], names: set[str]) -> Grid:
    """The rows or columns of a table that these names head, if they hold all that is wanted of it."""
    if grid.rows == ("",):
        own = grid.transposed().keeping(names).transposed()
        return own if wanted <= set(own.cells()) else grid
    for lines in _lines(grid, names):
        if wanted <= set(lines.cells()):
            return lines
    return grid.transposed() if len(grid.rows) > len(grid.columns) else grid


def _lines(grid: Grid, names: set[str]) -> list[Grid]:
    """The named rows of a table, and its named columns laid as rows."""
    sides = [] if names.isdisjoint(grid.rows) else [grid]
    sides += [] if names.isdisjoint(grid.columns) else [grid.transposed()]
    return [replace(side.keeping(names), heat=None) for side in sides]
