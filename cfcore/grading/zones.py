"""Whether an answer is right, wrong, or one that two decimals cannot decide."""

from enum import Enum, auto

import numpy as np

from cfcore.grading.diagnosis import mistakes_giving
from cfcore.grading.habits import PLAIN, Values, gives
from cfcore.grading.key import Answer, Key, same_answer
from cfcore.sheet.band import HALF_A_HUNDREDTH
from cfcore.sheet.cell import Cell
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.problem_file import TOLERANCE
from cfcore.sheet.rounding import rounded

_HALF_A_THOUSANDTH = 0.0005
_BESIDE_THE_BAND = 0.04
"""Rounding moves a mistake's value about as far as it moves the right one, and at most this much further."""


class Zone(Enum):
    RIGHT = auto()
    SHARED = auto()
    """Honest rounding gives it, but so does a known mistake."""
    FREAK = auto()
    """Only rounding that goes the wrong way at every step gives it."""
    WRONG = auto()


def zone(key: Key, cell: Cell, answer: Answer, tolerance: float) -> Zone:
    if isinstance(answer, tuple):
        return _of_names(key, cell, answer)
    exact = key.exact[cell]
    if rounded(answer) == rounded(exact) and abs(answer - exact) <= max(tolerance, HALF_A_HUNDREDTH):
        return Zone.RIGHT
    if not any(band.holds(answer, tolerance) for band in key.bands_of(cell)):
        return Zone.WRONG
    is_usual = any(band.holds(answer, tolerance) for band in key.ranges(cell))
    # Staff who widen the tolerance have chosen to accept whatever lands inside it.
    if is_usual and tolerance > TOLERANCE:
        return Zone.RIGHT
    rivals = _mistakes_near(key, cell, answer)
    if not rivals:
        return Zone.RIGHT if is_usual else Zone.FREAK
    honest = key.habits.values_of(cell)
    if is_usual:
        return _against(rivals, honest, answer)
    return Zone.SHARED if gives(honest, answer, tolerance + TOLERANCE) else Zone.WRONG


def _mistakes_near(key: Key, cell: Cell, answer: float) -> dict[Mistake, Values]:
    """This step's mistakes that can have the answer's two decimals, and what they give."""
    reach = key.bands[cell].width + _BESIDE_THE_BAND
    near = {
        mistake: key.mistaken_habits(cell, mistake)[: None if mistake.public else PLAIN]
        for mistake, value in key.mistaken(cell, key.rivals(cell))
        if abs(value - answer) <= reach
    }
    return {mistake: values for mistake, values in near.items() if gives(values, rounded(answer))}


def _against(rivals: dict[Mistake, Values], honest: Values, answer: float) -> Zone:
    """An answer within reach of honest work, which these mistakes can give too."""
    typed = rounded(answer)
    if typed != answer:
        # More digits than two can tell them apart.
        by_mistake = gives(np.hstack(list(rivals.values())), answer, _HALF_A_THOUSANDTH)
        if by_mistake and not gives(honest, answer):
            return Zone.WRONG
        if not by_mistake and gives(honest, answer, _HALF_A_THOUSANDTH):
            return Zone.RIGHT
    exact = honest[0]
    if all(abs(values[0] - exact) <= TOLERANCE for values in rivals.values()):
        # People often cut a number short, and a mistake this close cannot be told from that.
        honest = np.append(np.trunc(exact * 100) / 100, honest[:PLAIN])
    elif any(mistake.public or gives(values[:1], typed) for mistake, values in rivals.items()):
        honest = honest[:PLAIN]
    return Zone.RIGHT if gives(honest, typed) else Zone.SHARED


def _of_names(key: Key, cell: Cell, names: tuple[str, ...]) -> Zone:
    if same_answer(names, key.exact[cell]):
        return Zone.RIGHT
    if not key.bands.contest(cell).allows(names):
        return Zone.WRONG
    if key.contest(cell).allows(names):
        return Zone.RIGHT
    return Zone.WRONG if any(same_answer(names, value) for _, value in key.mistaken(cell)) else Zone.FREAK


def is_cut_short(key: Key, cell: Cell, answer: Answer) -> bool:
    """Whether right work gives this if every step drops its third decimal, and no known mistake does."""
    if isinstance(answer, tuple) or not any(
        band.holds(answer, _BESIDE_THE_BAND) for band in key.bands_of(cell)
    ):
        return False  # too far off to be worth working out the habits, which is slow
    return gives(key.habits.cut_short(cell), answer) and not mistakes_giving(key, cell, answer)


def is_plausible(key: Key, cell: Cell, answer: Answer, tolerance: float) -> bool:
    """Whether to believe an undecided answer where the student cannot be asked for more, as on paper.

    The worst that rounding can do is too generous for that: on a short vector it lets 0.66 pass for 0.51.
    """
    if isinstance(answer, tuple) or any(band.holds(answer, tolerance) for band in key.ranges(cell)):
        return True
    honest = key.habits.values_of(cell)
    return bool(honest.min() - tolerance - TOLERANCE <= answer <= honest.max() + tolerance + TOLERANCE)


def accepts(key: Key, cell: Cell, answer: Answer, tolerance: float) -> bool:
    return zone(key, cell, answer, tolerance) is Zone.RIGHT
