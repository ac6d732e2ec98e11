"""What makes a problem fair to mark. Each condition is written once, for the generator and for staff."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from cfcore.grading.band import HALF_A_HUNDREDTH
from cfcore.grading.rounding import fixed, rounded
from cfcore.labs import rules
from cfcore.labs.bands import BandSheet
from cfcore.labs.cells import NAMING_KINDS, STAGE, Cell, name_of, neighbours_cell
from cfcore.labs.key import TOLERANCE, Key, same_answer
from cfcore.labs.mistakes import Mistake, mistakes_for
from cfcore.labs.problem import Problem
from cfcore.labs.sheet import Sheet
from cfcore.recommender.arithmetic import EPSILON

WINNING_MARGIN = 0.05
SHORTEST_NORM = 0.5
STRONGEST_SIMILARITY = 0.98
WIDEST_BAND = 0.06
"""On a scale of 1 to 5. Longer scales are allowed more in proportion."""


class Weakness(NamedTuple):
    condition: str
    """Tells the generator which option to blame."""
    sentence: str


def weaknesses(problem: Problem) -> list[str]:
    """What stands between this problem and its certificate, in plain words. None at all means certified."""
    return list(dict.fromkeys(weakness.sentence for weakness in Examiner(problem).weaknesses()))


class Examiner:
    """Weaknesses come lazily and the cheapest first, so that the generator can stop at the first."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.method = problem, problem.method
        self.key = Key.of(problem)
        self.exact = self.key.exact
        self.is_lecture = self.method.values == "residual"
        self._mistaken_sheets: dict[Mistake, Sheet] = {}
        self._mistaken_bands: dict[Mistake, BandSheet] = {}
        self._sound: dict[Cell, bool] = {}

    def weaknesses(self, cells: list[Cell] | None = None) -> Iterator[Weakness]:
        asked = list(self.problem.asked) if cells is None else cells
        yield from self.of_matrix()
        for cell in asked:
            if not self._sound.get(cell):
                yield from self.of_values(cell)
        yield from self.untested(asked)
        for cell in sorted(asked, key=lambda cell: -STAGE[cell[0]]):
            yield from self.of_rounding(cell)

    def of_matrix(self) -> Iterator[Weakness]:
        problem, rated = self.problem, self.problem.rated
        for name, ratings in rated.items():
            if not ratings:
                yield Weakness("sparse", f"{name} has no ratings.")
            elif len(ratings) == 1 and (name in problem.rows or name in problem.items):
                yield Weakness("sparse", f"{name} has only one rating, and needs two.")
        linked = [next(name for name in rated if rated[name])]
        for name in linked:
            linked += [other for other in rated[name] if other not in linked]
        if apart := [name for name in rated if rated[name] and name not in linked]:
            yield Weakness("sparse", f"No chain of ratings links {linked[0]} to {apart[0]}.")

    def sound(self, cell: Cell) -> bool:
        """As far as exact values can tell."""
        if cell not in self._sound:
            self._sound[cell] = not any(self.of_values(cell))
        return self._sound[cell]

    def of_values(self, cell: Cell) -> Iterator[Weakness]:
        if cell[0] == "sim":
            yield from self._of_similarity(cell)
        for contest in self._contests(cell):
            yield from self.of_contest(contest)
        if cell[0] == "predict" and not rules.prediction_terms(self.exact, *cell[1:]):
            yield Weakness("sparse", f"{name_of(cell)}: no neighbour has the rating that is needed.")
        yield from self._of_mistakes(cell)

    def _of_similarity(self, cell: Cell) -> Iterator[Weakness]:
        _, a, b = cell
        if (shared := len(self.problem.overlap(a, b))) < 2:
            have = "only one rating" if shared else "no rating"
            yield Weakness("sparse", f"{name_of(cell)}: {a} and {b} have {have} in common, and need two.")
            return
        for norm in rules.cosine_parts(self.exact, a, b)[1:]:
            if (length := self.exact[norm]) < (SHORTEST_NORM if self.is_lecture else EPSILON):
                why = "so rounding sways the cosine" if length > EPSILON else "so there is no angle"
                yield Weakness("flat", f"{name_of(cell)}: the norm of {norm[1]} is {fixed(length)}, {why}.")
        if self.is_lecture and abs(d := self.exact[cell]) > STRONGEST_SIMILARITY:
            yield Weakness("flat", f"{name_of(cell)} is {fixed(d)}, so near ±1 that it can be guessed.")

    def _contests(self, cell: Cell) -> list[Cell]:
        """The choices by ranking that a cell rests on."""
        if cell[0] in NAMING_KINDS:
            scores = rules.scores(self.exact) if cell[0] == "recommend" else ()
            return [cell, *chain.from_iterable(self._contests(("score", item)) for item in scores)]
        if cell[0] in ("score", "predict", "numerator", "denominator"):
            return [neighbours_cell(self.method, *rules.row_and_column(self.exact, cell))]
        if cell[0] in ("rmse", "mse"):
            return [self._contests(("predict", *pair))[0] for pair in self.problem.pairs(cell[1])]
        return []

    def of_contest(self, cell: Cell) -> Iterator[Weakness]:
        if cell[0] == "recommend":
            standing, places = rules.scores(self.exact), 1
        elif self.method.neighbours is None and self.method.rank != "positive":
            return
        else:
            standing = rules.strengths(self.exact, *cell[1:])
            places = self.method.neighbours or len(standing)
        order = rules.ranked(standing)
        if cell[0] == "neighbours" and self.method.rank == "positive":
            for name in order[:places]:
                if abs(standing[name]) < WINNING_MARGIN:
                    near = f"{name} at {fixed(standing[name])} is too close to the cut-off at 0"
                    yield Weakness("tie", f"{name_of(cell)}: {near}.")
            order = [name for name in order if standing[name] > -WINNING_MARGIN]
        if len(order) > places:
            winner, loser = order[places - 1 : places + 1]
            if standing[winner] - standing[loser] < WINNING_MARGIN:
                yield Weakness(
                    "tie",
                    f"{name_of(cell)}: {winner} at {fixed(standing[winner])} and {loser} at "
                    f"{fixed(standing[loser])} are less than {WINNING_MARGIN} apart.",
                )
        if self.is_lecture and cell[0] == "neighbours":
            for name in order:
                yield from self._of_similarity(self.problem.pair("sim", cell[1], name))

    def _made(self, mistake: Mistake, cell: Cell) -> Any:
        """What the mistake gives, or None if it changes nothing."""
        sheet = self._mistaken_sheets.get(mistake)
        if sheet is None:
            sheet = self._mistaken_sheets[mistake] = mistake.made_on(self.exact)
        value = sheet[cell]
        return None if value is None or same_answer(cell, value, self.exact[cell]) else value

    def _mistaken(self, cell: Cell) -> Iterator[tuple[Mistake, Any]]:
        for mistake in reversed(mistakes_for(self.method, cell[0], True)):
            if (value := self._made(mistake, cell)) is not None:
                yield mistake, value

    def _of_mistakes(self, cell: Cell) -> Iterator[Weakness]:
        right, seen = self.exact[cell], list[tuple[Mistake, Any]]()
        naming = cell[0] in NAMING_KINDS
        for mistake, value in self._mistaken(cell):
            if not naming and abs(value - right) <= _clearance(cell):
                yield _too_close(cell, mistake, value, right)
                continue
            for other, its_value in seen:
                gap = 0.02 if mistake.public or other.public else 0.01
                alike = same_answer(cell, value, its_value) if naming else abs(value - its_value) <= gap
                if alike and other.id != mistake.id:
                    yield Weakness(
                        "mistakes",
                        f"{name_of(cell)}: {mistake.name} gives {_shown(value)} and {other.name} gives "
                        f"{_shown(its_value)}, so they cannot be told apart.",
                    )
            seen.append((mistake, value))

    def untested(self, asked: list[Cell]) -> Iterator[Weakness]:
        """A classic mistake that changes no answer would earn full marks."""
        problem = self.problem
        predictions = [cell for cell in asked if cell[0] == "predict"]
        if self.is_lecture and predictions and self.method.combine == "offset":
            if not any(map(self._is_instructive, predictions)):
                uses = " and uses both a similar and an opposite neighbour" * _can_mix_signs(problem)
                yield Weakness("signs", f"No asked prediction lies inside the scale{uses}.")
        for kind in dict.fromkeys(cell[0] for cell in asked):
            cells = [cell for cell in asked if cell[0] == kind]
            for mistake in mistakes_for(self.method, kind, True):
                # A mistake is tested where it is made, not in the cells that inherit it.
                if not mistake.public or not _can_show(mistake, kind, problem):
                    continue
                if all(self._made(mistake, cell) is None for cell in cells):
                    yield Weakness(
                        "untested",
                        f"{mistake.name[0].upper()}{mistake.name[1:]} changes no asked {_PLURALS[kind]}, "
                        "so it would go unnoticed.",
                    )

    def _is_instructive(self, cell: Cell) -> bool:
        low, high = self.problem.scale
        signs = {term.weight > 0 for term in rules.prediction_terms(self.exact, *cell[1:])}
        return low < self.exact[cell] < high and (len(signs) == 2 or not _can_mix_signs(self.problem))

    def of_rounding(self, cell: Cell) -> Iterator[Weakness]:
        """What only the bands can tell."""
        if cell[0] in NAMING_KINDS:
            if len(in_doubt := self.key.bands.contest(cell).outlook()[1]) > 1:
                names = " and ".join(in_doubt[:2])
                yield Weakness("tie", f"{name_of(cell)}: rounding can change the order of {names}.")
            return
        band, (low, high) = self.key.bands[cell], self.problem.scale
        if (
            self.is_lecture
            and cell[0] == "sim"
            and band.width > WIDEST_BAND * max(1, (high - low) / 4) + EPSILON
        ):
            yield Weakness(
                "rounding",
                f"{name_of(cell)}: rounding alone can give anything from {fixed(band.low)} to "
                f"{fixed(band.high)}, which is too wide a range.",
            )
        for mistake, value in self._mistaken(cell):
            typed = rounded(value)
            # Whoever gets 0.70 may type 0.7, and must not hear that it is right so far.
            margin = 0.05 if typed == rounded(value, 1) else _clearance(cell) - HALF_A_HUNDREDTH
            if (
                band.holds(typed, margin)
                or band.holds(value, TOLERANCE)
                or (mistake.public and band.meets(self._band_under(mistake)[cell], TOLERANCE))
            ):
                yield _too_close(cell, mistake, value, band.value)

    def _band_under(self, mistake: Mistake) -> BandSheet:
        if mistake not in self._mistaken_bands:
            self._mistaken_bands[mistake] = mistake.made_on(self.key.bands)
        return self._mistaken_bands[mistake]


