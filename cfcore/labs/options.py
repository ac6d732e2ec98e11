"""What can be chosen about a generated problem, and what a family needs in order to draw one."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from random import Random
from typing import Any, ClassVar, Literal, NamedTuple, get_args

from cfcore.errors import InputError
from cfcore.labs.certificate import Examiner
from cfcore.recommender.method import is_number
from cfcore.sheet.family import family_for

Difficulty = Literal["easy", "medium", "hard"]
Labels = Literal["plain", "titles"]
DIFFICULTIES: tuple[str, ...] = get_args(Difficulty)
LABELS: tuple[str, ...] = get_args(Labels)

LIMITS = {"items": (3, 20), "users": (3, 20), "likes": (1, 10), "neighbours": (1, 10), "asked": (1, 40)}
"""The whole-number options. A method and a size narrow these further."""
DENSITIES = (0.2, 1.0)
WIDEST_SCALE = 100


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the method."""

    items: int | None = None
    users: int | None = None
    density: float | None = None
    """The share of the matrix that holds training ratings."""
    scale: tuple[float, float] | None = None
    """Ratings are whole, or go in halves if an end of the scale is a half."""
    likes: int | None = None
    """How many movies are on the new user's profile."""
    neighbours: int | None = None
    """Takes the place of the method's own number."""
    asked: int | None = None
    difficulty: Difficulty = "medium"
    labels: Labels = "plain"

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            number = getattr(self, name)
            if number is not None and not (type(number) is int and least <= number <= most):
                raise InputError(f"{name} must be a whole number from {least} to {most}.")
        least_dense, most_dense = DENSITIES
        if self.density is not None and not (
            is_number(self.density) and least_dense <= self.density <= most_dense
        ):
            raise InputError(f"density must be a number from {least_dense:g} to {most_dense:g}.")
        if self.scale is not None:
            object.__setattr__(self, "scale", _checked_scale(self.scale))
        for name, choices in (("difficulty", DIFFICULTIES), ("labels", LABELS)):
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}.")

    @staticmethod
    def of(**options: Any) -> "Options":
        names = [field.name for field in fields(Options)]
        for name in options:
            if name not in names:
                raise InputError(f"{name[:40]!r} is not an option. The options are {', '.join(names)}.")
        return Options(**{name: value for name, value in options.items() if value is not None})


def _checked_scale(scale: Any) -> tuple[float, float]:
    if not (
        isinstance(scale, list | tuple)
        and len(scale) == 2
        and all(is_number(end) and abs(end) <= WIDEST_SCALE and end % 0.5 == 0 for end in scale)
        and scale[1] - scale[0] >= 1
    ):
        raise InputError(
            "scale must be the lowest and highest rating, such as 1 and 5: "
            f"whole numbers or halves, at least 1 apart and within ±{WIDEST_SCALE}."
        )
    return float(scale[0]), float(scale[1])


class AskedRange(NamedTuple):
    smallest: int
    default: int
    largest: int

    def chosen(self, asked: int | None) -> int:
        if asked is not None and not self.smallest <= asked <= self.largest:
            raise InputError(f"A problem like this can ask from {self.smallest} to {self.largest} questions.")
        return asked or self.default


class Drawing(ABC):
    """Draws one family's problems. A subclass is made from a method, Options and a Random.

    It refuses, with InputError, any option that it cannot honour.
    """

    OPTIONS: ClassVar[Collection[str]] = tuple(field.name for field in fields(Options))
    """Those that mean anything to its family."""

    asked_range: AskedRange

    @abstractmethod
    def drafts(self, setbacks: Counter[str]) -> Iterator[Examiner]:
        """Candidates for one problem, each with its examiner. They end after a fixed amount of work.

        Candidates that it turns down itself are counted in `setbacks`, under the topic that they failed on.
        """

    def spares(self) -> Iterable[Examiner]:
        """Other candidates that came with the latest draft at little cost. Their numbers are unrelated."""
        return ()

    @abstractmethod
    def refusal(self, setbacks: Counter[str]) -> tuple[str, list[str]]:
        """Why no draft was certified, and what to relax, in words that suit a page and a command alike."""


def drawing_for(method: Any, options: Mapping[str, Any], random: Random) -> Drawing:
    family, chosen = family_for(method), Options.of(**options)
    for name, value in options.items():
        if value is not None and name not in family.drawing.OPTIONS:
            known = ", ".join(family.drawing.OPTIONS)
            raise InputError(f"{name} is not an option of this lab. Its options are {known}.")
    drawing: Drawing = family.drawing(method, chosen, random)
    return drawing


def asked_range(method: Any, **options: Any) -> AskedRange:
    """How few and how many cells a problem can sensibly ask for."""
    return drawing_for(method, options | {"asked": None}, Random(0)).asked_range
