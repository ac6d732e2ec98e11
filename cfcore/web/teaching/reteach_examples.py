"""A misconception's example, as HTML to project."""

from cfcore.course.reteaching.misconceptions import Misconception, WrongOption
from cfcore.explain.worked import on_paper, worked
from cfcore.web import templating
from cfcore.web.lab.tables import grid_html


def example_html(found: Misconception, title: str) -> str:
    macros = templating.macros("reteach.html")
    if isinstance(found, WrongOption):
        return str(macros.wrong_option(found, title))
    problem = found.problem
    grids = [grid_html(grid, on_paper(problem), {}) for grid in (problem.givens, *problem.more_givens)]
    html = macros.known_mistake(found, title, grids, worked(problem, found.cell).lines)
    return found.part.nouns.in_html(str(html), problem.position)
