"""Stanford CS124's step that scores each candidate for the new user."""

from collections.abc import Callable

from cfcore.explain import charts
from cfcore.explain.worked import Page, on_paper
from cfcore.families.neighbourhood.conventions import chooses_neighbours
from cfcore.families.neighbourhood.likes import LIKES, lacks_profile
from cfcore.families.neighbourhood.neighbours import neighbourhood, steps_to_neighbours
from cfcore.families.neighbourhood.problem import PROFILE, Problem, Sheet
from cfcore.families.neighbourhood.similarities import SIMILARITIES
from cfcore.families.neighbourhood.terms import (
    Term,
    knows_neighbours,
    over_neighbours,
    terms,
    weight,
    weighted_sum,
)
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import ratio
from cfcore.recommender.formulas import Number
from cfcore.sheet.cell import Cell, Kind, Range
from cfcore.sheet.family import Topic
from cfcore.sheet.layout import Lesson, Picture
from cfcore.sheet.mistake import Mistake, Rule
from cfcore.sheet.ratings import ITEM
from cfcore.sheet.rounding import fixed
from cfcore.sheet.words import listed


def score(sheet: Sheet, item: str) -> Number:
    return weighted_sum(terms(sheet, item, PROFILE))


def has_no_scores(problem: Problem, *_: str) -> str | None:
    if problem.profile and problem.method.between == "users":
        return "scores sum the similarities between items, and this method compares users"
    return lacks_profile(problem)


def _working(page: Page, item: str) -> None:
    summed = sorted(terms(page, item, PROFILE), key=lambda term: page.problem.position[term.neighbour])
    if summed:
        each = "each of " if len(summed) > 1 else ""
        page.say(f"{item} gets one term for {each}{listed([term.neighbour for term in summed])}.")
    all_liked = summed and all(term.value.value == 1 for term in summed)
    page.equation(SCORE(item), formulas.total(term.weight for term in summed) if all_liked else None)


def _lesson(problem: Problem) -> Lesson:
    method = problem.method
    chosen = chooses_neighbours(method)
    over = "its neighbours on the profile" if chosen else "the movies on the profile"
    what = "count" if method.weights == "equal" else "add up its similarities to"
    against = " A disliked movie counts against it." if -1 in problem.profile.values() else ""
    weight = "" if method.weights == "equal" else r"d_{ij} \cdot "
    return Lesson(
        "Scores",
        f"Each movie that is not on the profile is a candidate. To score one, {what} {over}.{against}",
        (rf"\text{{score}}(i) = \sum_{{j{r' ∈ L_i' if chosen else ''}}} {weight}\text{{liked}}_j",),
        "Stanford's CS124 lab stops at this sum. Chiang's Networked Life divides by the sum of |d|, to "
        "predict a rating.",
        "Let each movie that the user likes vote for the movies that resemble it. The closer the match, the "
        "bigger the vote.",
    )


def _example(problem: Problem) -> Cell | None:
    """The first score whose working gives no answer away. It would name the neighbours."""
    for item in problem.candidates:
        if {SCORE(item), neighbourhood(problem.method, item, PROFILE)}.isdisjoint(problem.asked):
            return SCORE(item)
    return None


def _pictures(sheet: Sheet, knows: Callable[[Cell], bool], _wanted: str) -> list[Picture]:
    title, problem = "Each score, from its parts", sheet.problem
    items = [
        item
        for item in problem.candidates
        if knows(SCORE(item)) and knows_neighbours(sheet, knows, item, PROFILE)
    ]
    if not items:
        return [Picture(title, None, "Get a score and its similarities right to see it built up.")]
    amounts = [{t.neighbour: t.weight * t.value for t in terms(sheet, item, PROFILE)} for item in items]
    parts = {liked: [amount.get(liked, 0.0) for amount in amounts] for liked in problem.profile}
    totals = ", ".join(f"{fixed(on_paper(problem)[SCORE(item)])} for {item}" for item in items)
    more = " The others join as you get them right." if len(items) < len(problem.candidates) else ""
    words = f"The scores are {totals}.{more}"
    return [Picture(title, charts.stacked(items, parts), words)]


def _score_from(pick: Callable[[list[Term]], list[Term]]) -> Rule:
    def rule(sheet: Sheet, item: str) -> Number:
        picked = pick(terms(sheet, item, PROFILE))
        return weighted_sum(picked) if picked else None

    return rule


def _averaged(sheet: Sheet, item: str) -> Number:
    summed = terms(sheet, item, PROFILE)
    return ratio(weighted_sum(summed), len(summed))


def _score_over_all(sheet: Sheet, item: str) -> Number:
    return formulas.total(weight(sheet, item, other) for other in sheet.problem.items if other != item)


_MISTAKES = (
    Mistake(
        "divide-by-count",
        "dividing by the number of movies",
        "Did you divide by the number of movies? A score is a plain sum.",
        "score",
        _averaged,
        public=True,
        can_show=lambda problem: len(problem.profile) > 1 and problem.method.neighbours != 1,
    ),
    Mistake(
        "all-movies",
        "summing over all the movies",
        "Did you sum over all the movies? Only those on the profile count.",
        "score",
        _score_over_all,
    ),
    left_out := Mistake(
        "term-left-out",
        "leaving out a term",
        "Did you leave out a term? Every movie on the profile adds one.",
        "score",
        _score_from(lambda terms: terms[1:]),
    ),
    left_out.or_by(_score_from(lambda terms: terms[:-1])),
    Mistake(
        "dislike-added",
        "adding a disliked movie",
        "Did you add a disliked movie? Its similarity counts against the score.",
        "score",
        _score_from(lambda terms: [term._replace(value=abs(term.value)) for term in terms]),
    ),
)

SCORE = Kind(
    "score",
    "score",
    {ITEM: "score of {}".format},
    score,
    undefined=has_no_scores,
    also_called=("total",),
    mistakes=_MISTAKES,
    range=lambda problem: Range(-len(problem.items), len(problem.items)),
    hint=lambda problem, item: (
        f"Look along {item}'s row of the similarities, under {listed(list(problem.profile))}."
    ),
    advice="Check that each term pairs this movie with one on the profile.",
    working=_working,
    sums_printed=True,
    **over_neighbours(lambda problem, item: (item, PROFILE)),
)
SCORES = Topic(
    "scores",
    "Scores",
    (SCORE,),
    _lesson,
    builds_on=lambda problem: [LIKES, *steps_to_neighbours(problem)],
    reads_from=lambda problem: SIMILARITIES,
    example=_example,
    pictures=_pictures,
)
