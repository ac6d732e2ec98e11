"""Choosing the strongest few, and which choices are right when the strengths are known only to a band."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb
from typing import NamedTuple

from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.formulas import Number


class Outlook(NamedTuple):
    certain: list[str]
    in_doubt: list[str]
    joining: range
    """How many of those in doubt may join the certain ones."""


@dataclass(frozen=True)
class Contest:
    strengths: Mapping[str, Number]
    places: int | None
    """None has a place for everyone."""
    by: str
    """What the strengths are, in words."""
    positive_only: bool = False

    @property
    def takes_all(self) -> bool:
        return self.places is None and not self.positive_only

    def ranking(self) -> list[str]:
        """Everyone, strongest first. A tie goes to the earlier name."""
        return sorted(self.strengths, key=lambda name: -round(float(self.strengths[name]), 9))

    def winners(self) -> tuple[str, ...]:
        ranking = self.ranking()
        if self.positive_only:
            ranking = [name for name in ranking if float(self.strengths[name]) > EPSILON]
        return tuple(ranking[: self.places])

    # With bands for strengths

    def _may_stand(self) -> list[str]:
        return [
            name for name, band in self.strengths.items() if not self.positive_only or band.high > EPSILON
        ]

    def _must_stand(self) -> list[str]:
        return [name for name, band in self.strengths.items() if not self.positive_only or band.low > EPSILON]

    def allows(self, chosen: Collection[str]) -> bool:
        places = self.places or len(self.strengths)
        if len(chosen) > places or not set(chosen) <= set(self._may_stand()):
            return False
        passed_over = [self.strengths[name].low for name in self._must_stand() if name not in chosen]
        if not passed_over:
            return True
        weakest = min((self.strengths[name].high for name in chosen), default=0.0)
        return len(chosen) == places and weakest >= max(passed_over) - EPSILON

    @cached_property
    def outlook(self) -> Outlook:
        may, must, bands = self._may_stand(), self._must_stand(), self.strengths
        places = self.places or len(bands)
        lows = sorted((bands[name].low for name in must), reverse=True)
        highs = sorted((bands[name].high for name in may), reverse=True)
        certain = [name for name in must if len(highs) <= places or bands[name].low > highs[places] + EPSILON]
        in_doubt = [
            name
            for name in may
            if name not in certain and (len(lows) < places or bands[name].high >= lows[places - 1] - EPSILON)
        ]
        fewest, most = min(places, len(must)), min(places, len(may))
        return Outlook(certain, in_doubt, range(fewest - len(certain), most - len(certain) + 1))

    @cached_property
    def within_reach(self) -> list[str]:
        """Those who could win if every band were twice as wide."""
        bands = {name: band.widened(band.width / 2) for name, band in self.strengths.items()}
        certain, in_doubt, _ = replace(self, strengths=bands).outlook
        return [name for name in bands if name in certain or name in in_doubt]

    def few_choices(self, limit: int) -> bool:
        _, in_doubt, sizes = self.outlook
        return sum(comb(len(in_doubt), size) for size in sizes) <= limit

    def choices(self) -> Iterator[tuple[str, ...]]:
        certain, in_doubt, sizes = self.outlook
        for size in sizes:
            for joining in combinations(in_doubt, size):
                if self.allows(choice := (*certain, *joining)):
                    yield choice
