"""Which cells a problem asks for when its file does not say."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from cfcore.labs.cells import PROFILE, Cell, neighbours_cell

if TYPE_CHECKING:
    from cfcore.labs.problem import Problem
    from cfcore.recommender.method import Method

SIMILARITIES = 3
SCORES = 8


def recommends(method: Method) -> bool:
    """Whether its lab ends in a recommendation for a new user. The others predict ratings."""
    return method.combine == "sum" and method.between == "items"


def chooses_neighbours(method: Method) -> bool:
    return method.neighbours is not None or method.rank == "positive"


def centres_columns(method: Method) -> bool:
    """Whether the means run across what is compared, as users' do in the adjusted cosine of items."""
    return method.values == ("user-centred" if method.between == "items" else "item-centred")


def uses_means(method: Method) -> bool:
    return method.values in ("item-centred", "user-centred") or (
        method.combine == "offset" and method.values != "residual"
    )


def ladder(method: Method, rows: int, likes: int) -> tuple[list[str], list[str], list[str]]:
    """The kinds of cell that a generated problem asks for: always, usually, and as mastery grows."""
    essential = ["sim", *["neighbours"] * chooses_neighbours(method)]
    if recommends(method):
        essential += ["score", "recommend"]
        usual, further = "sim score sim score", "sim score sim"
        room = {"sim": (rows - likes) * likes * 2 // 3, "score": rows - likes}
    else:
        essential += ["predict"]
        usual, further = "sim predict", "sim predict"
        room = {"sim": rows - 2, "predict": rows - 2}
    if method.values == "residual":
        usual = "residual mean " + usual.replace("predict", "") + " baseline bias bias"
        usual += " baseline_rmse rmse" * (method.combine != "sum")
        further = "residual baseline residual sim"
    elif uses_means(method):
        usual, further = f"mean {usual} mean", f"mean {further}"
    rungs = [essential]
    for kinds in (usual, further):
        rungs.append([])
        for kind in kinds.split():
            if sum(rung.count(kind) for rung in rungs) < room.get(kind, rows):
                rungs[-1].append(kind)
    return essential, rungs[1], rungs[2]


def default_ask(problem: Problem) -> list[Cell]:
    """A few cells from each step of the method, leading up to one result."""
    if problem.profile and problem.candidates and problem.method.combine == "sum":
        return _for_recommendation(problem)
    unrated = [(u, m) for m in problem.items for u in problem.users if problem.rating(u, m) is None]
    targets = list(problem.held_out) or unrated or problem.pairs("train")
    user, item = max(targets, key=lambda pair: min(len(problem.rated[name]) for name in pair))
    return _for_prediction(problem, user, item)


def _for_recommendation(problem: Problem) -> list[Cell]:
    candidates = problem.candidates[:SCORES]
    needed = [problem.pair("sim", item, liked) for item in candidates for liked in problem.profile]
    similarities = _best_overlapping(problem, needed)
    return [
        *_groundwork(problem, similarities),
        *similarities,
        *_neighbourhood(problem, candidates[0], PROFILE),
        *(("score", item) for item in candidates),
        ("recommend",),
    ]


def _for_prediction(problem: Problem, user: str, item: str) -> list[Cell]:
    row, column = problem.row_and_column(user, item)
    others = [other for other in problem.rows if other != row]
    useful = [other for other in others if column in problem.rated[other]] or others
    similarities = _best_overlapping(problem, [problem.pair("sim", row, other) for other in useful])
    kinds = ["baseline_rmse", "rmse"] if problem.method.values == "residual" else ["rmse"]
    errors: list[Cell] = [(kind, "test") for kind in kinds]
    return [
        *_groundwork(problem, similarities),
        *similarities,
        *_neighbourhood(problem, row, column),
        ("predict", user, item),
        *(errors if problem.held_out and problem.method.combine != "sum" else []),
    ]


def every_similarity(problem: Problem) -> list[Cell]:
    return [("sim", a, b) for a, b in combinations(problem.rows, 2)]


def _best_overlapping(problem: Problem, cells: list[Cell]) -> list[Cell]:
    best = sorted(cells, key=lambda cell: -len(problem.overlap(cell[1], cell[2])))[:SIMILARITIES]
    return [cell for cell in cells if cell in best]


def _neighbourhood(problem: Problem, row: str, column: str) -> list[Cell]:
    return [neighbours_cell(problem.method, row, column)] if chooses_neighbours(problem.method) else []


def _groundwork(problem: Problem, similarities: list[Cell]) -> list[Cell]:
    """The means, biases and residuals that the first similarity needs."""
    method = problem.method
    if not similarities:
        return []
    _, a, b = similarities[0]
    shared = problem.overlap(a, b)
    if method.values == "residual":
        user, item = problem.user_and_item(a, shared[0]) if shared else problem.pairs("train")[0]
        return [("mean",), *_two_biases(problem, user), ("baseline", user, item), ("residual", user, item)]
    if centres_columns(method):
        return [("mean", column) for column in shared[:2]]
    if uses_means(method):
        return [("mean", a), ("mean", b)]
    return []


def _two_biases(problem: Problem, first_choice: str) -> list[Cell]:
    """A user and an item with no rating in common, so that each bias is one average of printed numbers."""
    rated = problem.rated
    for user in (first_choice, *problem.users):
        for item in problem.items:
            if rated[user] and rated[item] and item not in rated[user]:
                return [("bias", user), ("bias", item)]
    return [("bias", first_choice)]
