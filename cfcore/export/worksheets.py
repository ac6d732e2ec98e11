"""Worksheets and worked keys to print: each a single HTML file that needs nothing else."""

import base64
import re
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

from markupsafe import Markup

from cfcore.export.questions import answer_key
from cfcore.export.templating import environment
from cfcore.labs.key import TOLERANCE
from cfcore.labs.problem import Problem
from cfcore.labs.steps import Grid
from cfcore.labs.wording import rounding_rule

_templates = environment()
_EMS_ACROSS_A_COLUMN = 40
"""In the smallest type that is still comfortable. A wider table gets the whole width of the page."""
_TAG, _LINE = re.compile(r"<[^>]*>|\s"), re.compile(r"<(?:tr|p|h2|mfrac|caption)\b")
_POINTS = (6.8, 10.0)
_ROOM = {"worksheet.html": 1270, "key.html": 1340}
"""Points × length^0.6 that fill a side of Letter paper, as found by printing each lab in a broad typeface."""


def worksheets_and_keys(problems: Iterable[Problem], tolerance: float = TOLERANCE) -> tuple[str, str]:
    worksheets, keys = [], []
    for number, problem in enumerate(problems, 1):
        worksheets.append(_sheet("worksheet.html", problem, number=number, rule=rounding_rule(tolerance)))
        keys.append(_sheet("key.html", problem, number=number, key=answer_key(problem, tolerance)))
    return _document("Worksheets", worksheets), _document("Keys", keys)


class _Sheet(NamedTuple):
    code: str
    body: Markup
    points: float
    """The size of its type."""


def _sheet(template: str, problem: Problem, **values: object) -> _Sheet:
    """A longer problem is set in smaller type, so that it keeps to one side of paper."""
    helpers = {"ems": _ems, "folded": _folded, "is_wide": _is_wide}
    body = _templates.get_template(template).render(values | helpers, problem=problem)
    length = len(_TAG.sub("", body)) + 40 * len(_LINE.findall(body)) + 1300 * body.count('class="wide"')
    points = min(max(_ROOM[template] / length**0.6, _POINTS[0]), _POINTS[1])
    return _Sheet(problem.code, Markup(body), round(points, 1))


def _is_wide(grids: Iterable[Grid]) -> bool:
    return any(_ems(piece) > _EMS_ACROSS_A_COLUMN for grid in grids for piece in _folded(grid))


def _folded(grid: Grid) -> list[Grid]:
    """A long table of one row is cut in halves, to stand one above the other."""
    if len(grid.rows) > 1 or _ems(grid) <= _EMS_ACROSS_A_COLUMN:
        return [grid]
    half = (len(grid.columns) + 1) // 2
    first = Grid(grid.caption, grid.rows, grid.columns[:half], (grid.entries[0][:half],))
    return _folded(first) + _folded(Grid("", grid.rows, grid.columns[half:], (grid.entries[0][half:],)))


def _ems(grid: Grid) -> int:
    """How wide a table may be in a broad typeface, with its names broken at spaces."""

    def width(name: str) -> float:
        return min(max([0, *map(len, name.split())]), 14) * 0.66 + 0.9

    return round(max(map(width, grid.rows)) + sum(max(width(name), 4.1) for name in grid.columns))


def _document(heading: str, sheets: list[_Sheet]) -> str:
    font = base64.b64encode(files("cfcore.labs").joinpath("maths.woff2").read_bytes()).decode()
    return _templates.get_template("document.html").render(heading=heading, sheets=sheets, font=font)
