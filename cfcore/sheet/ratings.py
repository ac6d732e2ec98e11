"""A problem whose givens are a matrix of ratings. Families that start from one build on this."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from cfcore.sheet.cell import Form, Kind
from cfcore.sheet.layout import Grid
from cfcore.sheet.problem import Problem
from cfcore.sheet.problem_file import tidy
from cfcore.sheet.ratings_file import Matrix, Scale
from cfcore.sheet.rounding import short

Pair = tuple[str, str]
"""A user and an item."""

ITEM = Form(1, "one of its items", lambda problem, name: name in problem.items)
ANYONE = Form(1, "one of its items or users", lambda problem, name: name in problem.rated)
USER_AND_ITEM = Form(
    2,
    "one of its users and then one of its items",
    lambda problem, user, item: user in problem.users and item in problem.items,
)
TWO_OF_A_SORT = Form(
    2,
    "two of its items or two of its users",
    lambda problem, a, b: a in problem.rated and b in problem.peers(a),
)
TRAIN_OR_TEST = Form(1, "train or test", lambda problem, part: part in ("train", "test"))

RATING = Kind(
    "rating",
    "rating",
    {},
    lambda sheet, user, item: sheet.number(sheet.problem.rating(user, item)),
    given=True,
    described="{0}'s rating of {1}",
)


@dataclass(frozen=True)
class RatingsProblem(Problem):
    items: tuple[str, ...]
    users: tuple[str, ...]
    ratings: Matrix
    """A row for each item."""
    scale: Scale = (1.0, 5.0)
    held_out: tuple[Pair, ...] = ()

    def given_fields(self) -> dict[str, Any]:
        fields = {
            "items": list(self.items),
            "users": list(self.users),
            "ratings": [[tidy(rating) for rating in row] for row in self.ratings],
            "scale": [tidy(end) for end in self.scale],
        }
        return fields | {"held_out": [list(pair) for pair in self.held_out]} if self.held_out else fields

    @cached_property
    def givens(self) -> Grid:
        return self.ratings_grid(self.users, self.items)

    def ratings_grid(self, down: Sequence[str], across: Sequence[str]) -> Grid:
        def entry(row: str, column: str) -> Any:
            pair = self.user_and_item(row, column)
            return None if self.rating(*pair) is None else RATING(*pair)

        grid = Grid.of("Ratings (held out in brackets)" if self.held_out else "Ratings", down, across, entry)
        return replace(grid, held_out=frozenset(RATING(*pair) for pair in self.held_out))

    @property
    def legend(self) -> str:
        return f"Ratings run from {self.scale[0]:g} to {self.scale[1]:g}, and a blank is unrated."

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: at for names in (self.items, self.users) for at, name in enumerate(names)}

    @property
    def fingerprint(self) -> Hashable:
        """The same however the rows and columns are shuffled."""
        return tuple(
            tuple(sorted(tuple(sorted(self.rated[name].values())) for name in names))
            for names in (self.items, self.users)
        )

    def with_ratings(self, changed: Mapping[Pair, float | None]) -> Self:
        ratings = tuple(
            tuple(changed.get((user, item), old) for user, old in zip(self.users, row, strict=True))
            for item, row in zip(self.items, self.ratings, strict=True)
        )
        return replace(self, ratings=ratings)

    def changes(self, other: Self) -> list[str]:
        def shown(rating: float | None) -> str:
            return "blank" if rating is None else short(rating)

        return [
            f"{user}'s rating of {item}: {shown(old)} becomes {shown(new)}."
            for item, before, after in zip(self.items, self.ratings, other.ratings, strict=True)
            for user, old, new in zip(self.users, before, after, strict=True)
            if old != new
        ]

    @cached_property
    def rated(self) -> dict[str, dict[str, float]]:
        """The training ratings from both sides: rated[item][user] and rated[user][item]."""
        held_out = set(self.held_out)
        rated: dict[str, dict[str, float]] = {name: {} for name in self.items + self.users}
        for item, row in zip(self.items, self.ratings, strict=True):
            for user, rating in zip(self.users, row, strict=True):
                if rating is not None and (user, item) not in held_out:
                    rated[item][user] = rated[user][item] = rating
        return rated

    @cached_property
    def islands(self) -> list[list[str]]:
        """The groups of users and items that chains of training ratings join."""
        groups: list[list[str]] = []
        for name, ratings in self.rated.items():
            if ratings and not any(name in group for group in groups):
                groups.append(group := [name])
                for member in group:
                    group.extend([other for other in self.rated[member] if other not in group])
        return groups

    @property
    def blanks(self) -> list[Pair]:
        """Where there is no training rating."""
        return [(user, item) for item in self.items for user in self.users if user not in self.rated[item]]

    def rating(self, user: str, item: str) -> float | None:
        """The rating, whether it is for training or held out."""
        return self.ratings[self.position[item]][self.position[user]]

    def pairs(self, part: str) -> list[Pair]:
        """Who rated what, in "train" or in "test"."""
        if part == "test":
            return list(self.held_out)
        return [(user, item) for item in self.items for user in self.rated[item]]

    @cached_property
    def is_item(self) -> Callable[[str], bool]:
        """Quicker than a search of `items`."""
        return frozenset(self.items).__contains__

    def peers(self, name: str) -> tuple[str, ...]:
        """All the items if the name is an item's, and otherwise all the users."""
        return self.items if self.is_item(name) else self.users

    def across(self, name: str) -> tuple[str, ...]:
        """All the users if the name is an item's, and otherwise all the items."""
        return self.users if self.is_item(name) else self.items

    def overlap(self, a: str, b: str) -> tuple[str, ...]:
        """The columns in which both rows have a training rating."""
        return tuple(filter(self.rated[b].__contains__, self.rated[a]))

    def why_unrated(self, user: str, item: str) -> str | None:
        return f"{user} has not rated {item}" if self.rating(user, item) is None else None

    def user_and_item(self, a: str, b: str) -> Pair:
        return (b, a) if self.is_item(a) else (a, b)
