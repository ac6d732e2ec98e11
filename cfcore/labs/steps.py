"""A problem laid out as a lab: its steps, what each gives and what each asks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cfcore.grading.rounding import short
from cfcore.labs.asking import chooses_neighbours
from cfcore.labs.cells import KINDS, STAGE, Cell
from cfcore.labs.problem import Problem
from cfcore.labs.wording import Lesson, lesson, mean_sides

Entry = Cell | str
"""A cell, whose value is printed unless it is asked, or text to print as it is."""


@dataclass(frozen=True)
class Grid:
    caption: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    entries: tuple[tuple[Entry, ...], ...]

    @staticmethod
    def of(
        caption: str, rows: Sequence[str], columns: Sequence[str], entry: Callable[[str, str], Entry]
    ) -> "Grid":
        entries = tuple(tuple(entry(row, column) for column in columns) for row in rows)
        return Grid(caption, tuple(rows), tuple(columns), entries)


@dataclass(frozen=True)
class Step:
    key: str
    lesson: Lesson
    grids: tuple[Grid, ...]
    asked: tuple[Cell, ...]
    warm_up: tuple[Cell, ...] = ()
    """Checked, but only copied from the text, so they carry no marks."""
    example: Cell | None = None
    """Shown worked."""


@lru_cache(maxsize=256)
def steps(problem: Problem) -> tuple[Step, ...]:
    asked: dict[str, list[Cell]] = {}
    for cell in sorted(problem.asked, key=lambda cell: STAGE[cell[0]]):
        asked.setdefault(KINDS[cell[0]].step, []).append(cell)
    needed = {*asked, *_groundwork(problem, set(asked))}
    return tuple(
        Step(
            key,
            lesson(problem, key),
            tuple(_grids(problem, key, asked.get(key, []))),
            tuple(asked.get(key, ())),
            warm_up(problem) if key == "likes" else (),
            _worked_score(problem) if key == "scores" else None,
        )
        for key in dict.fromkeys(kind.step for kind in KINDS.values())
        if key in needed
    )


def warm_up(problem: Problem) -> tuple[Cell, ...]:
    if not any(cell[0] in ("score", "recommend") for cell in problem.asked):
        return ()
    return tuple(cell for item in problem.items if (cell := ("liked", item)) not in problem.asked)


@lru_cache(maxsize=2048)
def given_cells(problem: Problem) -> frozenset[Cell]:
    """The cells whose values the lab prints."""
    grids = (grid for step in steps(problem) for grid in step.grids)
    printed = frozenset(
        entry for grid in grids for row in grid.entries for entry in row if isinstance(entry, tuple)
    )
    return printed - set(problem.asked)


def ratings_grid(problem: Problem) -> Grid:
    """Held-out ratings stand in brackets."""

    def entry(row: str, column: str) -> str:
        user, item = problem.user_and_item(row, column)
        rating = problem.rating(user, item)
        if rating is None:
            return ""
        return short(rating) if item in problem.rated[user] else f"({short(rating)})"

    caption = "Ratings (held out in brackets)" if problem.held_out else "Ratings"
    return Grid.of(caption, *_down_and_across(problem), entry)


def _down_and_across(problem: Problem) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What is compared runs down the side, except that the lecture's tables have a row for each user."""
    if problem.method.values == "residual":
        return problem.users, problem.items
    return problem.rows, problem.columns


def _groundwork(problem: Problem, asked: set[str]) -> list[str]:
    """Steps that the asked ones build on, shown even when they ask for nothing."""
    method, needed = problem.method, []
    if "recommendation" in asked or "scores" in asked:
        needed += ["likes", "scores"]
    if "errors" in asked and any(cell[0] in ("rmse", "mse") for cell in problem.asked):
        needed += ["predictions"]
    if {"scores", "predictions", "neighbours"} & {*asked, *needed}:
        needed += ["similarities"] + ["neighbours"] * chooses_neighbours(method)
    if "similarities" in {*asked, *needed}:
        needed += ["residuals"] * (method.values == "residual") + ["means"] * bool(mean_sides(method))
    return needed + ["means"] * ("residuals" in {*asked, *needed})


def _worked_score(problem: Problem) -> Cell | None:
    return next((cell for item in problem.candidates if (cell := ("score", item)) not in problem.asked), None)


def _strip(caption: str, kind: str, names: Sequence[str]) -> Grid:
    return Grid.of(caption, [""], names, lambda _, name: (kind, name))


def _grids(problem: Problem, step: str, asked: list[Cell]) -> list[Grid]:
    method = problem.method
    match step:
        case "means" if (
            any(cell[0] in ("bias", "baseline", "residual") for cell in problem.asked)
            or method.values == "residual"
        ):
            return [
                Grid("Mean", ("",), ("All ratings",), ((("mean",),),)),
                _strip("Users' biases", "bias", problem.users),
                _strip("Movies' biases", "bias", problem.items),
            ]
        case "means":
            sides = {"items": ("Movies' means", problem.items), "users": ("Users' means", problem.users)}
            return [_strip(sides[side][0], "mean", sides[side][1]) for side in mean_sides(method)]
        case "residuals":
            return [
                Grid.of(
                    "Residuals",
                    problem.users,
                    problem.items,
                    lambda u, m: ("residual", u, m) if m in problem.rated[u] else "",
                )
            ]
        case "similarities":
            return [
                Grid.of("Similarities", problem.rows, problem.rows, lambda a, b: problem.pair("sim", a, b))
            ]
        case "recommendation":
            return [_strip("Scores", "score", problem.candidates)]
        case "predictions" if asked:
            return _prediction_grids(problem, asked)
        case "errors":
            return [_errors_grid(problem, part, asked) for part in dict.fromkeys(cell[1] for cell in asked)]
    return []


def _prediction_grids(problem: Problem, asked: list[Cell]) -> list[Grid]:
    """What the neighbours bring and what they are added to, so that nobody need scroll back for it."""
    method = problem.method
    columns = list(dict.fromkeys(problem.row_and_column(user, item)[1] for _, user, item in asked))
    from_baseline = method.combine == "offset" and method.values == "residual"

    def brought(column: str, row: str) -> Entry:
        if row not in problem.rated[column]:
            return ""
        return (
            ("residual", *problem.user_and_item(row, column))
            if from_baseline
            else short(problem.rated[column][row])
        )

    grids = [Grid.of("Residuals" if from_baseline else "Ratings", columns, problem.rows, brought)]
    if from_baseline:
        pairs = {f"{user}, {item}": ("baseline", user, item) for _, user, item in asked}
        grids.append(Grid.of("Baseline", [""], list(pairs), lambda _, label: pairs[label]))
    elif method.combine == "offset":
        grids.append(_strip("Means", "mean", problem.rows))
    return grids


def _errors_grid(problem: Problem, part: str, asked: list[Cell]) -> Grid:
    guesses = {"Baseline": "baseline"} if any(cell[0].startswith("baseline") for cell in asked) else {}
    guesses |= {"Prediction": "predict"} if any(cell[0] in ("rmse", "mse") for cell in asked) else {}
    pairs = problem.pairs(part)
    return Grid(
        "Held-out ratings" if part == "test" else "Training ratings",
        tuple(f"{user}, {item}" for user, item in pairs),
        ("Rating", *guesses),
        tuple(
            (short(problem.rating(*pair) or 0), *((kind, *pair) for kind in guesses.values()))
            for pair in pairs
        ),
    )
