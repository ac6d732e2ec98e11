"""How a lab's result moves when one rating changes, for any family that starts from ratings."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from cfcore.explain import charts
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.cell import Cell
from cfcore.sheet.layout import Picture
from cfcore.sheet.ratings import RATING, Pair, RatingsProblem
from cfcore.sheet.remembered import remembered
from cfcore.sheet.rounding import fixed, short
from cfcore.sheet.sheet import Sheet
from cfcore.sheet.words import listed

_MOST_RATINGS = 60
"""Offered to choose from."""
_MOST_TRIED = 16
"""In the search for a telling rating to start with. Each costs two whole solutions."""
_MOST_STOPS = 10
_TITLE = "What if one rating changed?"


def one_rating_changed(
    problem: RatingsProblem,
    knows: Callable[[Cell], bool],
    wanted: str,
    results: Sequence[Cell],
    choice: Cell | None = None,
    ignores_stars: bool = False,
    remark: Callable[[list[float]], str] = lambda values: "",
) -> Picture:
    """The results as one rating runs along the scale, or is taken away where the method ignores stars.

    `choice` is what the results decide, if anything. `remark` explains what is odd in the values drawn.
    """
    kinds = {cell.kind for cell in (*results, choice) if cell}
    if missing := [cell for cell in problem.asked if cell.kind in kinds and not knows(cell)]:
        return Picture(_TITLE, None, f"Get the {missing[0].words} right, and watch the result move here.")
    ratings = {RATING(*pair).name: pair for pair in problem.pairs("train")[:_MOST_RATINGS]}
    user, item = pair = ratings.get(wanted) or _most_telling(problem, tuple(results), choice, ignores_stars)
    now = short(problem.rated[user][item])
    sheets = {
        "blank" if stars is None else short(stars): Sheet(problem.with_ratings({pair: stars}))
        for stars in _stops(problem, pair, ignores_stars)
    }
    lines = {
        ", ".join(cell.names) if results[1:] else cell.prompt: [sheet[cell] for sheet in sheets.values()]
        for cell in results
    }
    change = "Stars do not count here, so we take it away" if ignores_stars else "We change that rating"
    moves = _winners(sheets, choice) if choice else _ends(sheets, results[0])
    moves = f"{moves} {remark([value for line in lines.values() for value in line])}".strip()
    return Picture(
        _TITLE,
        charts.lines(list(sheets), lines, f"{user}'s rating of {item}", now),
        f"{user} gave {item} a {now}. {change}, and work everything out again. {moves} "
        "Choose another rating from the list: some hardly matter.",
        {name: f"{who}'s rating of {what}" for name, (who, what) in ratings.items()},
        RATING(*pair).name,
    )


def _winners(sheets: Mapping[str, Sheet], choice: Cell) -> str:
    runs = [
        (winner, list(run)) for winner, run in groupby(sheets, lambda stars: _winner(sheets[stars], choice))
    ]
    if not runs[1:]:
        return f"The {choice.words} stays {runs[0][0]}."
    spans = [
        f"{winner} when the rating is {' to '.join(dict.fromkeys((run[0], run[-1])))}" for winner, run in runs
    ]
    return f"The {choice.words} is {', and '.join(spans)}."


def _winner(sheet: Sheet, choice: Cell) -> str:
    assert choice.kind.choice
    strengths, [first, *_] = choice.kind.choice.contest(sheet, *choice.names).strengths, sheet[choice]
    level = [name for name in strengths if abs(strengths[name] - strengths[first]) <= EPSILON]
    return f"a tie between {listed(level)}" if level[1:] else str(first)


def _ends(sheets: Mapping[str, Sheet], result: Cell) -> str:
    first, *_, last = sheets
    low, high = sheets[first][result], sheets[last][result]
    return (
        f"The {result.words} is {fixed(low)} when the rating is {first}, and {fixed(high)} when it is {last}."
    )


def _stops(problem: RatingsProblem, pair: Pair, ignores_stars: bool) -> Sequence[float | None]:
    (low, high), now = problem.scale, problem.rated[pair[0]][pair[1]]
    if ignores_stars:
        return None, now
    gaps = max(1, min(_MOST_STOPS, round(high - low)))
    between = (float(round(low + (high - low) * at / gaps)) for at in range(1, gaps))
    return sorted({low, now, high, *between})


@remembered
def _most_telling(
    problem: RatingsProblem, results: tuple[Cell, ...], choice: Cell | None, ignores_stars: bool
) -> Pair:
    """The rating that moves the first result most. Best if it overturns the choice, or keeps to the scale."""

    def sway(pair: Pair) -> tuple[bool, float]:
        stops = _stops(problem, pair, ignores_stars)
        low, high = (Sheet(problem.with_ratings({pair: end})) for end in (stops[0], stops[-1]))
        ends = low[results[0]], high[results[0]]
        on_scale = problem.scale[0] <= min(ends) and max(ends) <= problem.scale[1]
        return low[choice] != high[choice] if choice else on_scale, abs(ends[0] - ends[1])

    named = {name for cell in results for name in cell.names}
    nearest_first = sorted(problem.pairs("train")[:_MOST_RATINGS], key=named.isdisjoint)
    return max(nearest_first[:_MOST_TRIED], key=sway)
