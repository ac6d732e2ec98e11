"""A problem as two workbooks: one to follow along in, and one with every formula in place."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from cfcore.export.cell_formulas import LAB, WORKING, Formula, Formulas, Line
from cfcore.export.questions import Solved, answer_key, labels, title
from cfcore.export.spreadsheet import Book
from cfcore.grading.key import key_of
from cfcore.sheet.cell import Cell
from cfcore.sheet.layout import Grid
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import written
from cfcore.sheet.steps import rounding_rule, steps, warm_up
from cfcore.sheet.words import capitalised

_LABEL_WIDTH, _CELL_WIDTH, _FEWEST_COLUMNS = 30, 10, 7
_LINE_HEIGHT = 15


def workbooks(problem: Problem) -> tuple[bytes, bytes]:
    """The follow-along workbook, in which no answer is to be found, and the solutions."""
    layout = _Layout(problem)
    return _workbook(layout, None), _workbook(layout, answer_key(problem))


@dataclass(frozen=True)
class _Spot:
    row: int
    column: int
    content: Cell | str | float
    look: str

    @property
    def address(self) -> str:
        return f"{LAB}!{xl_rowcol_to_cell(self.row, self.column)}"


class _Layout:
    """Where everything stands on the lab's sheet. A cell that shows twice is worked out at its home."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.spots: list[_Spot] = []
        self.homes: dict[Cell, str] = {}
        self.row = 4
        self.givens_range = self._givens(problem.givens)
        self._line("prose", f"{problem.legend} {rounding_rule(problem.tolerance)}")
        for number, step in enumerate(steps(problem), 1):
            self.row += 1
            self._line("step", f"Step {number}. {step.lesson.title}")
            self._line("prose", step.lesson.text)
            if step.warm_up:
                names = tuple(cell.names[0] for cell in step.warm_up)
                self._grid(Grid(capitalised(step.warm_up[0].kind.name), ("",), names, (step.warm_up,)))
            for grid in step.grids:
                self._grid(grid)
            for cell in step.asked:
                self.spots.append(_Spot(self.row, 0, f"{labels(problem)[cell]}. {cell.prompt}", "label"))
                self.spots.append(answer := _Spot(self.row, 1, cell, "answer"))
                self.homes[cell] = answer.address
                self.row += 1
        self.columns = max(_FEWEST_COLUMNS, *(spot.column for spot in self.spots))

    def _line(self, look: str, text: str) -> None:
        self.spots.append(_Spot(self.row, 0, text, look))
        self.row += 1

    def _headings(self, grid: Grid) -> None:
        self.spots.append(_Spot(self.row, 0, grid.caption, "label"))
        self.spots += [_Spot(self.row, 1 + at, name, "heading") for at, name in enumerate(grid.columns)]
        self.row += 1
        self.spots += [_Spot(self.row + at, 0, name, "heading") for at, name in enumerate(grid.rows) if name]

    def _givens(self, grid: Grid) -> str:
        """Give the table's range. What is held out has a strip of its own, so that a sum leaves it out."""
        top = self.row + 1
        self._grid(grid)
        whole = f"{LAB}!{xl_range(top, 1, top + len(grid.rows) - 1, len(grid.columns))}"
        held_out = [cell for cell in grid.cells() if cell in grid.held_out]
        for start in range(0, len(held_out), _FEWEST_COLUMNS):
            cells = tuple(held_out[start : start + _FEWEST_COLUMNS])
            self._grid(Grid("Held out", ("",), tuple(", ".join(cell.names) for cell in cells), (cells,)))
        return whole

    def _grid(self, grid: Grid) -> None:
        self._headings(grid)
        for entries in grid.entries:
            for column, cell in enumerate(entries, 1):
                if cell is None or cell in grid.held_out:
                    self.spots.append(_Spot(self.row, column, "(held)" if cell else "", "held out"))
                else:
                    spot = _Spot(self.row, column, cell, "rating" if cell.kind.given else "number")
                    self.spots.append(spot)
                    self.homes.setdefault(cell, spot.address)
            self.row += 1
        self.row += 1


