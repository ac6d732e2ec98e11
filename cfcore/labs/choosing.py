"""Which cells to ask of a given matrix: sound ones, each feeding the next."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random

from cfcore.labs import rules
from cfcore.labs.cells import PROFILE, STAGE, Cell, neighbours_cell
from cfcore.labs.certificate import Examiner


class Chooser:
    def __init__(self, examiner: Examiner, kinds: Iterable[str], random: Random) -> None:
        self.examiner, self.random = examiner, random
        self.problem, self.exact = examiner.problem, examiner.exact
        self.wanted = Counter(kinds)

    def choices(self) -> Iterator[list[Cell]]:
        """Lists of the wanted kinds of cell, errors apart, in the order of working."""
        at = self.problem.position
        for cells in self._recommendations() if self.problem.profile else self._predictions():
            if len(cells) == sum(n for kind, n in self.wanted.items() if "rmse" not in kind):
                yield sorted(cells, key=lambda cell: (STAGE[cell[0]], [at.get(name, 0) for name in cell[1:]]))

    def _take(self, kind: str, candidates: Iterable[Cell], but: int = 0) -> list[Cell]:
        sound = filter(self.examiner.sound, dict.fromkeys(candidates))
        return list(islice(sound, max(0, self.wanted[kind] - but)))

    def _recommendations(self) -> Iterator[list[Cell]]:
        problem = self.problem
        if not self.examiner.sound(("recommend",)):
            return
        items = self.random.sample(problem.candidates, len(problem.candidates))
        items = [item for item in items if self.examiner.sound(("score", item))]
        if len(items) < self.wanted["score"]:
            return
        sims: list[Cell] = []
        fed: list[str] = []
        for item in items:
            if len(fed) < self.wanted["score"] and (
                found := self._take("sim", self._weights(item, PROFILE), len(sims))
            ):
                sims += found
                fed.append(item)
        scored = list(dict.fromkeys(fed + items))[: self.wanted["score"]]
        if len(sims) == self.wanted["sim"]:
            neighbours = self._take(
                "neighbours", [neighbours_cell(problem.method, item, PROFILE) for item in scored]
            )
            scores: list[Cell] = [("score", item) for item in scored]
            yield [*self._groundwork(sims), *sims, *neighbours, *scores, ("recommend",)]

    def _predictions(self) -> Iterator[list[Cell]]:
        problem, examiner = self.problem, self.examiner
        blanks = [(u, m) for m in problem.items for u in problem.users if u not in problem.rated[m]]
        self.random.shuffle(blanks)
        for user, item in blanks:
            target, (row, column) = ("predict", user, item), problem.row_and_column(user, item)
            neighbours = [neighbours_cell(problem.method, row, column)] * self.wanted["neighbours"]
            if not self._is_full(target) or any(examiner.untested([target, *neighbours])):
                continue
            if not all(map(examiner.sound, [*neighbours, target])):
                continue
            if not (feeding := self._take("sim", self._weights(row, column))):
                continue
            rivals = [
                problem.pair("sim", row, other)
                for other in rules.strengths(self.exact, *neighbours_cell(problem.method, row, column)[1:])
            ]
            others = [("predict", *pair) for pair in sorted(blanks, key=lambda pair: row not in pair)]
            predictions = self._take(
                "predict",
                [target, *filter(self._is_full, others)] if self.wanted["predict"] > 1 else [target],
            )
            later = [
                sim
                for cell in predictions[1:]
                for sim in self._weights(*rules.row_and_column(self.exact, cell))
            ]
            sims = self._take("sim", feeding + later + rivals)
            if len(sims) == self.wanted["sim"]:
                yield [*self._groundwork(sims), *sims, *neighbours, *predictions]

    def _is_full(self, prediction: Cell) -> bool:
        """Every neighbour has a say, and the result is a rating that could be given."""
        method, (low, high) = self.problem.method, self.problem.scale
        terms = rules.prediction_terms(self.exact, *prediction[1:])
        return len(terms) >= min(method.neighbours or 2, 2) and (
            method.combine == "sum" or low < self.exact[prediction] < high
        )

    def _weights(self, row: str, column: str) -> list[Cell]:
        return [
            self.problem.pair("sim", row, term.neighbour) for term in rules.terms(self.exact, row, column)
        ]

    def _groundwork(self, sims: list[Cell]) -> list[Cell]:
        """The means, biases and residuals that go into these similarities."""
        problem, method = self.problem, self.problem.method
        entries = [(row, column) for _, a, b in sims for column in problem.overlap(a, b) for row in (a, b)]
        if method.values != "residual":
            side = (
                method.values in ("item-centred", "user-centred") and method.values[:4] != method.between[:4]
            )
            return self._take("mean", [("mean", entry[side]) for entry in entries])
        pairs = [problem.user_and_item(*entry) for entry in entries]
        self.random.shuffle(pairs)
        residuals = self._take("residual", [("residual", *pair) for pair in pairs])
        baselines = self._take(
            "baseline", [("baseline", *pair) for pair in [*(cell[1:] for cell in residuals), *pairs]]
        )
        return [
            *[("mean",)] * self.wanted["mean"],
            *self._biases(baselines + residuals, pairs),
            *baselines,
            *residuals,
        ]

    def _biases(self, fed: list[Cell], pairs: list[tuple[str, str]]) -> list[Cell]:
        """A user and an item with no rating in common, so that each is one average of printed numbers."""
        problem = self.problem
        names = dict.fromkeys(name for pair in [*(cell[1:] for cell in fed), *pairs] for name in pair)
        for name in names if self.wanted["bias"] else ():
            if self.examiner.sound(("bias", name)):
                opposite = problem.users if name in problem.items else problem.items
                strangers: list[Cell] = [
                    ("bias", other) for other in opposite if other not in problem.rated[name]
                ]
                if len(biases := self._take("bias", [("bias", name), *strangers])) == self.wanted["bias"]:
                    return biases
        return []
