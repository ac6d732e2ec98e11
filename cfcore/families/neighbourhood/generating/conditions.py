"""What makes a neighbourhood problem fair, beyond keeping its mistakes apart."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import and_
from typing import Any

from cfcore.families.neighbourhood.conventions import chooses_neighbours, is_lecture
from cfcore.families.neighbourhood.errors import OF_PREDICTIONS
from cfcore.families.neighbourhood.neighbours import NEIGHBOURS, can_oppose, standing
from cfcore.families.neighbourhood.predictions import PREDICT, prediction_terms
from cfcore.families.neighbourhood.problem import Problem, Sheet
from cfcore.families.neighbourhood.recommending import RECOMMEND, rivals
from cfcore.families.neighbourhood.similarities import SIM, divisors, measure_of
from cfcore.labs.certificate import Check, Examiner
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.cell import Cell

WINNING_MARGIN = 0.05
# The lecture's residuals are small and rounded three times on the way, so its method has stricter conditions.
SHORTEST_NORM = 0.5
STRONGEST_SIMILARITY = 0.98
WIDEST_BAND = 0.06
"""On a scale of 1 to 5. A longer scale is allowed more in proportion."""
_USUAL_SWAY, _SWAY_OF_RESIDUALS = 0.006, 0.025
"""How far rounding tends to move an answer, which a cautious examiner allows for before it has the bands."""


def of_blanks(problem: Problem, cells: Iterable[Cell]) -> Iterator[Check]:
    """What depends only on who rated what."""
    for name, ratings in problem.rated.items():
        if not ratings:
            yield Check(True, "sparse", None, "{} has no ratings", (name,))
        elif len(ratings) == 1 and (name in problem.rows or name in problem.items):
            yield Check(True, "sparse", None, "{} has only one rating, and needs two", (name,))
    if len(islands := problem.islands) > 1:
        yield Check(
            True, "sparse", None, "No chain of ratings links {} to {}", (islands[0][0], islands[1][0])
        )
    for cell in cells:
        if cell.kind is SIM and (shared := len(problem.overlap(*cell.names))) < 2:
            have = "only one rating" if shared else "no rating"
            yield Check(
                True, "sparse", cell, "{} and {} have {} in common, and need two", (*cell.names, have)
            )


def can_mix_signs(problem: Problem) -> bool:
    """Whether a prediction can use a similar and an opposite neighbour together."""
    return can_oppose(problem) and problem.method.weights != "equal" and problem.method.neighbours != 1


class Conditions(Examiner[Problem]):
    def __init__(self, sheet: Sheet, cautious: bool = False) -> None:
        super().__init__(sheet)
        if cautious:
            self.slack = _SWAY_OF_RESIDUALS if self.method.values == "residual" else _USUAL_SWAY
        if is_lecture(self.method):
            low, high = self.problem.scale
            self.widest = WIDEST_BAND * max(1, (high - low) / 4)

    def of_givens(self, cells: list[Cell]) -> Iterator[Check]:
        return of_blanks(self.problem, cells)

    def of_values(self, cells: list[Cell]) -> Iterator[Check]:
        for choice in dict.fromkeys(choice for cell in cells for choice in self._choices_under(cell)):
            if choice.kind is RECOMMEND or chooses_neighbours(self.method):
                yield from self._of_choice(choice)
        similarities = [cell for cell in cells if cell.kind is SIM]
        for cell in cells:
            if cell.kind is NEIGHBOURS and is_lecture(self.method):
                others = standing(self.problem, *cell.names)
                similarities += [self.problem.pair(SIM, cell.names[0], other) for other in others]
            if cell.kind is PREDICT and not prediction_terms(self.sheet, *cell.names):
                yield Check(True, "sparse", cell, "no neighbour has the rating that is needed")
        for cell in dict.fromkeys(similarities):
            if self.problem.overlap(*cell.names):
                yield from self._of_similarity(cell)

    def of_coverage(self, cells: list[Cell]) -> Iterator[Check]:
        predictions = [cell for cell in cells if cell.kind is PREDICT]
        if predictions and is_lecture(self.method):
            uses = " and uses both a similar and an opposite neighbour" if can_mix_signs(self.problem) else ""
            dull = reduce(and_, (self.is_off_scale(cell) | self.is_one_sided(cell) for cell in predictions))
            wording = "No asked prediction lies inside the scale{}"
            yield Check(dull, "signs", None, wording, (uses,), bears_on_marks=False)
        yield from super().of_coverage(cells)

    def _choices_under(self, cell: Cell) -> list[Cell]:
        """The choices by ranking that a cell rests on."""
        if cell.kind.rests_on:
            return [cell.kind.rests_on(self.sheet, *cell.names)]
        sums: Iterable[Cell] = ()
        if cell.kind is RECOMMEND:
            sums = rivals(self.problem, *cell.names).values()
        elif cell.kind in OF_PREDICTIONS:
            sums = [PREDICT(*pair) for pair in self.problem.pairs(*cell.names)]
        below = [choice for each in sums for choice in self._choices_under(each)]
        return [*below, cell] if cell.kind.choice else below

    def _of_choice(self, cell: Cell) -> Iterator[Check]:
        assert cell.kind.choice
        contest, winners = cell.kind.choice.contest(self.sheet, *cell.names), self.sheet[cell]
        strengths = contest.strengths
        losers = [name for name in strengths if name not in winners]
        if contest.positive_only:
            wording = "{} at {} is too close to the cut-off at 0"
            has_room = len(winners) < (contest.places or len(strengths))
            for name in [*winners, *(losers if has_room else ())]:
                lead = strengths[name] if name in winners else -strengths[name]
                yield Check(lead < WINNING_MARGIN, "tie", cell, wording, (name, strengths[name]))
        wording = f"{{}} at {{}} is less than {WINNING_MARGIN} ahead of {{}} at {{}}"
        if_level = f"{{0}} and {{2}} are level at {{1}}, and one must lead by {WINNING_MARGIN}"
        for winner in winners:
            for loser in losers:
                high, low = strengths[winner], strengths[loser]
                too_close = high - low < WINNING_MARGIN + EPSILON
                yield Check(too_close, "tie", cell, wording, (winner, high, loser, low), if_level=if_level)

    def _of_similarity(self, cell: Cell) -> Iterator[Check]:
        lecture = is_lecture(self.method)
        why = "so rounding sways the cosine" if lecture else f"so {measure_of(self.method).when_flat}"
        for part in divisors(self.method, *cell.names):
            length = self.sheet[part]
            too_short = length < (SHORTEST_NORM if lecture else 0) + EPSILON
            values = part.kind.noun, part.names[0], length, why
            yield Check(too_short, "flat", cell, "the {} of {} is {}, {}", values)
        if lecture:
            d = self.sheet[cell]
            guessable = abs(d) > STRONGEST_SIMILARITY - EPSILON
            yield Check(guessable, "flat", cell, "it is {}, and a value at or near ±1 can be guessed", (d,))

    def is_off_scale(self, prediction: Cell) -> Any:
        (low, high), value = self.problem.scale, self.sheet[prediction]
        return (value <= low + EPSILON) | (value >= high - EPSILON)

    def is_one_sided(self, prediction: Cell) -> Any:
        """Whether its neighbours are all similar or all opposite, where the method would allow a mix."""
        weights = [term.weight for term in prediction_terms(self.sheet, *prediction.names)]
        none_above = reduce(and_, (weight <= EPSILON for weight in weights), True)
        none_below = reduce(and_, (weight >= -EPSILON for weight in weights), True)
        return can_mix_signs(self.problem) and (none_above | none_below)
