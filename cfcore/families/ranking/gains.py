"""The step that weighs each movie by its grade and its rank: DCG and NDCG."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import log, log2, log10
from typing import Any

from cfcore.explain.worked import Equation, Page, vector
from cfcore.families.ranking.problem import RANK, RELEVANCE, SHARE, Problem, Sheet, hits, nothing_relevant
from cfcore.recommender import formulas, ranking
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import Cell, Kind, Range
from cfcore.sheet.family import Topic
from cfcore.sheet.formula import as_expr
from cfcore.sheet.layout import Grid, Lesson, Why
from cfcore.sheet.mistake import Mistake, Rule


def _gain(sheet: Sheet, rank: str) -> Number:
    grade = sheet[RELEVANCE(sheet.problem.item_at(rank))]
    if sheet.method.gain == "linear":
        return grade
    return sheet.number(ranking.exponential_gain(sheet.problem.grades[int(rank) - 1]))


def _gain_formula(workbook: Any, rank: str) -> str | None:
    grade = workbook.places[RELEVANCE(workbook.problem.item_at(rank))]
    return None if workbook.problem.method.gain == "linear" else f"(2^{grade}-1)"


def _down_to(sheet: Sheet, kind: Kind, k: str) -> list[Number]:
    return [sheet[kind(rank)] for rank in sheet.problem.ranks[: int(k)]]


def _best_first(sheet: Sheet, k: str) -> list[Number]:
    """The top k's gains, in the order of their grades."""
    ranks, grades = sheet.problem.ranks[: int(k)], sheet.problem.grades
    return [sheet[GAIN(rank)] for rank in sorted(ranks, key=lambda rank: -grades[int(rank) - 1])]


def _ideal_gain_formula(workbook: Any, rank: str) -> str:
    gains = workbook.line_once("Gains", lambda: _down_to(workbook.sheet, GAIN, workbook.problem.ranks[-1]))
    return f"LARGE({gains},{rank})"


def _discounted(sheet: Sheet, gains: Sequence[Number]) -> Number:
    return ranking.dcg(gains, _down_to(sheet, DISCOUNT, str(len(gains))))


def _fractions(page: Page, gain: Kind, ranks: Sequence[str]) -> Number:
    """A DCG's terms as the formula prints them."""
    return formulas.total(page[gain(rank)] / page[DISCOUNT(rank)] for rank in ranks)


def _dcg_working(page: Page, k: str) -> None:
    page.say(Equation("gains", vector(_down_to(page, GAIN, k))))
    terms = DCG.parts(page.problem, k)
    for term in terms:
        page.equation(term, _fractions(page, GAIN, term.names), scratch=True)
    page.equation(DCG(k), as_expr(formulas.total(page[term] for term in terms)))


def _write_ideal(page: Page, k: str, scratch: bool = False) -> None:
    page.say(f"The ideal list puts all the movies in order of relevance, and is then cut at {k}.")
    page.say(Equation("ideal gains", vector(_down_to(page, IDEAL_GAIN, k))))
    page.equation(IDCG(k), _fractions(page, IDEAL_GAIN, page.problem.ranks[: int(k)]), scratch)


def _ndcg_working(page: Page, k: str) -> None:
    _write_ideal(page, k, scratch=True)
    page.equation(DCG(k), _fractions(page, GAIN, page.problem.ranks[: int(k)]), scratch=True)
    page.equation(NDCG(k))


def _discounting_by(of_rank: Callable[[int], float]) -> Rule:
    return lambda sheet, rank: sheet.number(of_rank(int(rank)))


