"""Questions on what a cosine can and cannot see."""

from collections.abc import Iterator
from itertools import combinations, islice
from statistics import pvariance

from cfcore.explain.tutor import row_of
from cfcore.explain.worked import worked
from cfcore.families.neighbourhood.conventions import centres, centres_columns
from cfcore.families.neighbourhood.problem import Sheet
from cfcore.families.neighbourhood.values import VALUE
from cfcore.recommender import formulas
from cfcore.sheet.cell import Cell
from cfcore.sheet.layout import Why
from cfcore.sheet.rounding import fixed, rounded, short

_MOST_PAIRS = 30
_OPPOSITE, _UNRELATED, _POSITIVE = "It is −1", "It is 0", "It is positive"


def why(sheet: Sheet, _printed: list[Cell]) -> Iterator[Why]:
    method = sheet.method
    centred_on_itself = centres(method) and not centres_columns(method) and method.values != "residual"
    if centred_on_itself and (method.between == "items" or method.values == "pair-centred"):
        yield from _opposite_once_centred(sheet)
    if centres(method) and method.norms == "overlap" and method.values != "pair-centred":
        yield from _one_co_rater(sheet)
    yield from _opposite_once_centred(sheet) if centres(method) else _raw_opposite(sheet)


def _cosine(a: list[float], b: list[float]) -> float:
    return float(formulas.cosine(formulas.dot(a, b), formulas.norm(a), formulas.norm(b)))


def _mirror_images(sheet: Sheet) -> Iterator[tuple[str, list[float], list[float]]]:
    """A sentence on a row and its upside-down twin, with the two rows. The most varied come first."""
    problem = sheet.problem
    low, high = problem.scale
    rows = {row: list(problem.rated[row].values()) for row in problem.rows}
    varied = [row for row, stars in rows.items() if len(set(stars)) > 1 and low >= 0]
    for row in sorted(varied, key=lambda row: -pvariance(rows[row])):
        flipped = [low + high - stars for stars in rows[row]]
        sentence = (
            f"{row}'s ratings are {row_of(rows[row])}. Imagine the exact opposite {problem.nouns['row']}, "
            f"with each {short(high)} turned into a {short(low)} and so on: {row_of(flipped)}."
        )
        yield sentence, rows[row], flipped


def _raw_opposite(sheet: Sheet) -> Iterator[Why]:
    for sentence, stars, flipped in _mirror_images(sheet):
        if rounded(cosine := _cosine(stars, flipped)) > 0:
            yield Why(
                f"{sentence} What is the cosine of these two rows of stars?",
                {
                    _OPPOSITE: "We would like it to be. But a negative cosine needs a negative product in "
                    "the dot product, and no rating is below 0.",
                    _UNRELATED: "That needs every product to be 0, as when two rows have no rating in "
                    "common.",
                    _POSITIVE: "Stars times stars is never negative, so neither is the dot product.",
                },
                _POSITIVE,
                f"It is {fixed(cosine)}, for perfect opposites. Raw cosines are never negative, so a raw "
                f"cosine cannot say “opposite”, only “less alike”. Subtracting the mean first mends that.",
            )


def _opposite_once_centred(sheet: Sheet) -> Iterator[Why]:
    for sentence, stars, flipped in _mirror_images(sheet):
        a, b = ([each - formulas.mean(row) for each in row] for row in (stars, flipped))
        yield Why(
            f"{sentence} Their raw cosine is {fixed(_cosine(stars, flipped))}. What is it after we subtract "
            "each row's own mean?",
            {
                _OPPOSITE: "Wherever one row is above its mean, the other is just as far below its own.",
                _UNRELATED: "0 means that one row tells us nothing about the other. Here it tells us "
                "everything.",
                _POSITIVE: "It was, while every entry was positive. Centring makes the low ratings negative.",
            },
            _OPPOSITE,
            f"No product in the dot product is positive any more, and the cosine is {short(_cosine(a, b))}. "
            "The disagreement was there all along, and centring shows it.",
        )


def _one_co_rater(sheet: Sheet) -> Iterator[Why]:
    problem = sheet.problem
    for a, b in islice(combinations(problem.rows, 2), _MOST_PAIRS):
        for column in problem.overlap(a, b)[:2]:
            cells = [VALUE(*problem.user_and_item(row, column)) for row in (a, b)]
            x, y = (rounded(sheet[cell]) for cell in cells)
            unlike = min(abs(x), abs(y)) > 0.1 and x * y > 0 and max(x / y, y / x) > 2
            if unlike and all(worked(problem, cell).shows.isdisjoint(problem.asked) for cell in cells):
                yield Why(
                    f"Suppose that {a} and {b} overlapped only at {column}, where their values are "
                    f"{fixed(x)} and {fixed(y)}. What would the cosine be?",
                    {
                        "Near 0": "That is what so little evidence deserves. But a cosine does not count "
                        "evidence.",
                        "About a half": "The numbers differ in size, but dividing by the norms removes size.",
                        "Exactly 1": "With one entry each, both arrows lie along the same line.",
                    },
                    "Exactly 1",
                    f"The dot product and the norms cancel, and leave {short(_cosine([x], [y]))}. One "
                    f"rating in common always gives 1 or −1, so it proves nothing. Real systems shrink a "
                    f"similarity towards 0 when few ratings stand behind it.",
                )
