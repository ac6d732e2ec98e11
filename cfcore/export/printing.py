"""Papers and their worked keys to print: each a single HTML file that needs nothing else."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files

from markupsafe import Markup

from cfcore.export.answer_table import blank_table
from cfcore.export.papers import Paper
from cfcore.export.progress import Progress, no_progress, reporting
from cfcore.export.questions import answer_key
from cfcore.export.templating import environment
from cfcore.sheet.layout import Grid
from cfcore.sheet.steps import Step, rounding_rule

_EMS_BESIDE_TEXT, _EMS_ACROSS_A_PAGE = 31, 51
"""The widest table that leaves room for text beside it, and the widest that fits a page of A4."""


def printed_files(papers: Sequence[Paper], progress: Progress) -> dict[str, bytes]:
    sheets, keys = papers_and_keys(papers, progress)
    return {
        "worksheets.html": sheets.encode(),
        "keys.html": keys.encode(),
        "answer-table.xlsx": blank_table(papers),
    }


def papers_and_keys(papers: Sequence[Paper], progress: Progress = no_progress) -> tuple[str, str]:
    sheets, keys = [], []
    for paper in reporting(papers, progress):
        sheets.append(_templates.get_template("paper.html").render(paper=paper))
        keys.append(_templates.get_template("key.html").render(paper=paper))
    return _printable(f"{papers[0].noun.title()}s", papers, sheets), _printable("Keys", papers, keys)


def _printable(heading: str, papers: Sequence[Paper], articles: list[str]) -> str:
    return _templates.get_template("printable.html").render(
        heading=heading,
        papers=papers,
        articles=map(Markup, articles),
        maths=_font("cfcore.explain", "maths.woff2"),
        text=_font("cfcore.export", "text.woff2"),
    )


def _font(package: str, name: str) -> str:
    """Carried in the file, so that a paper takes the same room on every computer."""
    return base64.b64encode(files(package).joinpath(name).read_bytes()).decode()


def without_repeats(steps: Iterable[Step]) -> list[Step]:
    """A paper is in view all at once, so a table that only repeats an earlier one goes."""
    seen: set[object] = set()
    kept = []
    for step in steps:
        cells = {grid: set(grid.cells()) for grid in step.grids}
        new = tuple(grid for grid, shown in cells.items() if not (shown and shown <= seen))
        kept.append(replace(step, grids=new))
        seen.update(*cells.values())
    return kept


def is_wide(grids: Iterable[Grid]) -> bool:
    return any(_ems(grid) > _EMS_BESIDE_TEXT for grid in grids)


def across_a_page(grid: Grid) -> list[Grid]:
    """A table that is too wide for a page is cut into several, since type is never made smaller."""
    if len(grid.columns) < 2 or _ems(grid) <= _EMS_ACROSS_A_PAGE:
        return [grid]
    half = (len(grid.columns) + 1) // 2
    halves = grid.keeping_columns(grid.columns[:half]), grid.keeping_columns(grid.columns[half:])
    return [piece for each in halves for piece in across_a_page(each)]


def _ems(grid: Grid) -> int:
    """How wide a table may be, with its names broken at spaces."""

    def width(name: str) -> float:
        return min(max([0, *map(len, name.split())]), 14) * 0.57 + 0.9

    return round(max(map(width, grid.rows)) + sum(max(width(name), 3.2) for name in grid.columns))


_templates = environment()
_templates.globals |= {
    helper.__name__: helper for helper in (without_repeats, is_wide, across_a_page, answer_key, rounding_rule)
}
