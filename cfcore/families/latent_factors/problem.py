"""A latent-factor problem: ratings, two tables of factors, and the updates to make to them."""

from collections.abc import Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias

from cfcore.errors import InputError
from cfcore.recommender.method import is_number
from cfcore.sheet import problem_file, ratings_file, sheet
from cfcore.sheet.cell import Form, Kind
from cfcore.sheet.layout import Grid
from cfcore.sheet.problem_file import is_list, tidy
from cfcore.sheet.ratings import RatingsProblem
from cfcore.sheet.rounding import short
from cfcore.sheet.settings import Setting, Settings

MOST_FACTORS = 5
MOST_UPDATES = 12
AFTER_ALL = MOST_UPDATES + 1
"""A turn later than any update's."""
LARGEST_FACTOR = 100
_RUNAWAY = 1_000_000

Table = tuple[tuple[float, ...], ...]
Entry = tuple[str, str]
"""A user or an item, and the number of one of its factors, as a cell names it."""

_UPDATE = Setting(
    "Each update takes", {"coordinate": "The best value of one entry", "sgd": "A gradient step"}
)
_RATE = Setting("Rate", limits=(0.0001, 1), only_with=("update", "sgd"))
_RIDGE = Setting("Ridge", limits=(0, 100))


@dataclass(frozen=True)
class Method(Settings):
    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "latent-factors": {},
        "gradient-descent": {"update": "sgd"},
    }

    update: str = _UPDATE.defaulting_to("coordinate")
    rate: float = _RATE.defaulting_to(0.1)
    ridge: float = _RIDGE.defaulting_to(0.0)

    @property
    def by_gradient(self) -> bool:
        return self.update == "sgd"


ENTRY = Form(
    2,
    "one of its users or items and then a factor's number, from 1",
    lambda problem, name, k: name in problem.position and k in problem.ks,
)

FACTOR = Kind(
    "factor",
    "factor",
    {},
    lambda sheet, name, k: sheet.number(sheet.problem.factors[name][int(k) - 1]),
    given=True,
    described="factor {1} of {0}",
)


@dataclass(frozen=True)
class Problem(RatingsProblem):
    FAMILY = "latent_factors"

    method: Method
    _: KW_ONLY
    user_factors: Table
    item_factors: Table
    updates: tuple[tuple[str, str], ...] = ()
    """In order. Each is an Entry, or under gradient descent a user and an item."""

    def given_fields(self) -> dict[str, Any]:
        return super().given_fields() | {
            "user_factors": [[tidy(value) for value in row] for row in self.user_factors],
            "item_factors": [[tidy(value) for value in row] for row in self.item_factors],
            "updates": [[a, b if self.method.by_gradient else int(b)] for a, b in self.updates],
        }

    @cached_property
    def factors(self) -> dict[str, tuple[float, ...]]:
        return dict(zip(self.users + self.items, self.user_factors + self.item_factors, strict=True))

    @cached_property
    def ks(self) -> tuple[str, ...]:
        """The factors' numbers, as a cell names them."""
        return tuple(str(at + 1) for at in range(len(self.user_factors[0])))

    @cached_property
    def turns(self) -> dict[Entry, list[int]]:
        """For each entry that is updated, the updates that change it. They count from 1."""
        turns: dict[Entry, list[int]] = {}
        for turn, update in enumerate(self.updates, 1):
            for entry in (
                [(name, k) for name in update for k in self.ks] if self.method.by_gradient else [update]
            ):
                turns.setdefault(entry, []).append(turn)
        return turns

    def last_turn(self, name: str, k: str, before: int = AFTER_ALL) -> int:
        """The last update to change an entry, or 0 if none does."""
        return max((turn for turn in self.turns.get((name, k), ()) if turn < before), default=0)

    def is_changed(self, *names: str, before: int = AFTER_ALL) -> bool:
        return any(self.last_turn(name, k, before) for name in names for k in self.ks)

    @property
    def more_givens(self) -> tuple[Grid, ...]:
        """With a column for each name, since two rows fit above a phone's keyboard."""
        rows = tuple(f"Factor {k}" for k in self.ks)
        return tuple(
            Grid(caption, rows, names, tuple(tuple(FACTOR(name, k) for name in names) for k in self.ks))
            for caption, names in (("Users' factors, p", self.users), ("Movies' factors, q", self.items))
        )

    @property
    def situation(self) -> str:
        wording = "{}'s rating of {}" if self.method.by_gradient else "factor {1} of {0}"
        updates = ", then ".join(wording.format(*update) for update in self.updates)
        return updates and f"{'Step on' if self.method.by_gradient else 'Update'} {updates}."

    @property
    def fingerprint(self) -> Hashable:
        return super().fingerprint, tuple(sorted(self.user_factors)), tuple(sorted(self.item_factors))

    def changes(self, other: Self) -> list[str]:
        return super().changes(other) + [
            f"Factor {k} of {name}: {short(old)} becomes {short(new)}."
            for name, row in self.factors.items()
            for k, old, new in zip(self.ks, row, other.factors[name], strict=True)
            if old != new
        ]


