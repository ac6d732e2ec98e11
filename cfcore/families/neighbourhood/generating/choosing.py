"""The rest of what is asked, chosen once the ratings are known: groundwork, more predictions and errors."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from random import Random

from cfcore.families.neighbourhood.biases import BIAS
from cfcore.families.neighbourhood.conventions import centres_columns
from cfcore.families.neighbourhood.errors import BASELINE_RMSE, RMSE
from cfcore.families.neighbourhood.generating.conditions import Conditions
from cfcore.families.neighbourhood.generating.drawing import steps_of
from cfcore.families.neighbourhood.generating.width_estimate import likely_widths
from cfcore.families.neighbourhood.means import MEAN
from cfcore.families.neighbourhood.neighbours import NEIGHBOURS
from cfcore.families.neighbourhood.predictions import DENOMINATOR, PREDICT
from cfcore.families.neighbourhood.problem import Sheet
from cfcore.families.neighbourhood.recommending import RECOMMEND
from cfcore.families.neighbourhood.residuals import BASELINE, RESIDUAL
from cfcore.families.neighbourhood.similarities import SIM
from cfcore.families.neighbourhood.terms import terms
from cfcore.labs.certificate import passed
from cfcore.sheet.cell import Cell
from cfcore.sheet.ratings import Pair

HELD_OUT = 3
_LEAST_WEIGHT = 0.2
"""Of a further prediction's neighbours together. With less, there is next to nothing to weigh."""
_TRIES_AT_HOLDING_OUT = 20
_LARGEST_ERROR = 0.4
"""As a share of the scale. Held-out ratings lie near their predictions, as real ones would."""


