"""A mistake is the sheet with one setting or one rule swapped."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from cfcore.errors import InputError

Rule = Callable[..., Any]
"""From a sheet and a cell's names to the cell's value."""


@dataclass(frozen=True, eq=False)
class Mistake:
    """An id may have several entries, one for each way to make the mistake. Earlier entries are likelier."""

    id: str
    name: str
    """What staff read, as in "mean-centring gives 0.83 here"."""
    question: str
    """What the student is asked. The problem's nouns, such as {row}, are filled in."""
    changes: str
    """The first kind of cell that goes wrong, and the one whose rule is swapped."""
    rule: Rule | None = None
    """It returns None where the mistake cannot be made."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    when: Callable[[Any], Any] = lambda method: True
    """Whether it is a mistake at all under a method."""
    cells: tuple[str, ...] = ()
    """The kinds of cell on which a certified problem tells it apart; by default, the one that it changes."""
    also: tuple[str, ...] = ()
    """Other kinds on which it is looked for."""
    fits: Callable[..., bool] | None = None
    """Given a sheet, a cell and the names chosen, recognises a mistake that many choices would show."""
    public: bool = False
    """A classic, which a certified problem must expose however its working is rounded."""
    can_show: Callable[[Any], bool] = lambda problem: True
    """False for a problem on which no numbers at all could expose it."""

    def or_by(self, rule: Rule | None = None, **changes: Any) -> "Mistake":
        """Another way to make the same mistake."""
        return replace(self, rule=rule or self.rule, **changes)

    def is_possible(self, method: Any) -> bool:
        return bool(self.when(method) and self.method_under(method))

    def method_under(self, method: Any) -> Any:
        """The method that the student followed. None where the swap changes nothing or gives no method."""
        return _swapped(self, method) if self.settings else method


@lru_cache(maxsize=1024)
def _swapped(mistake: Mistake, method: Any) -> Any:
    try:
        swapped = replace(method, **mistake.settings)
    except InputError:
        return None
    return None if swapped == method else swapped


def afterwards(kind: str, change: Callable[[Any], Any]) -> Rule:
    """The rule of a mistake that does something to the right value."""
    return lambda sheet, *names: change(sheet.parent[sheet.problem.family.kinds[kind](*names)])


def from_parts(kind: str, formula: Callable[..., Any]) -> Rule:
    """The rule of a mistake that puts the right parts together wrongly."""
    return lambda sheet, *names: formula(
        *[sheet[part] for part in sheet.problem.family.kinds[kind].parts(sheet.problem, *names)]
    )
