"""A mistake is the sheet with one setting or one rule swapped."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from cfcore.labs.cells import Cell
from cfcore.labs.problem import Problem
from cfcore.labs.rules import RULES, Rule
from cfcore.labs.sheet import Sheet
from cfcore.labs.wording import nouns
from cfcore.recommender.formulas import Number
from cfcore.recommender.method import Method

AnySheet = TypeVar("AnySheet", bound=Sheet)


@dataclass(frozen=True, eq=False)
class Mistake:
    """An id may have several entries, one for each way to make the mistake. Earlier entries are likelier."""

    id: str
    name: str
    """What staff read, as in "mean-centring gives 0.83 here"."""
    question: str
    """What the student is asked. {row} and {column} become movie and user, or the reverse."""
    changes: str
    """The first kind of cell that goes wrong, and the one whose rule is swapped."""
    rule: Rule | None = None
    """It returns None where the mistake cannot be made."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    when: Callable[[Method], Any] = lambda method: True
    cells: tuple[str, ...] = ()
    """The kinds of cell on which a certified problem tells it apart; by default, the one that it changes."""
    also: tuple[str, ...] = ()
    """Other kinds on which it is looked for."""
    fits: Callable[[Sheet, Cell, tuple[str, ...]], bool] | None = None
    """Recognises a named answer, where many would show the mistake."""
    public: bool = False
    """A classic, which a certified problem must expose however its working is rounded."""
    can_show: Callable[[Problem], bool] = lambda problem: True
    """False where no ratings at all could expose it."""

    def or_by(self, rule: Rule | None = None, **changes: Any) -> "Mistake":
        """Another way to make the same mistake."""
        return replace(self, rule=rule or self.rule, **changes)

    @cached_property
    def _rules(self) -> Mapping[str, Rule]:
        return {**RULES, self.changes: self.rule} if self.rule else RULES

    def is_possible(self, method: Method) -> bool:
        return bool(self.when(method) and _method_under(self, method))

    def made_on(self, sheet: AnySheet) -> AnySheet:
        method = _method_under(self, sheet.method) if self.settings else None
        return sheet.variant(self.changes, method, self._rules)

    def asked_for(self, method: Method) -> str:
        row, column = nouns(method)
        return self.question.format(row=row, column=column)


@lru_cache(maxsize=1024)
def _method_under(mistake: Mistake, method: Method) -> Method | None:
    """None where the swap is no change, or no method."""
    try:
        swapped = replace(method, **mistake.settings)
    except ValueError:
        return None
    return None if mistake.settings and swapped == method else swapped


def afterwards(kind: str, change: Callable[[Number], Number]) -> Rule:
    """Something done to the right value."""
    return lambda sheet, *names: change(sheet.parent[kind, *names])


def centres(method: Method) -> bool:
    return method.values not in ("raw", "binarised")


def can_oppose(problem: Problem) -> bool:
    """Whether a sensible neighbour can have a negative similarity."""
    method = problem.method
    if (method.neighbours, method.combine) == (1, "mean"):
        # A lone opposite would predict a negative rating.
        return False
    places = method.neighbours or len(problem.rows)
    if method.rank == "signed" and (places == 1 or len(problem.rows) > 2 * places + 5):
        # The most similar row, or the few most similar of many, are all but never opposites.
        return False
    return (method.values != "raw" or problem.scale[0] < 0) and method.rank != "positive"