_in_every_dcg = partial(Mistake, cells=("dcg",), also=("idcg", "ndcg"))
_DCG_MISTAKES = (
    _in_every_dcg(
        "other-gain",
        "using the grades as gains",
        "Did you use the grades as they stand? Here a grade r gains 2 to the power r, minus 1.",
        "gain",
        settings={"gain": "linear"},
    ),
    _in_every_dcg(
        "other-gain",
        "using exponential gains",
        "Did you raise 2 to each grade? Here the gain is the grade itself.",
        "gain",
        settings={"gain": "exponential"},
    ),
    _in_every_dcg(
        "hits-for-grades",
        "counting every relevant movie as 1",
        "Did you count every relevant movie as 1? Here a higher grade gains more.",
        "gain",
        lambda sheet, rank: hits(sheet, rank)[-1],
    ),
    _in_every_dcg(
        "no-discount",
        "adding the gains with no discount",
        "Did you add the gains as they are? Divide each by its rank's discount.",
        "discount",
        _discounting_by(lambda rank: 1),
    ),
    _in_every_dcg(
        "discount-by-rank",
        "dividing by the rank",
        "Did you divide by the rank? The discount is log₂(rank + 1), which grows more slowly.",
        "discount",
        _discounting_by(float),
    ),
    _in_every_dcg(
        "log-of-rank",
        "dividing by log₂(rank)",
        "Did you divide by log₂(rank)? Some books do, but here it is log₂(rank + 1).",
        "discount",
        _discounting_by(lambda rank: max(1, log2(rank))),
    ),
    *(
        _in_every_dcg(
            "other-log",
            f"taking {which} logarithms",
            f"Did you take {which} logarithms? The base is 2, so that rank 1 is divided by 1.",
            "discount",
            _discounting_by(of_rank),
            also=("idcg",),  # the base cancels in NDCG
        )
        for which, of_rank in (
            ("natural", lambda rank: log(rank + 1)),
            ("base 10", lambda rank: log10(rank + 1)),
        )
    ),
)
_IDEAL_MISTAKES = (
    Mistake(
        "ideal-of-top-k",
        "sorting only the top k for the ideal list",
        "Did you sort only the top k? The ideal list may take its movies from anywhere.",
        "idcg",
        lambda sheet, k: _discounted(sheet, _best_first(sheet, k)),
        cells=("idcg", "ndcg"),
        public=True,
    ),
    Mistake(
        "ideal-not-cut",
        "leaving the ideal list uncut",
        "Did you sum the whole ideal list? Cut it at k too.",
        "idcg",
        lambda sheet, k: _discounted(sheet, _down_to(sheet, IDEAL_GAIN, sheet.problem.ranks[-1])),
        cells=("idcg", "ndcg"),
    ),
)
_NDCG_MISTAKES = (
    Mistake(
        "not-normalised",
        "leaving out the ideal list",
        "Did you stop at the DCG? Divide it by the ideal list's.",
        "ndcg",
        lambda sheet, k: sheet[DCG(k)],
        public=True,
    ),
    Mistake(
        "ndcg-inverted",
        "dividing the ideal DCG by the list's",
        "Did you divide the wrong way round? The ideal list goes below the line.",
        "ndcg",
        lambda sheet, k: ranking.ndcg(sheet[IDCG(k)], sheet[DCG(k)]),
    ),
)

GAIN = Kind("gain", "gain", {RANK: "gain at rank {}".format}, _gain, in_place=True, spreadsheet=_gain_formula)
IDEAL_GAIN: Kind = Kind(
    "ideal_gain",
    "ideal gain",
    {},
    lambda sheet, rank: _best_first(sheet, sheet.problem.ranks[-1])[int(rank) - 1],
    in_place=True,
    spreadsheet=_ideal_gain_formula,
)
DISCOUNT = Kind(
    "discount",
    "discount",
    {RANK: "discount at rank {}".format},
    lambda sheet, rank: sheet.number(ranking.discount(int(rank))),
    hint="Add 1 to the rank. To what power must 2 be raised to give that?",
    spreadsheet=lambda workbook, rank: f"LOG({rank}+1,2)",
)
TERM = Kind(
    "discounted_gain",
    "discounted gain",
    {RANK: "discounted gain at rank {}".format},
    lambda sheet, rank: ranking.dcg([sheet[GAIN(rank)]], [sheet[DISCOUNT(rank)]]),
    range=lambda problem: Range(0),
    hint="Divide the gain of the movie at rank {0} by that rank's discount.",
    symbol="rank {0}",
)
DCG: Kind = Kind(
    "dcg",
    "DCG",
    {RANK: "DCG at {}".format},
    lambda sheet, k: formulas.total(_down_to(sheet, TERM, k)),
    mistakes=_DCG_MISTAKES,
    range=lambda problem: Range(0),
    hint="Write one fraction for each of the top {0}: its gain over its rank's discount. A gain of 0 adds "
    "nothing.",
    advice="Check that each gain stands over the discount of its own rank, and that you stopped at rank {0}.",
    parts=lambda problem, k: tuple(TERM(rank) for rank in problem.hit_ranks if int(rank) <= int(k)),
    working=_dcg_working,
    symbol="DCG({0})",
)
IDCG: Kind = Kind(
    "idcg",
    "ideal DCG",
    {RANK: "ideal DCG at {}".format},
    lambda sheet, k: _discounted(sheet, _down_to(sheet, IDEAL_GAIN, k)),
    mistakes=_IDEAL_MISTAKES,
    range=lambda problem: Range(0),
    hint="Sort the whole list by relevance, keep the top {0}, and take the DCG of that.",
    working=_write_ideal,
    symbol="IDCG({0})",
)
NDCG = Kind(
    "ndcg",
    "NDCG",
    {RANK: "NDCG at {}".format},
    lambda sheet, k: ranking.ndcg(sheet[DCG(k)], sheet[IDCG(k)]),
    undefined=nothing_relevant,
    mistakes=_NDCG_MISTAKES,
    range=lambda problem: SHARE,
    hint="What is the best top {0} that these movies allow? Work out its DCG, and compare the list's with "
    "it.",
    advice="Check the ideal list: the {0} highest gains from anywhere, largest first.",
    parts=lambda problem, k: (DCG(k), IDCG(k)),
    working=_ndcg_working,
    symbol="NDCG({0})",
)


