"""Which catalogued mistakes account for a wrong answer, judging by its value alone."""

from functools import reduce
from itertools import islice

from cfcore.grading.habits import gives
from cfcore.grading.key import Answer, Key, same_answer
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.band import HALF_A_HUNDREDTH, Band
from cfcore.sheet.cell import Cell
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.rounding import rounded

_TOO_NARROW_FOR_CHANCE = 0.03


def mistakes_giving(key: Key, cell: Cell, answer: Answer) -> list[Mistake]:
    """Likeliest first."""
    if isinstance(answer, tuple):
        matching = [mistake for mistake, value in key.mistaken(cell) if same_answer(value, answer)]
        return matching or [mistake for mistake in key.catalogue(cell) if _fits(key, mistake, cell, answer)]
    # A slip lands on some mistake's value by chance, so an earlier step's are tried only on a part, which
    # has none of its own. With working they are all tried, since a match is then no chance.
    suspects = key.catalogue(cell, certified_only=bool(cell.kind.mistakes))
    gaps = [(abs(value - answer), mistake) for mistake, value in key.mistaken(cell, suspects)]
    if matching := [mistake for gap, mistake in gaps if gap <= HALF_A_HUNDREDTH + EPSILON]:
        return matching
    near = (
        mistake for gap, mistake in sorted(gaps, key=lambda entry: entry[0]) if gap <= rounding_reach(answer)
    )
    return [*islice((mistake for mistake in near if _gives_when_rounded(key, cell, mistake, answer)), 1)]


def _gives_when_rounded(key: Key, cell: Cell, mistake: Mistake, answer: float) -> bool:
    bands = key.mistaken_bands(cell, mistake)
    if not any(band.holds(answer, HALF_A_HUNDREDTH) for band in bands):
        return False
    # Habits cost far more than a band, and are needed only where a slip could land in the band by chance.
    low, high, _ = cell.kind.range(key.problem)
    is_by_chance = reduce(Band.joined, bands).width > _TOO_NARROW_FOR_CHANCE and low <= answer <= high
    return not is_by_chance or gives(key.mistaken_habits(cell, mistake), rounded(answer))


def _fits(key: Key, mistake: Mistake, cell: Cell, names: tuple[str, ...]) -> bool:
    if mistake.fits:
        return mistake.fits(key.exact, cell, names)
    # Another way of ranking has near ties of its own.
    return not mistake.rule and key.bands.making(mistake).contest(cell).allows(names)


def rounding_reach(value: float) -> float:
    """Rounding does not stray further than this from a mistake's value."""
    return 0.1 + abs(value) / 4