Sheet: TypeAlias = sheet.Sheet[Problem]


def read_problem(data: Mapping[str, Any]) -> Problem:
    required = (*ratings_file.REQUIRED, "user_factors", "item_factors")
    problem_file.check_fields(data, required, (*ratings_file.OPTIONAL, "updates"))
    method, fields = Method.of(data["method"]), ratings_file.checked_ratings(data, lambda ratings: (1, 5))
    users, items = _table(data, "user", fields["users"]), _table(data, "item", fields["items"])
    if len({len(row) for row in users + items}) > 1:
        raise InputError("user_factors and item_factors must have the same number of factors in every row.")
    problem = Problem(method, **fields, user_factors=users, item_factors=items)
    problem = replace(problem, updates=_updates(problem, data.get("updates")))
    _check_steadiness(problem)
    return problem


def _check_steadiness(problem: Problem) -> None:
    """A step that overshoots makes the next one larger, and a few such steps overflow."""
    exact, updated = sheet.Sheet(problem), problem.family.kinds["updated"]
    for name, k in problem.turns:
        if not abs(exact[updated(name, k)]) <= _RUNAWAY:
            raise InputError(
                f"updates: factor {k} of {name} grows past {_RUNAWAY:,}. Use a smaller rate, or other "
                "factors."
            )


def _table(data: Mapping[str, Any], side: str, names: tuple[str, ...]) -> Table:
    rows = data[f"{side}_factors"]
    if not is_list(rows) or len(rows) != len(names):
        raise InputError(f"{side}_factors must be a list of {len(names)} rows, one for each {side}.")
    for name, row in zip(names, rows, strict=True):
        if not (
            is_list(row)
            and 1 <= len(row) <= MOST_FACTORS
            and all(is_number(value) and abs(value) <= LARGEST_FACTOR for value in row)
        ):
            raise InputError(
                f"{side}_factors: the row of {name} must be 1 to {MOST_FACTORS} numbers within "
                f"±{LARGEST_FACTOR}."
            )
    return tuple(tuple(map(float, row)) for row in rows)


def _updates(problem: Problem, updates: Any) -> tuple[tuple[str, str], ...]:
    if updates is None:
        return ()
    if not is_list(updates) or len(updates) > MOST_UPDATES:
        raise InputError(f"updates must be a list of at most {MOST_UPDATES} pairs.")
    for at, update in enumerate(updates, 1):
        name, second = update if is_list(update) and len(update) == 2 else (None, None)
        if problem.method.by_gradient:
            if name not in problem.users or second not in problem.items:
                raise InputError(f"updates: entry {at} must be one of the users and then one of the items.")
            if second not in problem.rated[name]:
                raise InputError(
                    f"updates: {name} has no training rating of {second}, so there is no error to step on."
                )
        elif (
            name not in problem.users + problem.items
            or type(second) is not int
            or str(second) not in problem.ks
        ):
            raise InputError(
                f"updates: entry {at} must be a user or an item, and then a factor from 1 to "
                f"{len(problem.ks)}. To step on a user's rating of an item, set method.update to sgd."
            )
    return tuple((name, str(second)) for name, second in updates)
