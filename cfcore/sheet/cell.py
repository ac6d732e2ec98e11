"""Cells, the named values of a lab such as sim(M1,M3), and their kinds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import inf
from typing import Any, Literal, NamedTuple

from cfcore.sheet.contest import Contest
from cfcore.sheet.mistake import Mistake, Rule
from cfcore.sheet.words import capitalised

Text = str | Callable[..., str]
"""A template for a cell's names ({0}, {1}) and the problem's nouns, or a function of problem and names."""


class Form(NamedTuple):
    """What may stand in a cell's brackets."""

    size: int
    takes: str
    fits: Callable[..., bool]
    """Given the problem and the names."""


NO_NAME = Form(0, "no name", lambda problem: True)


class Range(NamedTuple):
    """Where a value lies, whatever slips went into it."""

    low: float = -inf
    high: float = inf
    rule: str = ""
    """The sentence that students learn about it, where there is one. Nobody rounds past such a range."""


_ANYWHERE = Range()


@dataclass(frozen=True)
class Choice:
    """An answer given as names: the winners of a contest."""

    contest: Callable[..., Contest]
    """Given a sheet and the cell's names."""
    among: Callable[..., Sequence[str]]
    """The names that can be typed, given the problem and the cell's names."""
    placeholder: Text
    single: bool = False


def _nothing(*_: Any) -> None:
    return None


@dataclass(frozen=True, eq=False)
class Kind:
    """All that is known about one kind of cell. Calling it gives a cell: SIM("M1", "M3").

    Each function takes what its description names, and then the cell's names.
    """

    name: str
    noun: str
    forms: Mapping[Form, Callable[..., str]]
    """The ways to name such a cell, and its name in words for each. A kind with none cannot be asked."""
    rule: Rule
    answer: Literal["number", "stars", "whole"] | Choice = "number"
    """A bare 4 is a rounded answer in "stars", an exact one in "whole", and a guess at any other number."""
    given: bool = False
    """The problem states it, so it is exact."""
    symmetric: bool = False
    """Its two names may come in either order."""
    turn: Callable[..., int] | None = None
    """For steps that repeat, whose cells rest on others of their own kind. Given the problem: when the cell
    is worked, among the cells of its step that have turns."""
    undefined: Callable[..., str | None] = _nothing
    """Why the problem has no such cell, if it has none."""
    too_long: Callable[..., str | None] = _nothing
    """Why the problem's cell can be solved but is too much work to ask for, if it is."""

    # Marking
    also_called: tuple[str, ...] = ()
    """How else students' labels for it begin, as in `cos = 0.81`."""
    mistakes: tuple[Mistake, ...] = ()
    range: Callable[[Any], Range] = lambda problem: _ANYWHERE
    from_givens: bool = False
    """It is worked straight from the givens, so no rounded earlier answer goes into it."""
    rests_on: "Callable[..., Cell] | None" = None
    """Given a sheet: the choice whose winners it is summed over."""
    pulls: Callable[..., Mapping[str, float]] = lambda *_: {}
    """Given a sheet and some of that choice's names: what each would add to it, unless that is nothing."""
    is_copied: Callable[..., bool] = lambda *_: False
    """Given the student's sheet, the right one, and whether their slips are all catalogued mistakes:
    whether those slips leave nothing to work out here."""
    undecided: Callable[..., str | None] = _nothing
    """Given the problem and all the answers: why this one cannot be judged yet, if it cannot."""

    # Help
    hint: Text = "Follow this step's formula, one term at a time."
    """Where to look. It holds no worked number."""
    advice: Text = "Check each term against the table, with its sign."
    """For a wrong answer that nothing accounts for."""
    parts: "Callable[..., tuple[Cell, ...]]" = lambda *_: ()
    """Given the problem: smaller cells that can be checked on the way. They carry no marks."""
    convention: Callable[..., str | None] = _nothing
    """Given a sheet: a sentence, where a convention stands in for arithmetic that has no answer."""

    # Worked solutions and workbooks
    opening: Callable[..., None] = _nothing
    """Given a page, writes what the solution says before it works out the parts and then the rule."""
    working: Callable[..., None] | None = None
    """Given a page, writes the whole solution, where the parts and the rule would not make a good one."""
    symbol: str = ""
    """As a formula writes it, such as ‖{0}‖, where that is not its name."""
    described: str = ""
    """A template for its name in words, where it has no forms to give one."""
    in_place: bool = False
    """Too small a step for a line of its own, so it is worked out where it is used."""
    sums_printed: bool = False
    """It only adds up printed numbers, so it is printed as their sum, which a reader can check."""
    printed_as: str = ""
    """The kind of cell under which the page prints this same value."""
    spreadsheet: Callable[..., str | None] = _nothing
    """Given a workbook's formulas: its formula, where the rule's would not follow a changed given."""

    @lru_cache(2**14)  # noqa: B019 (kinds live for ever, and every look-up in a sheet asks for a cell)
    def __call__(self, *names: str) -> "Cell":
        return Cell(self, names)

    def __repr__(self) -> str:
        return f"Kind({self.name!r})"

    @cached_property
    def choice(self) -> Choice | None:
        return self.answer if isinstance(self.answer, Choice) else None


class Cell(NamedTuple):
    kind: Kind
    names: tuple[str, ...]

    def __repr__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        """sim(M1,M3)"""
        return f"{self.kind.name}({','.join(self.names)})" if self.names else self.kind.name

    @property
    def words(self) -> str:
        """similarity of M1 and M3"""
        in_words = next(words for form, words in self.kind.forms.items() if form.size == len(self.names))
        return in_words(*self.names)

    @property
    def prompt(self) -> str:
        """Similarity of M1 and M3"""
        return capitalised(self.words)