_PLURALS = {"sim": "similarity", "score": "score", "neighbours": "neighbourhood", "predict": "prediction"}


def _clearance(cell: Cell) -> float:
    """The tolerance and the typing, and in later cells the rounding of the answers that they carry."""
    return TOLERANCE + HALF_A_HUNDREDTH + (0 if cell[0] in ("sim", "mean") else 0.01)


def _can_oppose(problem: Problem) -> bool:
    method = problem.method
    return (method.values != "raw" or problem.scale[0] < 0) and method.rank != "positive"


def _can_mix_signs(problem: Problem) -> bool:
    method = problem.method
    return _can_oppose(problem) and method.weights != "equal" and method.neighbours != 1


def _can_show(mistake: Mistake, kind: str, problem: Problem) -> bool:
    """Under some methods a classic mistake is no mistake at all."""
    method = problem.method
    match mistake.id, kind:
        case "signed-neighbours", "neighbours":
            standing = (
                len(problem.profile) if problem.profile and method.pool == "rated" else len(problem.rows) - 1
            )
            return _can_oppose(problem) and (method.neighbours or standing) < standing
        case (("signed-denominator" | "absolute-numerator"), "predict"):
            return (
                _can_oppose(problem)
                and method.weights != "equal"
                and (method.neighbours, method.rank) != (1, "signed")
            )
        case "divide-by-count", "predict":
            return method.weights != "equal"
        case "divide-by-count", "score":
            return len(problem.profile) > 1 and method.neighbours != 1
    return kind == "sim"


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else ", ".join(value) if isinstance(value, tuple) else fixed(value)


def _too_close(cell: Cell, mistake: Mistake, value: float, right: float) -> Weakness:
    return Weakness(
        "mistakes", f"{name_of(cell)}: {mistake.name} gives {fixed(value)} here, too close to {fixed(right)}."
    )
