"""The page's tables, and what stands for an asked cell in them."""

from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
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
from cfcore.web.templating import macros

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
            return _drawn("printed", grid.printed(entry, values), colour)
        # A symmetric cell has two places, and its box goes in the first.
        return unplaced.pop(entry, None) or _drawn("mirror", entry, mirrors[entry])

    if grid.rows == ("",):
        entries = zip(grid.columns, grid.entries[0], strict=True)
        items = (_drawn("strip_item", column, entry, shown(entry)) for column, entry in entries)
        return Markup(parts.strip(grid, _joined(items)))
    rows = (
        (_drawn("row_head", row), _joined(_drawn("table_cell", entry, shown(entry)) for entry in entries))
        for row, entries in zip(grid.rows, grid.entries, strict=True)
    )
    return Markup(parts.grid(_drawn("head", grid.caption, grid.columns, bool(grid.heat)), rows))


@lru_cache(maxsize=4096)
def _drawn(macro: str, *arguments: Hashable) -> Markup:
    """Tables are most of a lab's page, and a whole class's problems have the same few pieces."""
    return Markup(getattr(macros("grid.html"), macro)(*arguments))


def _joined(pieces: Iterable[Markup]) -> Markup:
    return Markup("".join(pieces))  # Markup's own join would escape each again
