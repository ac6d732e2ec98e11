"""What a function's results come to: right, one of the lab's mistakes, or something else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from cfcore.families.neighbourhood.conventions import centres
from cfcore.families.neighbourhood.means import ZEROS_IN_MEAN
from cfcore.families.neighbourhood.predictions import PREDICT
from cfcore.families.neighbourhood.problem import Sheet
from cfcore.families.neighbourhood.programs.calling import Function, Outcome, Spelling, call
from cfcore.families.neighbourhood.programs.cases import Case
from cfcore.families.neighbourhood.scores import SCORE
from cfcore.families.neighbourhood.similarities import SIM
from cfcore.recommender.arithmetic import EPSILON, ratio
from cfcore.sheet.mistake import Mistake, from_parts

_CLOSE = 1e-4
"""Room for single precision, and for a small constant added to a denominator."""
_OF_THE_EYE = ("wrong-axis", "wrong-pair", "term-left-out")
"""Slips in reading a printed table, which a program does not make."""
_TIED_SHARE = 0.15
"""A mistake can make ties where the method has none, and a program may break them either way."""
_STARTS = 6
"""How many failing cases are cut down, in search of the smallest."""

_BLANKS_AS_RATINGS = Mistake(
    "blanks-as-ratings",
    "taking blanks for ratings of 0",
    "Did you take the blanks for ratings of 0? Leave them out of this step.",
    "value",
)
_NO_BRACKETS = Mistake(
    "no-brackets",
    "multiplying by the second norm",
    "Did you leave out the brackets around the two norms? In `dot / a * b`, b multiplies.",
    "sim",
    from_parts("sim", lambda dot, a, b: ratio(dot, a) * b),
)


@dataclass(frozen=True)
class Attempt:
    """A function tried on every case, with the ratings spelled in one way."""

    function: Function
    spelling: Spelling
    cases: Sequence[Case]

    @cached_property
    def outcomes(self) -> dict[Case, Outcome]:
        return {case: call(self.function, case, self.spelling) for case in self.cases}

    @cached_property
    def failing(self) -> list[Case]:
        return [case for case in self.cases if not self._gives(self.outcomes[case], case, case.sheet)]

    @cached_property
    def mistake(self) -> Mistake | None:
        """The first that accounts for every result. A program makes its mistake every time."""
        return next(filter(self._accounts_for_all, _suspects(self.cases[0])), None) if self.failing else None

    @property
    def is_understood(self) -> bool:
        if self.mistake and self.mistake.fits and self.spelling.blank != 0:
            return False  # NaNs upset any ranking, and many wrong choices fit such a mistake
        return not self.failing or self.mistake is not None

    @property
    def mostly_runs(self) -> bool:
        return 2 * sum(not outcome.fault for outcome in self.outcomes.values()) > len(self.cases)

    @property
    def misses_the_blanks(self) -> bool:
        """Whether it takes this spelling's blanks for ratings."""
        return self.mistake is not None and _is_about_blanks(self.mistake)

    def smallest_failure(self) -> tuple[Case, Outcome]:
        """A failing case from which no user, item or rating can go without the failure changing."""
        starts = sorted(self.failing, key=lambda case: case.size)[:_STARTS]
        return min(map(self._cut_down, starts), key=lambda found: found[0].size)

    def _cut_down(self, case: Case) -> tuple[Case, Outcome]:
        outcome = self.outcomes[case]
        while smaller := next(self._failing_alike(case, outcome), None):
            case, outcome = smaller
        return case, outcome

    def _failing_alike(self, case: Case, outcome: Outcome) -> Iterator[tuple[Case, Outcome]]:
        for smaller in case.smaller():
            if not smaller.is_clear:
                continue
            found = call(self.function, smaller, self.spelling)
            is_alike = found.fault == outcome.fault and not self._gives(found, smaller, smaller.sheet)
            if is_alike and (self.mistake is None or self._makes(self.mistake, found, smaller)):
                yield smaller, found

    def _accounts_for_all(self, mistake: Mistake) -> bool:
        # Where a mistake leads to a division by 0, a program gives no number to compare.
        numbers = [case for case in self.cases if self.outcomes[case].value is not None]
        failures = [case for case in self.failing if self.outcomes[case].value is not None]
        if 2 * len(failures) < len(self.failing):
            return False
        kind = self.cases[0].cell.kind
        groups = [failures] if mistake.fits and mistake.changes == kind.name else [failures, numbers]
        for group in groups:
            misses = (case for case in group if not self._makes(mistake, self.outcomes[case], case))
            allowed = 0 if kind is SIM else int(_TIED_SHARE * len(group))
            if next(islice(misses, allowed, None), None):
                return False
        return True

    def _makes(self, mistake: Mistake, outcome: Outcome, case: Case) -> bool:
        problem = case.problem
        if mistake.fits and mistake.changes == case.cell.kind.name and outcome.value is not None:
            return mistake.fits(case.sheet, case.cell, (problem.items[int(outcome.value)],))
        if not _is_about_blanks(mistake):
            return self._gives(outcome, case, case.sheet.making(mistake))
        filled = Sheet(problem.with_ratings(dict.fromkeys(problem.blanks, 0.0)))
        pins = {cell: filled[cell] for cell in case.sheet if cell.kind is SIM}
        return self._gives(outcome, case, case.sheet.variant(SIM, pins=pins))

    def _gives(self, outcome: Outcome, case: Case, sheet: Sheet) -> bool:
        wanted = sheet[case.cell]
        if outcome.value is None or wanted is None:
            return False
        if case.cell.kind.choice:
            return bool(case.problem.items[int(outcome.value)] == wanted[0])
        return bool(abs(outcome.value - wanted) <= self._rounding + _CLOSE * max(1, abs(wanted)))

    @cached_property
    def _rounding(self) -> float:
        """A function may round its result, to two decimals or more."""
        values = [outcome.value for outcome in self.outcomes.values() if outcome.value is not None]
        for decimals in (2, 3):
            if all(abs(value - round(value, decimals)) < EPSILON for value in values):
                return float(0.5 * 10**-decimals)
        return 0


def _is_about_blanks(mistake: Mistake) -> bool:
    """Only a program can fill every blank with 0, so the sheet has no rule or setting for it."""
    return not (mistake.rule or mistake.settings)


def _suspects(case: Case) -> list[Mistake]:
    """The cell's own mistakes, likeliest first, and then those of the steps before it."""
    problem, (kind, names) = case.problem, case.cell
    kinds = [kind, *([PREDICT if names else SCORE] if kind.choice else []), SIM]
    listed = dict.fromkeys(m for each in kinds for m in problem.family.mistakes_for(problem.method, each))
    blanks = replace(ZEROS_IN_MEAN, rule=None) if centres(problem.method) else _BLANKS_AS_RATINGS
    in_code = [blanks, _NO_BRACKETS] if problem.method.measure == "cosine" else [blanks]
    return [*(mistake for mistake in listed if mistake.id not in _OF_THE_EYE), *in_code]
