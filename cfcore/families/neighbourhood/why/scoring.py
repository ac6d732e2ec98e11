"""What a 0 in the profile means, and why a score only ranks."""

from collections.abc import Iterator
from dataclasses import replace

from cfcore.explain.tutor import FALLS, RISES, STAYS, trend
from cfcore.explain.worked import on_paper
from cfcore.families.neighbourhood.conventions import chooses_neighbours
from cfcore.families.neighbourhood.likes import LIKED
from cfcore.families.neighbourhood.problem import Sheet
from cfcore.families.neighbourhood.recommending import RECOMMEND
from cfcore.families.neighbourhood.scores import SCORE
from cfcore.families.neighbourhood.why.comparing import printed_similarities
from cfcore.sheet.layout import Why
from cfcore.sheet.rounding import fixed, short


def _two_candidates(sheet: Sheet) -> list[tuple[float, str, str]]:
    """Candidates that are somewhat alike, with their printed similarity, least alike first."""
    candidates = sheet.problem.candidates
    return sorted(
        (d, item, other)
        for item, similarities in printed_similarities(sheet)
        for other, d in similarities.items()
        if item in candidates and other in candidates and d > 0
    )


def on_likes(sheet: Sheet) -> Iterator[Why]:
    for d, item, other in reversed(_two_candidates(sheet)):
        yield Why(
            f"{other} is not on the profile. We will find that {item} resembles it, with a similarity of "
            f"{fixed(d)}. What does that do to {item}'s chance of being recommended?",
            {
                "It helps": f"It would, if the user liked {other}. We have no sign that they do.",
                "Nothing": f"The user may never have heard of {other}, so it gets no vote.",
                "It hurts": "That reads “not listed” as “disliked”. Most people have not seen most movies.",
            },
            "Nothing",
            f"{other} adds {fixed(d)} × {short(sheet[LIKED(other)])} = {short(d * sheet[LIKED(other)])} to "
            f"{item}'s score. A 0 in this vector means “we do not know”, and does not mean “no”.",
        )


def on_scores(sheet: Sheet) -> Iterator[Why]:
    problem = sheet.problem
    if chooses_neighbours(sheet.method) or sheet.method.weights == "equal":
        return
    for d, item, other in _two_candidates(sheet):
        longer = Sheet(replace(problem, profile={**problem.profile, other: 1}))
        yield Why(
            f"Suppose that the user also liked {other}, whose similarity to {item} is only {fixed(d)}. "
            f"What happens to {item}'s score?",
            {
                RISES: "A score is a sum, and here is one more positive term.",
                STAYS: "Every liked movie adds its similarity, however small.",
                FALLS: "An average could fall. But nothing is divided here, so a weak match still adds a "
                "little.",
            },
            trend(sheet[SCORE(item)], longer[SCORE(item)]),
            f"It gains {fixed(d)}. Someone with a hundred likes would have huge scores for everything, "
            f"without enjoying movies any more than you do. So a score is not a number of stars: it only "
            f"ranks one user's candidates.",
        )


_ON_RAISED_PREDICTIONS = Why(
    "A faulty predictor adds one star to every prediction, even past the top of the scale. What does it "
    "recommend?",
    {
        "The same movie": "Adding the same amount to every prediction keeps them in the same order.",
        "Perhaps another movie": "For that, one prediction would have to overtake another.",
    },
    "The same movie",
    "Every prediction moves, and the winner stays. So the size of a predictor's errors does not tell you how "
    "well it recommends.",
)


def on_recommending(sheet: Sheet) -> Iterator[Why]:
    problem = sheet.problem
    if RECOMMEND() not in problem.asked:
        yield _ON_RAISED_PREDICTIONS
        return
    count = max(2, len(problem.profile))
    divided = sheet.variant(
        SCORE, pins={SCORE(item): sheet[SCORE(item)] / count for item in problem.candidates}
    )
    printed = [
        (item, on_paper(problem)[SCORE(item)])
        for item in problem.candidates
        if SCORE(item) not in problem.asked
    ]
    examples = [f"{item} goes from {fixed(score)} to {fixed(score / count)}. " for item, score in printed]
    same, other = "The same movie", "Perhaps another movie"
    for example in (*examples, ""):
        yield Why(
            f"A friend would rather have small numbers, and divides every score by {count}. What do they "
            f"recommend?",
            {
                same: "Dividing every score by the same number keeps them in the same order.",
                other: "For that, one score would have to overtake another, and they all shrink alike.",
            },
            same if divided[RECOMMEND()] == sheet[RECOMMEND()] else other,
            f"{example}Every score changes, and the winner does not. That is why we need not divide at all. "
            "To predict a number of stars, we would have to.",
        )
