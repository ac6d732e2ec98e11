"""The step that judges the whole list by its pairs: the area under the ROC curve."""

from collections.abc import Iterator
from math import comb

from cfcore.explain.worked import Page
from cfcore.families.ranking.cutoff import RELEVANT
from cfcore.families.ranking.problem import SHARE, Problem, Sheet, hits, nothing_relevant
from cfcore.recommender import formulas, ranking
from cfcore.recommender.arithmetic import ratio
from cfcore.sheet.cell import NO_NAME, Kind, Range
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Lesson, Why
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.words import listed


def has_no_pairs(problem: Problem) -> str | None:
    return "every item is relevant" if all(problem.grades) else nothing_relevant(problem)


def _write_pairs_in_order(page: Page) -> None:
    problem = page.problem
    below = {problem.item_at(rank): problem.grades[int(rank) :].count(0) for rank in problem.hit_ranks}
    counts = listed([f"{count} below {item}" for item, count in below.items()])
    page.say(f"Count the irrelevant movies below each relevant one: {counts}.")
    page.equation(IN_ORDER(), formulas.total(map(page.number, below.values())), scratch=True)


def _working(page: Page) -> None:
    _write_pairs_in_order(page)
    page.equation(PAIRS(), scratch=True)
    page.equation(AUC())


_MISTAKES = (
    Mistake(
        "auc-reversed",
        "counting the pairs in the wrong order",
        "Did you count the pairs that are the wrong way round? Count those with the relevant movie above.",
        "auc",
        lambda sheet: ranking.auc(sheet[PAIRS()] - sheet[IN_ORDER()], sheet[PAIRS()]),
        public=True,
    ),
    Mistake(
        "auc-all-pairs",
        "dividing by every pair of movies",
        "Did you divide by every pair of movies? A pair here has one relevant movie and one irrelevant.",
        "auc",
        lambda sheet: ratio(sheet[IN_ORDER()], comb(len(sheet.problem.items), 2)),
    ),
    Mistake(
        "auc-not-divided",
        "giving the count of pairs",
        "Did you stop at the count? Divide by the number of pairs.",
        "auc",
        lambda sheet: sheet[IN_ORDER()],
    ),
)

IN_ORDER: Kind = Kind(
    "pairs_in_order",
    "count",
    {NO_NAME: "number of pairs in the right order".format},
    lambda sheet: ranking.pairs_in_order(hits(sheet)),
    answer="whole",
    range=lambda problem: Range(0),
    hint="For each relevant movie, count the irrelevant ones below it.",
    working=_write_pairs_in_order,
    symbol="pairs in order",
)
PAIRS: Kind = Kind(
    "pairs",
    "count",
    {NO_NAME: "number of pairs of a relevant and an irrelevant movie".format},
    lambda sheet: ranking.pairs(sheet[RELEVANT()], sheet.number(len(sheet.problem.items))),
    answer="whole",
    range=lambda problem: Range(0),
    hint="Each relevant movie makes a pair with each irrelevant one.",
)
AUC = Kind(
    "auc",
    "AUC",
    {NO_NAME: "AUC".format},
    lambda sheet: ranking.auc(sheet[IN_ORDER()], sheet[PAIRS()]),
    undefined=has_no_pairs,
    mistakes=_MISTAKES,
    range=lambda problem: SHARE,
    from_givens=True,
    hint="For each relevant movie, count the irrelevant ones below it. How many would a perfect list have?",
    advice="Count again below each relevant movie, skipping the other relevant ones.",
    parts=lambda problem: (IN_ORDER(), PAIRS()),
    working=_working,
    symbol="AUC",
)


def _lesson(problem: Problem) -> Lesson:
    return Lesson(
        "Judge every pair",
        "Pair each relevant movie with each irrelevant one. AUC is the share of those pairs in which the "
        "relevant movie is ranked higher.",
        (r"\text{AUC} = \frac{\text{pairs in the right order}}{\text{relevant} \times \text{irrelevant}}",),
        "The name is short for the area under the ROC curve, which comes to the same number.",
        "Here is a measure that needs no k. Pick one movie that the user wanted and one that they did not: "
        "did the list put them the right way round? A shuffled list does so half of the time.",
    )


def why(sheet: Sheet) -> Iterator[Why]:
    """AUC does not care where in the list a pair is mended."""
    if not has_no_pairs(sheet.problem) and PAIRS() not in sheet.problem.asked:
        yield Why(
            "A relevant movie overtakes the irrelevant one just above it. Where does that raise AUC most?",
            {
                "At the top of the list": "That is so for DCG. AUC has no discount: it only counts pairs.",
                "At the bottom": "No pair weighs more than another, wherever it stands.",
                "The same anywhere": "Each such move puts exactly one more pair in order.",
            },
            "The same anywhere",
            f"Each move adds about {1 / sheet[PAIRS()]:.0%} here. So AUC can reward work at the bottom of a "
            "list, where no user will ever look.",
        )


EVERY_PAIR = Topic("pairs", "AUC", (IN_ORDER, PAIRS, AUC), _lesson)
