"""Whether a problem can be marked fairly, and if not, why."""

from collections.abc import Iterator

from cfcore.grading.band import HALF_A_HUNDREDTH
from cfcore.grading.rounding import rounded
from cfcore.labs.bands import BandSheet
from cfcore.labs.cells import NAMING_KINDS, Cell
from cfcore.labs.generating.conditions import Check, Examiner, clearance, is_lecture, of_blanks, too_close
from cfcore.labs.key import TOLERANCE, same_answer
from cfcore.labs.mistakes import Mistake
from cfcore.labs.problem import Problem
from cfcore.labs.sheet import Sheet
from cfcore.recommender.arithmetic import EPSILON

WIDEST_BAND = 0.06
"""On a scale of 1 to 5. A longer scale is allowed more in proportion."""


def weaknesses(problem: Problem) -> list[str]:
    """What stands between this problem and its certificate, in plain words. None at all means certified."""
    return list(dict.fromkeys(check.sentence for check in failures(problem)))


def failures(problem: Problem, known: Sheet | None = None) -> Iterator[Check]:
    """The cheapest to find come first. A sheet of the same training ratings saves working them again."""
    examiner, cells = Examiner(Sheet(problem)), list(problem.asked)
    examiner.sheet.update(known or {})
    for checks in (of_blanks(problem, cells), examiner.checks(cells), _of_rounding(examiner, cells)):
        yield from (check for check in checks if check.failed)


def of_widths(bands: BandSheet, cells: list[Cell]) -> Iterator[Check]:
    low, high = bands.problem.scale
    widest = WIDEST_BAND * max(1, (high - low) / 4)
    for cell in cells if is_lecture(bands.problem) else ():
        if cell[0] not in NAMING_KINDS:
            band, wording = bands[cell], "rounding alone can give anything from {} to {}, too wide a range"
            yield Check(band.width > widest + EPSILON, "rounding", cell, wording, (band.low, band.high))


def _of_rounding(examiner: Examiner, cells: list[Cell]) -> Iterator[Check]:
    """What only the bands can tell."""
    problem = examiner.problem
    bands, numeric = BandSheet(problem), [cell for cell in cells if cell[0] not in NAMING_KINDS]
    yield from of_widths(bands, cells[::-1])
    for cell in cells:
        if cell[0] in NAMING_KINDS and len(in_doubt := bands.contest(cell).outlook()[1]) > 1:
            yield Check(True, "tie", cell, "rounding can change the order of {}", (tuple(in_doubt),))
    mistaken_bands: dict[Mistake, BandSheet] = {}
    for cell in numeric:
        band = bands[cell]
        for mistake, value in examiner.mistaken(cell).items():
            if same_answer(cell, value, band.value):
                continue
            typed = rounded(value)
            margin = 0.05 if typed == rounded(value, 1) else clearance(cell[0]) - HALF_A_HUNDREDTH
            accepted = band.holds(typed, margin) or band.holds(value, TOLERANCE)
            if mistake.public and not accepted:
                if mistake not in mistaken_bands:
                    mistaken_bands[mistake] = mistake.made_on(bands)
                accepted = band.meets(mistaken_bands[mistake][cell], TOLERANCE)
            if accepted:
                yield too_close(True, cell, mistake, value, band.value)
