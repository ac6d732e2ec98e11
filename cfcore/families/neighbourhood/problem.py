"""A neighbourhood problem: ratings, a method, and perhaps a new user's profile."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self, TypeAlias

from cfcore.errors import InputError
from cfcore.families.neighbourhood import least_squares
from cfcore.recommender.method import Method, is_number
from cfcore.sheet import problem_file, ratings_file, sheet
from cfcore.sheet.cell import Cell
from cfcore.sheet.layout import Grid
from cfcore.sheet.ratings import RatingsProblem
from cfcore.sheet.ratings_file import Matrix, Scale
from cfcore.sheet.words import listed

PROFILE = "profile"
"""Stands for the new user, as in neighbours(M1,profile)."""
_NEW_IN_FORMAT_2 = ("value(", "recommend(", "mae(", "total_error(")


@dataclass(frozen=True)
class Problem(RatingsProblem):
    FAMILY = "neighbourhood"

    method: Method
    profile: Mapping[str, int] = field(default_factory=dict, hash=False)
    """The new user: 1 liked, −1 disliked."""
    format_1_likes_from: float | None = None
    """Keeps a format 1 file's answers, where it splits likes from dislikes away from the scale's middle."""

    def given_fields(self) -> dict[str, Any]:
        return super().given_fields() | ({"profile": dict(self.profile)} if self.profile else {})

    @property
    def oldest_format(self) -> int:
        if self.format_1_likes_from is not None:
            return 1
        read_otherwise = _format_1_likes_from(self.method, self.ratings, self.scale) is not None
        method = self.method
        has_new_settings = method.has_sets or method.threshold is not None or method.measure != Method.measure
        is_new = has_new_settings or self._asks_new_cells or self.tolerance != problem_file.TOLERANCE
        return 2 if read_otherwise or is_new else 1

    @property
    def _asks_new_cells(self) -> bool:
        return any(name.startswith(_NEW_IN_FORMAT_2) for name in self.ask)

    def asking(self, cells: Iterable[Cell]) -> Self:
        problem = super().asking(cells)
        if self.format_1_likes_from is None or not problem._asks_new_cells:
            return problem
        # Format 2 splits the likes elsewhere, unless it is told where.
        method = replace(self.method, threshold=self.format_1_likes_from)
        return replace(problem, method=method, format_1_likes_from=None)

    @cached_property
    def givens(self) -> Grid:
        """What is compared runs down the side, except that the lecture's tables have a row for each user."""
        if self.method.values == "residual":
            return self.ratings_grid(self.users, self.items)
        return self.ratings_grid(self.rows, self.columns)

    @property
    def tastes(self) -> str:
        """likes M3 and M5, and dislikes M4"""
        return ", and ".join(
            f"{verb} {listed(items)}"
            for verb, liking in (("likes", 1), ("dislikes", -1))
            if (items := [item for item in self.profile if self.profile[item] == liking])
        )

    @property
    def situation(self) -> str:
        return f"The new user {self.tastes}." if self.profile else ""

    @property
    def likes_from(self) -> float:
        """The lowest rating that counts as a like."""
        return (
            self.method.likes_from(self.scale)
            if self.format_1_likes_from is None
            else self.format_1_likes_from
        )

    @cached_property
    def fitted_biases(self) -> dict[str, Any]:
        return least_squares.fit(self, self.method.ridge)

    @property
    def rows(self) -> tuple[str, ...]:
        """What the method compares."""
        return self.items if self.method.between == "items" else self.users

    @property
    def columns(self) -> tuple[str, ...]:
        return self.users if self.method.between == "items" else self.items

    @property
    def candidates(self) -> list[str]:
        return [item for item in self.items if item not in self.profile]

    def row_and_column(self, user: str, item: str) -> tuple[str, str]:
        return (item, user) if self.method.between == "items" else (user, item)

    def has_rating(self, column: str) -> Mapping[str, float]:
        """The rows with something to say about a column, which may be the profile."""
        return self.profile if column == PROFILE else self.rated[column]

    @cached_property
    def asked_values(self) -> dict[tuple[str, ...], Cell]:
        return {cell.names: cell for cell in self.asked if cell.kind.name == "value"}

    def asks(self, *kinds: str) -> bool:
        """Whether it asks for a cell of any of these kinds, which must exist."""
        wanted = [self.family.kinds[name] for name in kinds]
        return any(cell.kind in wanted for cell in self.asked)


Sheet: TypeAlias = sheet.Sheet[Problem]


def read_problem(data: Mapping[str, Any]) -> Problem:
    problem_file.check_fields(data, ratings_file.REQUIRED, (*ratings_file.OPTIONAL, "profile"))
    method = Method.of(data["method"])
    if method.weights == "learned":
        raise InputError("method.weights: learned weights cannot be worked by hand. They are for real data.")
    fields = ratings_file.checked_ratings(data, partial(_assumed_scale, method))
    for side in ("items", "users"):
        if PROFILE in fields[side]:
            raise InputError(f"{side}: the name {PROFILE!r} is kept for the new user.")
    if data["format"] == 1:
        fields["format_1_likes_from"] = _format_1_likes_from(method, fields["ratings"], fields["scale"])
    return Problem(method, profile=_profile(data.get("profile"), fields["items"], method), **fields)


def _assumed_scale(method: Method, ratings: list[float]) -> Scale:
    """1 to 5, stretched as far as 0 to 10 where no answer would hang on the guess."""
    zero_may_mean_unrated = 0 in ratings and method != Method()
    if method.clip or method.values in ("binarised", "thresholded") or zero_may_mean_unrated:
        return 1, 5
    return max(0, min(1, *ratings)), min(10, max(5, *ratings))


def _format_1_likes_from(method: Method, ratings: Matrix, scale: Scale) -> float | None:
    """The lowest like under format 1's rule, which is "above half the top of the scale".

    None where splitting at the middle of the scale gives the same likes.
    """
    if method.values != "binarised" or method.threshold is not None:
        return None
    given = {rating for row in ratings for rating in row if rating is not None}
    likes = {rating for rating in given if rating > scale[1] / 2}
    if likes == {rating for rating in given if rating >= method.likes_from(scale)}:
        return None
    return min(likes, default=max(given) + 1)


def _profile(profile: Any, items: tuple[str, ...], method: Method) -> dict[str, int]:
    if profile is None:
        return {}
    if not isinstance(profile, Mapping):
        raise InputError('profile must be an object such as {"M3": 1}.')
    for item, liking in profile.items():
        if item not in items:
            raise InputError(f"profile: {str(item)[: problem_file.LONGEST_NAME]!r} is not one of the items.")
        if not is_number(liking) or liking not in (1, 0, -1):
            raise InputError(f"profile: {item} must be 1 for liked or -1 for disliked.")
    if profile and method.between == "users" and method.combine == "sum":
        raise InputError(
            "profile: scores sum the similarities between items, so method.between must be items."
        )
    return {item: int(profile[item]) for item in items if profile.get(item)}