class Chooser:
    def __init__(self, examiner: Conditions, wanted: Counter[str], random: Random) -> None:
        self.examiner, self.wanted, self.random = examiner, wanted, random
        self.problem, self.sheet = examiner.problem, examiner.sheet

    def completed(self, planned: list[Cell]) -> Conditions | None:
        """The draft with every wanted cell asked, in the order of working, if it has sound ones to offer."""
        cells = list(dict.fromkeys(planned + [RECOMMEND()] * self.wanted["recommend"]))
        if not all(self._is_sound(cell) for cell in cells if cell.kind in (NEIGHBOURS, PREDICT, RECOMMEND)):
            return None
        cells += self._groundwork(cells)
        cells += self._further_predictions(cells)
        errors = [kind("test") for kind in (BASELINE_RMSE, RMSE) if self.wanted[kind.name]]
        if len(cells + errors) < self.wanted.total():
            return None
        at, order = self.problem.position, self.problem.family.order
        cells.sort(key=lambda cell: (order[cell.kind], [at.get(name, 0) for name in cell.names]))
        trained = self.examiner.asking(cells)
        if not errors:
            return trained
        # These fail most often, so they are examined before the dear work of holding ratings out.
        central = [cell for cell in cells if cell.kind in (SIM, PREDICT)]
        if not passed(trained.of_rounding(central)) or not (held_out := self._holding_out(cells, errors)):
            return None
        # The training ratings are the same, so all that is worked out from them stands.
        tested = held_out.asking(cells + errors)
        tested.learn_from(trained)
        tested.bands.update(trained.bands)
        tested.cleared = central
        return tested

    def _is_sound(self, cell: Cell) -> bool:
        return passed(self.examiner.of_values([cell])) and passed(self.examiner.of_mistakes(cell))

    def _sound(self, count: int, candidates: Iterable[Cell]) -> list[Cell]:
        return list(islice(filter(self._is_sound, dict.fromkeys(candidates)), count))

    def _groundwork(self, cells: list[Cell]) -> list[Cell]:
        """Means, biases and residuals that go into these similarities."""
        problem, wanted = self.problem, self.wanted
        sims = [cell for cell in cells if cell.kind is SIM]
        entries = [(row, column) for _, (a, b) in sims for column in problem.overlap(a, b) for row in (a, b)]
        if problem.method.values != "residual":
            side = int(centres_columns(problem.method))
            return self._sound(wanted["mean"], [MEAN(entry[side]) for entry in entries])
        pairs = [problem.user_and_item(*entry) for entry in self.random.sample(entries, len(entries))]
        biases = self._biases(pairs, cells) if wanted["bias"] else []
        fed = [cell.names[0] for cell in biases]
        pairs.sort(key=lambda pair: pair[0] not in fed and pair[1] not in fed)
        baselines = self._sound(wanted["baseline"], [BASELINE(*pair) for pair in pairs])
        pairs.sort(key=lambda pair: BASELINE(*pair) not in baselines)
        residuals = self._sound(wanted["residual"], [RESIDUAL(*pair) for pair in pairs])
        return [*[MEAN()] * wanted["mean"], *biases, *baselines, *residuals]

    def _biases(self, pairs: list[Pair], cells: list[Cell]) -> list[Cell]:
        """A user and an item with no rating in common, so that each is one average of printed numbers."""
        problem, used = self.problem, {name for pair in pairs for name in pair}
        # A bias worked by hand is less exact than a printed one, so keep it from the heart of the result.
        central = {name for cell in cells if cell.kind in (SIM, PREDICT) for name in cell.names}
        for pair in sorted(problem.blanks, key=lambda pair: len(central.intersection(pair))):
            names = problem.row_and_column(*pair)[::-1][: self.wanted["bias"]]
            biases = [BIAS(name) for name in names]
            if used.intersection(names) and all(map(self._is_sound, biases)):
                return biases
        return []

    def _further_predictions(self, cells: list[Cell]) -> list[Cell]:
        """Those that use an asked similarity come first."""
        if self.wanted["predict"] < 2:
            return []
        problem, method, fed = self.problem, self.problem.method, {}
        for pair in problem.blanks:
            cell, (row, column) = PREDICT(*pair), problem.row_and_column(*pair)
            sims = [problem.pair(SIM, row, term.neighbour) for term in terms(self.sheet, row, column)]
            if (
                cell not in cells
                and len(sims) >= min(method.neighbours or 2, 2)
                and self.sheet[DENOMINATOR(*pair)] >= _LEAST_WEIGHT
                and all(len(problem.overlap(*sim.names)) >= 2 for sim in sims)
                and (method.combine == "sum" or not self.examiner.is_off_scale(cell))
            ):
                fed[cell] = any(sim in cells for sim in sims)
        return self._sound(self.wanted["predict"] - 1, sorted(fed, key=lambda cell: not fed[cell]))

    def _holding_out(self, cells: list[Cell], errors: list[Cell]) -> Conditions | None:
        """Held-out ratings play no part in training, so they are made up last, for the steadiest blanks."""
        draft, sheet = self.problem, self.sheet
        predictions = [PREDICT(*pair) for pair in draft.blanks]
        widths = dict(zip(predictions, likely_widths(sheet, predictions), strict=True))
        predictions.sort(key=lambda cell: (cell not in cells, widths[cell]))
        clear = (cell for cell in predictions if passed(self.examiner.of_values([cell])))
        pairs = sorted(
            ((user, item) for _, (user, item) in islice(clear, HELD_OUT)),
            key=lambda pair: draft.position[pair[0]],
        )
        if len(pairs) < min(HELD_OUT, len(predictions)):
            return None
        for _ in range(_TRIES_AT_HOLDING_OUT):
            ratings = {pair: self._near(sheet[PREDICT(*pair)]) for pair in pairs}
            problem = replace(draft.with_ratings(ratings), held_out=tuple(pairs))
            examiner = Conditions(Sheet(problem), cautious=True)
            examiner.sheet.update(sheet)
            if all(passed(examiner.of_mistakes(cell)) for cell in [MEAN()] * self.wanted["mean"] + errors):
                return examiner
        return None

    def _near(self, prediction: float) -> float:
        low, high = self.problem.scale
        aim = prediction + self.random.uniform(-_LARGEST_ERROR, _LARGEST_ERROR) * (high - low)
        return min(steps_of(self.problem.scale), key=lambda step: abs(step - aim))