def _workbook(layout: _Layout, key: dict[Cell, Solved] | None) -> bytes:
    made = Book()
    problem, sheet = layout.problem, made.sheet(LAB)
    formulas = Formulas(problem, layout.homes, layout.givens_range)
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _LABEL_WIDTH)
    sheet.set_column(1, layout.columns, _CELL_WIDTH)
    made.put(sheet, 0, 0, f"{title(problem)}: {'solutions' if key else 'follow along'}", "title")
    made.put(sheet, 1, 0, f"Problem {problem.code}", "note")
    advice = (
        "Click a cell to see its formula. Change a given number, and everything follows."
        if key
        else "Fill in the yellow boxes, with a number or a formula."
    )
    made.put(sheet, 2, 0, advice, "note")
    heights = {0: 26.0}
    for spot in layout.spots:
        row, column, look = spot.row, spot.column, spot.look
        if look in ("step", "prose"):
            sheet.merge_range(row, 0, row, layout.columns, "", made.looks[look])
        if isinstance(spot.content, Cell):
            look = "echo" if look != "answer" and spot.content in labels(problem) else look
            if look == "answer":
                sheet.merge_range(row, 1, row, 3 if spot.content.kind.choice else 2, "", made.looks[look])
                if key and key[spot.content].ranges:
                    accept = formulas.while_unchanged(f"Accept {key[spot.content].accepted}")
                    _put(made, sheet, row, 3, accept, "aside")
            content = _solution(spot, layout, formulas) if key else _given(spot, layout, formulas)
            _put(made, sheet, row, column, content, look)
            continue
        made.put(sheet, row, column, spot.content, look)
        spanned = layout.columns if look in ("step", "prose") else 0
        width = _CELL_WIDTH if column else _LABEL_WIDTH + _CELL_WIDTH * spanned
        lines = math.ceil(len(str(spot.content)) / width)
        heights[row] = max(heights.get(row, 0), _LINE_HEIGHT * max(lines, 1) + (6 if column == 0 else 3))
    for row, height in heights.items():
        sheet.set_row(row, height)
    if key and formulas.working:
        _write_working(made, formulas.working)
    return made.finished()


def _solution(spot: _Spot, layout: _Layout, formulas: Formulas) -> Formula | float:
    problem, cell = layout.problem, spot.content
    assert isinstance(cell, Cell)
    value, home = key_of(problem).exact[cell], layout.homes[cell]
    if cell.kind.given and home == spot.address:
        return float(value)
    if isinstance(value, tuple):
        value = written(tuple(sorted(value, key=problem.position.__getitem__)))
    return Formula(formulas.of(cell) if home == spot.address else home, value)


def _given(spot: _Spot, layout: _Layout, formulas: Formulas) -> Formula | str | float:
    """A given keeps its formula, as a pattern to follow, unless that needs an answer or the working sheet."""
    problem, cell = layout.problem, spot.content
    assert isinstance(cell, Cell)
    if spot.look == "answer" or cell in warm_up(problem):
        return ""
    if label := labels(problem).get(cell):
        return Formula(f'IF({layout.homes[cell]}="","{label}",{layout.homes[cell]})', label)
    solution = _solution(spot, layout, formulas)
    if not isinstance(solution, Formula):
        return solution
    used = set(re.findall(r"\w+!\w+", solution.text))
    needs_more = WORKING in solution.text or any(layout.homes[asked] in used for asked in problem.asked)
    return float(solution.value) if needs_more else solution


def _write_working(made: Book, lines: Sequence[Line]) -> None:
    sheet = made.sheet(WORKING)
    sheet.set_column(0, 0, 38)
    sheet.set_column(1, max(len(cells) for _, cells in lines), _CELL_WIDTH + 6)
    sheet.set_row(0, 26)
    made.put(sheet, 0, 0, "Working", "title")
    for row, (label, cells) in enumerate(lines, 2):
        made.put(sheet, row, 0, label, "note" if label.startswith(" ") else "label")
        for column, cell in enumerate(cells, 1):
            whole = isinstance(cell, Formula) and isinstance(cell.value, int)
            look = "heading" if isinstance(cell, str) else "count" if whole else "working"
            _put(made, sheet, row, column, cell, look)


def _put(made: Book, sheet: Any, row: int, column: int, content: object, look: str) -> None:
    if isinstance(content, Formula):
        text = content.text.replace(f"{sheet.name}!", "")
        sheet.write_formula(row, column, f"={text}", made.looks[look], content.value)
    else:
        made.put(sheet, row, column, content, look)
