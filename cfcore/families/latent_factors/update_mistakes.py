"""The ways in which one update goes wrong. The updates before it are taken as the student left them."""

from collections.abc import Callable
from typing import Any

from cfcore.families.latent_factors.problem import Method, Sheet
from cfcore.families.latent_factors.turns import Update
from cfcore.recommender import factors, formulas
from cfcore.recommender.arithmetic import ratio
from cfcore.recommender.formulas import Number
from cfcore.sheet.mistake import Mistake

_SMALLEST_TELLING_RATE = 0.1
"""A mistake that is second order in the rate moves the answer by under 0.03 below this."""
_SMALLEST_TELLING_SHRINK = 0.04
"""Rate times ridge: the share of a factor that the ridge takes off in a gradient step."""
_SMALLEST_TELLING_RIDGE = 0.5
"""Beside a sum of squares of about 5."""


def _mistake(
    update: str | None, id: str, name: str, question: str, work: Callable[[Update], Number], **more: Any
) -> Mistake:
    """`update` is the sort of update in which it can be made, or None for both."""

    def rule(sheet: Sheet, name: str, k: str) -> Number:
        assert sheet.parent is not None
        return work(Update(sheet.parent, name, k)) if sheet.problem.last_turn(name, k) else None

    return Mistake(
        id, name, question, "updated", rule, when=lambda method: update in (None, method.update), **more
    )


def _certified_only_where(shows: Callable[[Method], bool], mistake: Mistake) -> tuple[Mistake, Mistake]:
    """Where a mistake cannot show in two decimals, it is still looked for, but no certificate covers it."""
    return (
        mistake.or_by(when=lambda method: mistake.when(method) and shows(method)),
        mistake.or_by(
            when=lambda method: mistake.when(method) and not shows(method),
            cells=("interim",),  # which is never asked
            also=("updated",),
        ),
    )


def _with(**changes: Any) -> Callable[[Update], Number]:
    def work(update: Update) -> Number:
        vars(update).update(changes)
        return update.result

    return work


def _over_blanks(update: Update) -> Number:
    return _with(others=update.problem.across(update.name))(update)


def _with_new_partner(update: Update) -> Number:
    downhill = factors.downhill(update.error, update.partner, update.own, update.ridge)
    return update.stepped(update.error, factors.stepped(update.partner, downhill, update.rate))


def _ridge_shows(method: Method) -> bool:
    if method.by_gradient:
        return method.rate * method.ridge >= _SMALLEST_TELLING_SHRINK
    return method.ridge >= _SMALLEST_TELLING_RIDGE


MISTAKES = (
    _mistake(
        "sgd",
        "error-sign",
        "stepping against the error",
        "Did you step the wrong way? The error is the rating minus the prediction. Add the step.",
        lambda update: update.stepped(-1 * update.error, update.partner),
        public=True,
    ),
    _mistake(
        "sgd",
        "own-factor",
        "multiplying the error by the entry itself",
        "Did you multiply the error by this same factor? A user's step uses the movie's, and a movie's the "
        "user's.",
        lambda update: update.stepped(update.error, update.own),
        public=True,
    ),
    *_certified_only_where(
        lambda method: method.rate >= _SMALLEST_TELLING_RATE,
        _mistake(
            "sgd",
            "new-value-reused",
            "using the other side's new value",
            "Did you use the other side's new value? Both sides move from the values before this step.",
            _with_new_partner,
        ),
    ),
    _mistake("sgd", "no-rate", "leaving out the rate", "Did you leave out the rate?", _with(rate=1)),
    _mistake(
        "sgd",
        "step-doubled",
        "doubling the step",
        "Did you double the step? Some books do, but here the 2 is part of the rate.",
        lambda update: update.stepped(update.error, 2 * update.partner),
    ),
    _mistake(
        "coordinate",
        "blanks-as-zeros",
        "counting blanks as zeros",
        "Did you count the blanks as ratings of 0? Leave them out of both sums.",
        _over_blanks,
        public=True,
        can_show=lambda problem: bool(problem.blanks),
    ),
    _mistake(
        "coordinate",
        "other-factors-ignored",
        "fitting the whole rating with one factor",
        "Did you use the whole ratings? First take away what the other factors predict.",
        lambda update: ratio(
            factors.pull(update.partners, [*map(update.rating, update.others)]), update.weight
        ),
        public=True,
        can_show=lambda problem: len(problem.ks) > 1,
    ),
    _mistake(
        "coordinate",
        "error-sign",
        "taking the ratings from the predictions",
        "Did you subtract the wrong way round? A leftover is the rating minus the other factors' part.",
        lambda update: -1 * update.result,
        public=True,
    ),
    _mistake(
        "coordinate",
        "denominator-not-squared",
        "leaving the squares out of the denominator",
        "Did you add the factors below the line without squaring them?",
        lambda update: ratio(update.pull, formulas.total(update.partners) + update.ridge),
    ),
    _mistake(
        None,
        "change-only",
        "giving the change, not the new value",
        "Did you give the change? The new value is the old one plus that.",
        lambda update: update.result - update.own,
        public=True,
    ),
    _mistake(
        None,
        "stale-values",
        "ignoring the earlier updates",
        "Did you start from the tables as printed? An earlier update has changed a number that this one "
        "needs.",
        _with(reads_at=1),
    ),
    *_certified_only_where(
        _ridge_shows,
        _mistake(None, "no-ridge", "leaving out the ridge", "Did you leave out the ridge λ?", _with(ridge=0)),
    ),
)
