"""Mistakes in choosing neighbours."""

from cfcore.labs import rules
from cfcore.labs.mistakes.mistake import Mistake, can_oppose
from cfcore.labs.problem import Problem
from cfcore.labs.sheet import Sheet


def _with_itself(sheet: Sheet, row: str, *column: str) -> tuple[str, ...]:
    return (row, *rules.neighbours(sheet, row, *column))[: sheet.method.neighbours]


def _weakest(sheet: Sheet, *names: str) -> tuple[str, ...] | None:
    ranking, places = rules.ranked(rules.strengths(sheet, *names)), sheet.method.neighbours
    return tuple(ranking[::-1][:places]) if places and places < len(ranking) else None


def _some_are_left_out(problem: Problem) -> bool:
    method = problem.method
    standing = len(problem.profile) if problem.profile and method.pool == "rated" else len(problem.rows) - 1
    return (method.neighbours or standing) < standing


MISTAKES = (
    Mistake(
        "signed-neighbours",
        "ranking by signed similarity",
        "Did you rank by d with its sign? An opposite {row} counts too: rank by |d|.",
        "neighbours",
        settings={"rank": "signed"},
        when=lambda m: m.rank == "absolute",
        cells=("neighbours", "predict"),
        public=True,
        can_show=lambda problem: can_oppose(problem) and _some_are_left_out(problem),
    ),
    Mistake(
        "absolute-neighbours",
        "ranking by |d|",
        "Did you rank by |d|? This method wants the most similar, so keep the signs.",
        "neighbours",
        settings={"rank": "absolute"},
        cells=("neighbours", "predict"),
    ),
    Mistake(
        "own-neighbour",
        "counting a row as its own neighbour",
        "Did you count the {row} itself? Nothing is its own neighbour.",
        "neighbours",
        _with_itself,
        fits=lambda s, cell, names: cell[1] in names,
    ),
    wrong_pool := Mistake(
        "wrong-pool",
        "choosing from the wrong pool",
        "Did you choose a {row} that lacks the rating needed? Only those that have it may stand.",
        "neighbours",
        lambda s, row, *_: rules.neighbours(s, row),
        when=lambda m: m.pool == "rated",
        fits=lambda s, cell, names: not set(names) <= {cell[1], *rules.strengths(s, *cell[1:])},
    ),
    *(
        Mistake(
            wrong_pool.id,
            wrong_pool.name,
            "Did you choose the neighbours from the wrong {row}s? Check who may stand in this method.",
            "neighbours",
            settings={"pool": pool},
            cells=("predict",),
        )
        for pool in ("rated", "all")
    ),
    Mistake(
        "lowest-chosen",
        "choosing the weakest",
        "Did you choose the weakest? Neighbours come from the top of the ranking.",
        "neighbours",
        _weakest,
    ),
)