def _lesson(problem: Problem) -> Lesson:
    is_linear = problem.method.gain == "linear"
    gain, words = (
        (r"\text{rel}_i", "is its relevance")
        if is_linear
        else (r"2^{\text{rel}_i} - 1", "is 2 to the power of its relevance, minus 1")
    )
    return Lesson(
        "Weigh by grade and by rank",
        f"A movie's gain {words}. Divide each gain in the top k by its rank's discount, and add: that is the "
        "discounted cumulative gain, DCG. Then divide by the DCG of the best order of all the movies, cut at "
        "the same k.",
        (
            rf"\text{{DCG}}(k) = \sum_{{i=1}}^{{k}} \frac{{{gain}}}{{\log_2(i + 1)}}",
            r"\text{NDCG}(k) = \frac{\text{DCG}(k)}{\text{IDCG}(k)}",
        ),
        "Sources differ on the gain: some take the grade r itself, and some take 2 to the power r, minus 1. "
        "With grades of only 0 and 1 the two agree.",
        "So far a movie was relevant or it was not. But a favourite is worth more than a movie that was "
        "merely fine, and either is worth less the further down it is buried. Take a list whose gains are "
        "2, 0 and 3. The first counts in full and the third for half, so its DCG is 2/1 + 0/1.58 + 3/2 = "
        "3.5.",
    )


def _grids(problem: Problem, asked: Sequence[Cell]) -> list[Grid]:
    ranks = problem.ranks[: max((int(cell.names[0]) for cell in asked), default=1)]
    return [Grid.strip("Discount at each rank, log₂(rank + 1)", DISCOUNT, ranks)]


def _walkthroughs(problem: Problem) -> list[Cell]:
    """A DCG that stops at an early hit, and so leaves some of the asked one to do."""
    shallowest = min((int(cell.names[0]) for cell in problem.asked if cell.kind in (DCG, NDCG)), default=0)
    return [
        DCG(rank)
        for rank in problem.hit_ranks
        if int(rank) < shallowest and any(problem.grades[int(rank) : shallowest])
    ][:1]


def why(sheet: Sheet) -> Iterator[Why]:
    """The discount falls fastest at the top."""
    last = len(sheet.problem.items)
    if last > 3:
        top, bottom = (1 / ranking.discount(rank - 1) - 1 / ranking.discount(rank) for rank in (2, last))
        yield Why(
            f"You may move a relevant movie up by one place: from rank 2 to 1, or from rank {last} to "
            f"{last - 1}. Which adds more to the whole list's DCG?",
            {
                "From 2 to 1": "The logarithm grows fastest at the start, so the top ranks differ most.",
                f"From {last} to {last - 1}": "Down there the two discounts are nearly equal.",
                "They add the same": "That would be so if each place cost the same, but the discount is a "
                "logarithm.",
            },
            "From 2 to 1",
            f"The first move adds about {top / bottom:.0f} times as much. DCG is won or lost at the top.",
        )


GAINS = Topic(
    "gains",
    "DCG and NDCG",
    (GAIN, IDEAL_GAIN, DISCOUNT, TERM, DCG, IDCG, NDCG),
    _lesson,
    _grids,
    walkthroughs=_walkthroughs,
)
