"""From the lecture's predictor to one that works on real ratings, one change at a time."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cfcore.recommender.evaluation import rmse, split
from cfcore.recommender.likes import lowest_like
from cfcore.recommender.matrix import positions
from cfcore.recommender.method import PRESETS, Method
from cfcore.recommender.predictor import Predictor
from cfcore.recommender.top_lists import Quality, Trial

SIZES = (2, 5, 10, 20, 30, 50)
USUAL_SIZE = 30
LECTURE, DAMPED = PRESETS["neighbourhood"], PRESETS["damped"]


@dataclass(frozen=True)
class Step:
    name: str
    reason: str
    method: Method


_ridge = replace(LECTURE, ridge=DAMPED.ridge)
_shrunk = replace(_ridge, shrink=DAMPED.shrink)
STEPS = (
    Step("As in Chiang's book", "Each movie has L neighbours: those with the largest |d|.", LECTURE),
    Step("+ ridge", "Biases are pulled towards 0, so one rating cannot make a large one.", _ridge),
    Step("+ shrinking", "A similarity counts for less when few people rated both movies.", _shrunk),
    Step(
        "+ per-user neighbours",
        "The L neighbours are chosen among the movies that this user has rated.",
        replace(_shrunk, pool="rated"),
    ),
    Step("+ damping", "Only similar movies count, and weak ones move the baseline less.", DAMPED),
    Step(
        "+ learned weights",
        "Weights are fitted together, so a movie and its sequel do not count twice.",
        replace(DAMPED, weights="learned"),
    ),
)


@dataclass(frozen=True)
class Curve:
    """RMSE on a held-out fifth of the ratings: by L, and of the method's own baseline."""

    by_size: dict[int, float]
    baseline: float


def curve(ratings: pd.DataFrame, method: Method) -> Curve:
    train, test = next(split(ratings))
    predictor, cells = Predictor(method).fit(train), (test["user"], test["item"])
    errors = [rmse(predictions, test) for predictions in predictor.predict_by_size(*cells, SIZES)]
    return Curve(dict(zip(SIZES, errors, strict=True)), rmse(predictor.baseline(*cells), test))


@dataclass(frozen=True)
class TopTens:
    """On the same held-out fifth as the curves. `by_name` is empty if no user can be judged."""

    users: int
    liked_from: float
    by_name: dict[str, Quality]


def top_tens(ratings: pd.DataFrame) -> TopTens:
    train, test = next(split(ratings))
    trial = Trial(train, test, lowest_like(ratings))
    if not len(trial.users):
        return TopTens(0, trial.liked_from, {})
    methods = {name: trial.of_method(Predictor(name).fit(train)) for name in ("item-cosine", "damped")}
    by_name = {"most_popular": trial.most_popular, **methods, "ease": trial.ease}
    return TopTens(len(trial.users), trial.liked_from, by_name)


def sample_pairs(ratings: pd.DataFrame, targets: int = 60, others: int = 30) -> pd.DataFrame:
    """Strength (the lecture's |d|), co_raters and chosen, for some items' neighbours and for other pairs.

    Items are drawn as often as they are rated, which is how often they are predicted.
    """
    predictor, rng = Predictor(LECTURE).fit(ratings), np.random.default_rng(0)
    samples = []
    for item in ratings["item"].sample(min(targets, len(ratings)), random_state=rng).unique():
        pairs = predictor.similar(item)
        pairs = pairs.iloc[positions(predictor.items, pairs["item"]).argsort()]  # the order in which ties go
        pairs["strength"] = pairs["similarity"].abs().round(6)
        pairs = pairs[pairs["strength"] > 0]
        pairs["chosen"] = pairs["strength"].rank(method="first", ascending=False) <= USUAL_SIZE
        rest = pairs[~pairs["chosen"]].sample(frac=1, random_state=rng)
        # Pairs with many co-raters are rare, and are what the others have to be compared with.
        samples += [pairs[pairs["chosen"]], rest[:others], rest[others:].nlargest(others // 3, "co_raters")]
    return pd.concat(samples, ignore_index=True)[["strength", "co_raters", "chosen"]]
