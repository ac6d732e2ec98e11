"""Users and movies as points in a plane, which move as the student keeps stepping."""

from collections.abc import Callable, Sequence
from typing import Any

from cfcore.explain import charts
from cfcore.families.latent_factors.problem import Problem, Sheet
from cfcore.families.latent_factors.training import ROUNDS, Factors, Round, training
from cfcore.families.rmse import MOST_ERRORS
from cfcore.sheet.cell import Cell
from cfcore.sheet.layout import Picture
from cfcore.sheet.rounding import fixed
from cfcore.sheet.words import listed

_TITLE = "Users and movies in one plane"
_LEAP = 5
_PARTED = 0.1
"""How far the test error must have climbed from its lowest before we call that overfitting."""


def keep_stepping(sheet: Sheet, knows: Callable[[Cell], bool], wanted: str) -> list[Picture]:
    """`wanted` is a number of rounds. The first would show the answers, so stepping waits for them."""
    problem = sheet.problem
    reading = (
        "Each point is a pair of factors. A user likes the movies that lie far out in their own direction."
    )
    if len(problem.ks) != 2:
        reading = (
            "Each point is placed by its first two factors."
            if problem.ks[1:]
            else "There is only one factor."
        )
    missing = [cell for cell in problem.asked if not knows(cell)]
    if missing or len(problem.pairs("train")) > MOST_ERRORS:
        start = [{name: list(row) for name, row in problem.factors.items()}]
        unlock = " Get every answer right, and you can carry on the training here." if missing else ""
        return [Picture(_TITLE, _plane(problem, start), reading + unlock)]
    hidden, rounds = training(problem)
    last = len(rounds) - 1
    done = next((count for count in range(last + 1) if str(count) == wanted), 0)
    a_round = (
        "steps once on each rating" if problem.method.by_gradient else "gives each entry its best value once"
    )
    buttons = {
        "One more round": min(done + 1, last),
        f"{_LEAP} more": min(done + _LEAP, last),
        "Start again": 0,
    }
    which = listed([f"{user}'s rating of {item}" for user, item in hidden[:_LEAP]])
    hiding = f" This training starts afresh, and hides {which}{', among others' if hidden[_LEAP:] else ''}."
    return [
        Picture(
            f"{_TITLE}: round {done}",
            _plane(problem, [each.factors for each in rounds[: done + 1]]),
            f"{reading} A round {a_round}.",
            buttons={label: str(count) for label, count in buttons.items()},
        ),
        Picture(
            "Error on the training ratings, and on hidden ones",
            _curves(rounds[: done + 1]),
            _outcome(rounds[: done + 1], ran_away=done == last < ROUNDS) + (hiding if hidden else ""),
        ),
    ]


def _outcome(rounds: Sequence[Round], ran_away: bool) -> str:
    now, tests = rounds[-1], [each.test for each in rounds if each.test is not None]
    words = f"The training RMSE is {fixed(now.train)}" + (
        f", and the test RMSE {fixed(tests[-1])}." if tests else "."
    )
    if ran_away:
        return f"{words} From here the factors grow without end. A smaller rate, or a ridge, would hold them."
    if tests and tests[-1] > min(tests) + _PARTED and now.train < rounds[tests.index(min(tests))].train:
        return (
            f"{words} The test error was lowest at round {tests.index(min(tests))}. Since then the factors "
            "have fitted the known ratings better and predicted worse: that is overfitting. Stop early, or "
            "add a ridge."
        )
    return f"{words} Only the test error says how good the recommendations are." if tests else words


def _plane(problem: Problem, history: Sequence[Factors]) -> charts.Figure:
    def along(k: int, name: str) -> list[float]:
        return [round(table[name][k], 3) if k < len(problem.ks) else 0 for table in history]

    data: list[dict[str, Any]] = []
    for side, names, colour, symbol, place in (
        ("Users", problem.users, charts.BLUE, "circle", "top center"),
        ("Movies", problem.items, charts.ORANGE, "diamond", "bottom center"),
    ):
        trail = {"mode": "lines", "line": {"color": colour, "width": 1}, "opacity": 0.45, "showlegend": False}
        data += [{"x": along(0, name), "y": along(1, name), **trail} for name in names if history[1:]]
        spots: dict[tuple[float, float], list[str]] = {}
        for name in names:
            spots.setdefault((along(0, name)[-1], along(1, name)[-1]), []).append(name)
        data.append(
            {
                "name": side,
                "x": [x for x, _ in spots],
                "y": [y for _, y in spots],
                "text": [charts.label(", ".join(here)) for here in spots.values()],
                "mode": "markers+text",
                "textposition": place,
                "cliponaxis": False,
                "marker": {"color": colour, "symbol": symbol, "size": 11},
            }
        )
    return charts.figure(
        data,
        300,
        showlegend=True,
        xaxis={"title": {"text": "Factor 1"}, "rangemode": "tozero"},
        yaxis={"title": {"text": "Factor 2"}, "rangemode": "tozero", "scaleanchor": "x"},
    )


def _curves(rounds: Sequence[Round]) -> charts.Figure:
    lines = (
        ("Training", [each.train for each in rounds], charts.GREEN, "solid"),
        ("Test", [each.test for each in rounds], charts.RED, "dash"),
    )
    data = [
        {"name": name, "y": heights, "mode": "lines+markers", "line": {"color": colour, "dash": dash}}
        for name, heights, colour, dash in lines
    ]
    return charts.figure(
        data,
        300,
        showlegend=True,
        xaxis={"title": {"text": "Round"}, "range": [-0.3, max(2 * _LEAP, len(rounds))]},
        yaxis={"title": {"text": "RMSE"}, "rangemode": "tozero"},
    )
