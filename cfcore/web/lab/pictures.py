"""A lab's pictures. Each is drawn only from cells that are given or already answered."""

import math
from collections.abc import Callable
from typing import Any

from cfcore.course.boxes import Work
from cfcore.grading.rounding import fixed
from cfcore.labs import rules
from cfcore.labs.asking import every_similarity
from cfcore.labs.cells import PROFILE, Cell, name_of
from cfcore.labs.key import key_of
from cfcore.labs.tracing import trace
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import EPSILON
from cfcore.web import charts

Picture = dict[str, Any]
_MOST_CHOICES = 120


def _picture(title: str, figure: charts.Figure | None, words: str, **more: object) -> Picture:
    return {"title": title, "figure": figure, "words": words, **more}


def _angle(work: Work, wanted: str) -> Picture:
    title, problem = "The angle", work.problem
    pairs = {name_of(cell): cell for cell in every_similarity(problem)[:_MOST_CHOICES] if work.knows(cell)}
    if not pairs:
        return _picture(title, None, "Get a similarity right to see its angle.")
    chosen = wanted if wanted in pairs else next(iter(pairs))
    choices = {"choices": {name: f"{a} and {b}" for name, (_, a, b) in pairs.items()}, "chosen": chosen}
    _, a, b = pairs[chosen]
    sheet = key_of(problem).exact
    dot, norm_a, norm_b = (sheet[part] for part in rules.cosine_parts(sheet, a, b))
    if min(norm_a, norm_b) <= EPSILON:
        return _picture(title, None, "One of these vectors has no length, so there is no angle.", **choices)
    cosine = formulas.cosine(dot, norm_a, norm_b)
    angle = math.acos(max(-1, min(1, cosine)))
    # Length plays no part in a cosine, and would give away a norm.
    tips = {a: (1.0, 0.0), b: (math.cos(angle), math.sin(angle))}
    hidden = {"visible": False}
    figure = charts.arrows(
        tips,
        220,
        xaxis=hidden | {"range": [min(0, cosine) - 0.2, 1.2]},
        yaxis=hidden | {"range": [-0.25, 1.2]},
    )
    words = f"{a} and {b} are {math.degrees(angle):.0f}° apart, and the cosine of that is {fixed(cosine)}."
    return _picture(title, figure, words, **choices)


def _heatmap(work: Work) -> Picture:
    problem, sheet = work.problem, key_of(work.problem).exact
    cells = [[problem.pair("sim", a, b) for b in problem.rows] for a in problem.rows]
    values = [[sheet[cell] if work.knows(cell) else None for cell in row] for row in cells]
    never_negative = problem.method.values == "raw" and problem.scale[0] >= 0
    figure = charts.heatmap(values, problem.rows, problem.rows, 0 if never_negative else -1, 1)
    return _picture(
        "The table as a heatmap", figure, "Darker is stronger. A gap fills in when you get it right."
    )


def _knows_all(work: Work, cell: Cell, row: str, column: str) -> bool:
    """A result's picture shows its neighbours and their weights too."""
    sheet = key_of(work.problem).exact
    weights = [work.problem.pair("sim", row, term.neighbour) for term in rules.terms(sheet, row, column)]
    chosen = [other for other in work.problem.asked if other[:2] == ("neighbours", row)]
    return all(map(work.knows, [cell, *weights, *chosen]))


def _scores(work: Work, _wanted: str) -> list[Picture]:
    title, problem, sheet = "Each score, from its parts", work.problem, key_of(work.problem).exact
    items = [item for item in problem.candidates if _knows_all(work, ("score", item), item, PROFILE)]
    if not items:
        return [_picture(title, None, "Get a score and its similarities right to see it built up.")]
    amounts = [{t.neighbour: t.weight * t.value for t in rules.terms(sheet, item, PROFILE)} for item in items]
    parts = {liked: [amount.get(liked, 0.0) for amount in amounts] for liked in problem.profile}
    totals = ", ".join(f"{item} {fixed(sheet['score', item])}" for item in items)
    more = " The others join as you get them right." if len(items) < len(problem.candidates) else ""
    return [
        _picture(
            title, charts.stacked(items, parts), f"Unrounded, the scores so far come to: {totals}.{more}"
        )
    ]


def _prediction(work: Work, wanted: str) -> list[Picture]:
    title, problem = "How the prediction is built", work.problem
    groundwork = all(
        work.knows(cell) for cell in problem.asked if cell[0] in ("mean", "bias", "baseline", "residual")
    )
    ready = {
        name_of(cell): cell
        for cell in problem.asked
        if cell[0] == "predict" and groundwork and _knows_all(work, cell, *problem.row_and_column(*cell[1:]))
    }
    if not ready:
        return [_picture(title, None, "Get a prediction and the steps before it right to see it built up.")]
    chosen = wanted if wanted in ready else next(iter(ready))
    traced = trace(key_of(problem).exact, *ready[chosen][1:])
    choices = {name: f"{user} and {item}" for name, (_, user, item) in ready.items()}
    return [
        _picture(
            title, charts.waterfall(traced), charts.trace_in_words(traced), choices=choices, chosen=chosen
        )
    ]


BY_STEP: dict[str, Callable[[Work, str], list[Picture]]] = {
    "similarities": lambda work, wanted: [_angle(work, wanted), _heatmap(work)],
    "scores": _scores,
    "predictions": _prediction,
}
