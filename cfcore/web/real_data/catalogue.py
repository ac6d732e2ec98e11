"""A set of ratings with everything that has been fitted to it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Self, TypeVar

import pandas as pd

from cfcore.background import Job
from cfcore.memory import MB, SHARES, Memory
from cfcore.recommender import ease, experiments
from cfcore.recommender.method import Method
from cfcore.recommender.predictor import Predictor
from cfcore.tables.layout import Layout
from cfcore.tables.title_search import find_items, spoken, unaccented
from cfcore.tables.titles import titles_of
from cfcore.web.real_data.jobs import FITTING, HEAVY, Jobs

T = TypeVar("T")

MOST_SEARCHED = 20_000
"""The browser is sent every title that can be searched for."""
QUICK_TO_FIT = 200_000
_BYTES_A_NAME = 400
PRIVATE_SECONDS = 3600
_FILES = {"simulated": "simulated.csv", "movielens": "ml-latest-small.zip"}
"""The file names in the commands that the page shows."""


def _findable(title: str) -> str:
    """The browser matches letter for letter, so "leon" needs a spelling without the accent beside it."""
    typed = title if title.isascii() else unaccented(title)
    return title if typed == title else f"{title} · {typed.partition(' (')[0]}"


class Catalogue:
    def __init__(self, key: str, ratings: pd.DataFrame, layout: Layout | None = None) -> None:
        self.key, self.ratings, self.layout = key, ratings, layout
        self.file = _FILES.get(key, "ratings.csv")
        self.notes: list[str] = ratings.attrs.get("notes", [])
        self.users = ratings["user"].nunique()
        titles = {item: spoken(title)[:200] for item, title in titles_of(ratings).items()}
        uses = Counter(titles.values())
        self.titles = {
            item: f"{title} #{item}" if uses[title] > 1 else title for item, title in titles.items()
        }
        self.searchable = {
            item: _findable(title) for item, title in islice(self.titles.items(), MOST_SEARCHED)
        }
        self._jobs = Jobs()

    @property
    def size(self) -> int:
        """Bytes, with all that has been fitted so far."""
        names = _BYTES_A_NAME * (self.users + len(self.titles))
        return MB + int(self.ratings.memory_usage().sum()) + names + self._jobs.size

    def model(self, preset: str) -> Predictor:
        lane = FITTING if len(self.ratings) <= QUICK_TO_FIT else HEAVY
        fit = partial(Predictor(preset).fit, self.ratings)
        return self._jobs.result(preset, lambda: lane.submit(fit), "Fitting")

    def ranker(self, name: str) -> Predictor | ease.Ease:
        if name != ease.NAME:
            return self.model(name)
        return self._jobs.result(
            name, lambda: HEAVY.submit(partial(ease.Ease().fit, self.ratings)), "Fitting"
        )

    def find(self, typed: str) -> list[str]:
        search = partial(find_items, [typed[:200]], self.titles)
        return Jobs().result(typed, lambda: FITTING.submit(search), "Searching")

    def curve(self, method: Method, doing: str, done: float) -> experiments.Curve:
        return self._jobs.result(method, lambda: self._measure(experiments.curve, method), doing, done)

    def experiment(self, work: Callable[[pd.DataFrame], T], doing: str, done: float) -> T:
        return self._jobs.result(work, lambda: self._measure(work), doing, done)

    def measured_ahead(self) -> Self:
        """Queue all that the page opens on."""
        for step in experiments.STEPS:
            self._jobs.started(step.method, partial(self._measure, experiments.curve, step.method))
        for work in (experiments.sample_pairs, experiments.top_tens):
            self._jobs.started(work, partial(self._measure, work))
        return self

    def _measure(self, work: Callable[..., T], *settings: Method) -> Job[T]:
        return HEAVY.submit(partial(work, self.ratings, *settings))


uploads = Memory[Catalogue](SHARES["visitors' ratings"], lambda own: own.size, PRIVATE_SECONDS)
"""Visitors' own catalogues, under keys that only their sessions know."""
