"""The page's tables, and what stands for an asked cell in them."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

from markupsafe import Markup

from cfcore.course.work.work import Work
from cfcore.explain.charts import tint
from cfcore.explain.worked import on_paper
from cfcore.grading.key import key_of
from cfcore.sheet.cell import Cell
from cfcore.sheet.layout import Entry, Grid
from cfcore.sheet.rounding import fixed, written
from cfcore.sheet.steps import typed_in_tables
from cfcore.web.ui.markup import macros

_LARGEST_SHOWN = 1000
_JUDGED = ("correct", "carried", "wrong")


class Mirror(NamedTuple):
    text: str
    status: str
    """The box's verdict, or "shown" where the text is not the student's own answer."""
    tint: str = ""


def mirror(work: Work, cell: Cell) -> Mirror:
    """The student's own number, or the one that they have been shown."""
    box = work.box(cell)
    if cell.kind.choice:
        return _chosen(work, cell)
    if box.status != "correct" and work.knows(cell):
        value, status = on_paper(work.problem)[cell], "shown"
    elif box.status in _JUDGED and abs(box.value) < _LARGEST_SHOWN:
        value, status = box.value, box.status
    else:
        return Mirror("?", box.status)
    heat = typed_in_tables(work.problem).get(cell)
    return Mirror(fixed(value), status, tint(value, *heat) if heat and status != "wrong" else "")


def _chosen(work: Work, cell: Cell) -> Mirror:
    box = work.box(cell)
    if box.status != "correct" and work.knows(cell):
        return Mirror(written(key_of(work.problem).exact[cell]), "shown")
    if box.status not in _JUDGED:
        return Mirror("?", box.status)
    return Mirror(written(box.value), box.status)


def grid_html(
    grid: Grid,
    values: Mapping[Cell, float],
    mirrors: Mapping[Cell, Mirror],
    slots: Mapping[Cell, Markup] | None = None,
) -> Markup:
    """A table of values. `mirrors` stand for the asked cells, and `slots` are the boxes typed in it."""
    parts, unplaced = macros("grid.html"), dict(slots or {})

    def shown(entry: Entry) -> Markup:
        if entry is None or entry not in mirrors:
            colour = tint(values[entry], *grid.heat) if entry and grid.heat else ""
            return _printed(grid.printed(entry, values), colour)
        # A symmetric cell has two places, and its box goes in the first.
        return unplaced.pop(entry, None) or parts.mirror(entry, mirrors[entry])

    lines = [[(_name_of(entry), shown(entry)) for entry in row] for row in grid.entries]
    if grid.rows == ("",):
        return Markup(parts.strip(grid, lines[0]))
    return Markup(parts.grid(grid, [Markup("".join(starmap(_table_cell, line))) for line in lines]))


# Tables are most of a lab's page, and a whole class's problems have the same few entries.


@lru_cache(maxsize=2048)
def _name_of(entry: Entry) -> str:
    return entry.name if entry else ""


@lru_cache(maxsize=2048)
def _printed(text: str, colour: str) -> Markup:
    return Markup(macros("grid.html").printed(text, colour))


@lru_cache(maxsize=4096)
def _table_cell(name: str, content: Markup) -> Markup:
    return Markup(macros("grid.html").table_cell(name, content))
