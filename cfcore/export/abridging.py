"""Steps cut down to what one question needs, for an LMS that limits a question's length."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from cfcore.grading.key import key_of
from cfcore.sheet.cell import Cell
from cfcore.sheet.layout import Entry, Grid, Lesson
from cfcore.sheet.problem import Problem
from cfcore.sheet.sheet import Sheet
from cfcore.sheet.steps import Step

_GIVEN = "This step is done for you."


def abridged(problem: Problem, shown: Sequence[Step], cell: Cell) -> list[Step]:
    """These steps, with only the instructions, rows and columns that the cell is worked out from."""
    given = {cell for step in shown for grid in step.grids for cell in grid.cells()} - set(problem.asked)
    # A sheet keeps each cell that it looks up, and looks no further behind one that is pinned.
    used = Sheet(problem)
    used.pins = {entry: key_of(problem).exact[entry] for entry in given}
    used[cell]
    worked = {problem.family.topic_of.get(entry.kind) for entry in used.keys() - given}
    return [
        replace(
            step,
            lesson=step.lesson if step.topic in worked else Lesson(step.lesson.title, _GIVEN),
            grids=tuple(part for grid in step.grids for part in _parts(grid, used)),
        )
        for step in shown
    ]


def _parts(grid: Grid, used: Collection[Entry]) -> list[Grid]:
    """Whole rows and whole columns, so that what is left does not point out which entries count."""
    if len(grid.rows) == 1:
        return [grid]  # it is short, and a value that is fitted with others is found by hand from all of them
    lines = [*grid.entries, *zip(*grid.entries, strict=True)]
    wanted = {entry for row in grid.entries for entry in row if entry in used}
    kept = []
    while wanted:
        fullest = max(range(len(lines)), key=lambda at: len(wanted.intersection(lines[at])))
        kept.append(fullest)
        wanted.difference_update(lines[fullest])
    if sum(len(lines[at]) for at in kept) >= len(grid.rows) * len(grid.columns):
        return [grid]
    rows = [name for at, name in enumerate(grid.rows) if at in kept]
    columns = [name for at, name in enumerate(grid.columns, len(grid.rows)) if at in kept]
    cut = replace(grid, caption=f"{grid.caption} (in part)")
    return [part for part in (cut.keeping(rows), cut.keeping_columns(columns)) if part.rows and part.columns]
