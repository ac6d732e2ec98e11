"""The step that cuts the list at k and counts: precision, recall and F1."""

from collections.abc import Iterator

from cfcore.families.ranking.problem import (
    RANK,
    RELEVANCE,
    SHARE,
    Problem,
    Sheet,
    grades,
    hits,
    nothing_relevant,
)
from cfcore.recommender import formulas, ranking
from cfcore.recommender.arithmetic import ratio
from cfcore.sheet.cell import NO_NAME, Kind, Range
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Lesson, Why
from cfcore.sheet.mistake import Mistake, afterwards

_PRECISION_MISTAKES = (
    Mistake(
        "precision-for-recall",
        "swapping precision and recall",
        "Did you divide by the number of relevant movies? That is recall. Precision divides by k.",
        "precision",
        lambda sheet, k: ratio(sheet[HITS(k)], sheet[RELEVANT()]),
        public=True,
        can_show=lambda problem: bool(problem.hit_ranks),
    ),
    Mistake(
        "divide-by-list",
        "dividing by the length of the whole list",
        "Did you divide by the length of the whole list? Only the top k were shown.",
        "precision",
        lambda sheet, k: ratio(sheet[HITS(k)], len(sheet.problem.items)),
        public=True,
    ),
    Mistake(
        "grades-for-hits",
        "adding up the grades of relevance",
        "Did you add up the grades? Here each relevant movie counts once, whatever its grade.",
        "precision",
        lambda sheet, k: ratio(formulas.total(grades(sheet, k)), int(k)),
    ),
)
_RECALL_MISTAKES = (
    Mistake(
        "precision-for-recall",
        "swapping precision and recall",
        "Did you divide by k? That is precision. Recall divides by the number of relevant movies.",
        "recall",
        lambda sheet, k: ratio(sheet[HITS(k)], int(k)),
        public=True,
    ),
    Mistake(
        "divide-by-list",
        "dividing by the length of the whole list",
        "Did you divide by the length of the whole list? Count only its relevant movies.",
        "recall",
        lambda sheet, k: ratio(sheet[HITS(k)], len(sheet.problem.items)),
        public=True,
    ),
)
_F1_MISTAKES = (
    Mistake(
        "plain-mean",
        "taking the plain mean of precision and recall",
        "Did you take the plain mean of the two? F1 is twice their product over their sum.",
        "f1",
        lambda sheet, k: formulas.mean([sheet[PRECISION(k)], sheet[RECALL(k)]]),
        public=True,
    ),
    Mistake(
        "f1-not-doubled",
        "leaving out the 2",
        "Did you leave out the 2?",
        "f1",
        afterwards("f1", lambda f1: f1 / 2),
    ),
)

HITS: Kind = Kind(
    "hits",
    "count",
    {RANK: "number of relevant movies in the top {}".format},
    lambda sheet, k: formulas.total(hits(sheet, k)),
    answer="whole",
    range=lambda problem: Range(0),
    hint="Go down as far as rank {0}, and count the movies whose relevance is above 0.",
)
RELEVANT: Kind = Kind(
    "relevant",
    "count",
    {NO_NAME: "number of relevant movies".format},
    lambda sheet: formulas.total(hits(sheet)),
    answer="whole",
    range=lambda problem: Range(0),
    hint="Go down the whole list, and count the movies whose relevance is above 0.",
)
PRECISION: Kind = Kind(
    "precision",
    "precision",
    {RANK: "precision at {}".format},
    lambda sheet, k: ranking.precision(sheet[HITS(k)], sheet.number(int(k))),
    mistakes=_PRECISION_MISTAKES,
    range=lambda problem: SHARE,
    from_givens=True,
    hint="Cover everything below rank {0}. What share of the movies still in view is relevant?",
    advice="Count the relevant movies in the top {0} again, and check what you divided by.",
    parts=lambda problem, k: (HITS(k),),
)
RECALL: Kind = Kind(
    "recall",
    "recall",
    {RANK: "recall at {}".format},
    lambda sheet, k: ranking.recall(sheet[HITS(k)], sheet[RELEVANT()]),
    undefined=nothing_relevant,
    mistakes=_RECALL_MISTAKES,
    range=lambda problem: SHARE,
    from_givens=True,
    hint="Mark every relevant movie in the whole list. What share of your marks is in the top {0}?",
    advice="Count the relevant movies again: in the top {0}, and in the whole list.",
    parts=lambda problem, k: (HITS(k), RELEVANT()),
)
F1 = Kind(
    "f1",
    "F1",
    {RANK: "F1 at {}".format},
    lambda sheet, k: ranking.f1(sheet[PRECISION(k)], sheet[RECALL(k)]),
    undefined=nothing_relevant,
    mistakes=_F1_MISTAKES,
    range=lambda problem: SHARE,
    hint="Start from the precision and the recall at {0}. F1 lies between them, nearer to the smaller.",
    advice="Check the brackets: twice the product, over the whole sum.",
    parts=lambda problem, k: (PRECISION(k), RECALL(k)),
    convention=lambda sheet, k: (
        None if sheet[HITS(k)] else "Precision and recall are both 0, so F1 counts as 0."
    ),
)


def _lesson(problem: Problem) -> Lesson:
    return Lesson(
        "Cut the list, and count",
        "Only the top k movies are shown. A hit is one of them whose relevance is above 0. "
        "Precision asks how much of what was shown is good, and recall how much of what is good was shown.",
        (
            r"P = \frac{\text{hits in the top } k}{k}",
            r"R = \frac{\text{hits in the top } k}{\text{all relevant}}",
            r"F_1 = \frac{2 P R}{P + R}",
        ),
        idea="A screen has room for only a few movies, so draw a line under them. The list can then fail in "
        "two ways: by showing what the user does not want, and by hiding what they do.",
    )


def why(sheet: Sheet) -> Iterator[Why]:
    """Showing everything buys perfect recall."""
    whole, relevant = sheet.problem.ranks[-1], len(sheet.problem.hit_ranks)
    shown = {PRECISION(whole), RECALL(whole), HITS(whole), RELEVANT()}
    if 0 < relevant < int(whole) and shown.isdisjoint(sheet.problem.asked):
        yield Why(
            f"A lazy recommender shows all {whole} movies, in any order. Which measure gives it full marks?",
            {
                "Precision": "Precision pays for every irrelevant movie that is shown, and now they all are.",
                "Recall": "Nothing is left out, and recall never asks what else was shown.",
                "F1": "F1 stays near the smaller of the two, so one perfect score cannot carry it.",
            },
            "Recall",
            f"Recall at {whole} is {sheet[RECALL(whole)]:.0%}, while precision is "
            f"{sheet[PRECISION(whole)]:.0%}. That is why recall is always quoted with its k, or beside "
            "precision.",
        )


CUTOFF = Topic("cutoff", "Precision and recall", (RELEVANCE, HITS, RELEVANT, PRECISION, RECALL, F1), _lesson)
