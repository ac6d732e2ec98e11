"""Mistakes in scores and the recommendation."""

from collections.abc import Callable

from cfcore.labs import rules
from cfcore.labs.cells import PROFILE
from cfcore.labs.mistakes.mistake import Mistake
from cfcore.labs.rules import Rule, Term
from cfcore.labs.sheet import Sheet
from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import ratio
from cfcore.recommender.formulas import Number


def _score_from(pick: Callable[[list[Term]], list[Term]]) -> Rule:
    def rule(sheet: Sheet, item: str) -> Number:
        terms = pick(rules.terms(sheet, item, PROFILE))
        return rules.weighted_sum(terms) if terms else None

    return rule


def _averaged(sheet: Sheet, item: str) -> Number:
    terms = rules.terms(sheet, item, PROFILE)
    return ratio(rules.weighted_sum(terms), len(terms))


def _score_over_all(sheet: Sheet, item: str) -> Number:
    return formulas.total(rules.weight(sheet, item, other) for other in sheet.problem.items if other != item)


MISTAKES = (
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
    Mistake(
        "liked-recommended",
        "picking from the profile",
        "Did you pick a movie from the profile? Recommend one that is new to this user.",
        "recommend",
        lambda s: next(iter(s.problem.profile)),
        fits=lambda s, cell, names: names[0] in s.problem.profile,
    ),
    Mistake(
        "lowest-chosen",
        "picking the lowest score",
        "Did you pick the lowest score? Higher means closer to what the user likes.",
        "recommend",
        lambda s: rules.ranked(rules.scores(s))[-1],
    ),
)
