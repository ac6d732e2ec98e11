"""A problem: a method, its givens, and the cells that are asked."""

import base64
import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from cfcore.errors import InputError
from cfcore.sheet import problem_file
from cfcore.sheet.cell import Cell, Kind, Text
from cfcore.sheet.family import Family, families, family_for
from cfcore.sheet.layout import Grid

Stage = tuple[int, int]
"""The place of a cell's kind in the order of working, and then its turn."""

_WRITTEN_CELL = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_LONGEST_CELL = 400


def code_of(digest: str) -> str:
    """The start of a problem's digest, short enough to copy from a worksheet."""
    return f"{digest[:4]}-{digest[4:8]}"


@dataclass(frozen=True)
class Problem(ABC):
    """Each family adds its givens in a subclass. `from_dict` checks a problem; the constructor does not."""

    FAMILY: ClassVar[str]
    """The name of its family's folder."""

    method: Any
    _: KW_ONLY
    ask: tuple[str, ...] = ()
    tolerance: float = problem_file.TOLERANCE
    """How far an answer may lie from what honest rounding gives."""

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> "Problem":
        problem_file.check_opening(data)
        family = family_for(data["method"])
        problem: Problem = replace(family.problem(data), tolerance=problem_file.tolerance_of(data))
        if (ask := problem_file.ask_of(data)) is None:
            return problem.asking(
                cell for cell in family.questions(problem) if not cell.kind.too_long(problem, *cell.names)
            )
        try:
            cells = [problem.cell(text) for text in ask]
        except InputError as error:
            raise InputError(f"ask: {error}") from None
        for cell in cells:
            if reason := cell.kind.too_long(problem, *cell.names):
                raise InputError(f"ask: {cell.name} {reason}.")
        return problem.asking(cells)

    @staticmethod
    def from_json(content: bytes) -> "Problem":
        return Problem.from_dict(problem_file.read_json(content, "The problem file"))

    def to_dict(self) -> dict[str, Any]:
        data = {"format": self.oldest_format, "method": self.method.to_spec(), **self.given_fields()}
        if self.tolerance != problem_file.TOLERANCE:
            data["tolerance"] = problem_file.tidy(self.tolerance)
        return data | {"ask": list(self.ask)}

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, since a family holds functions that cannot go to another process."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def asking(self, cells: Iterable[Cell]) -> Self:
        """The same givens with other cells to answer."""
        return replace(self, ask=tuple(dict.fromkeys(cell.name for cell in cells)))

    @cached_property
    def family(self) -> Family:
        return families()[self.FAMILY]

    @cached_property
    def digest(self) -> str:
        """Identifies the whole content."""
        content = json.dumps(self.to_dict(), sort_keys=True).encode()
        return base64.b32encode(hashlib.sha256(content).digest()[:20]).decode()

    @property
    def code(self) -> str:
        return code_of(self.digest)

    @cached_property
    def asked(self) -> tuple[Cell, ...]:
        return tuple(map(self.cell, self.ask))

    @cached_property
    def is_asked(self) -> Callable[[Cell], bool]:
        """Quicker than a search of `asked`, which may hold hundreds."""
        return frozenset(self.asked).__contains__

    @cached_property
    def _asked_by_name(self) -> dict[str, Cell]:
        """Filled as the names are read, since every check reads them many times."""
        return {}

    def cell(self, text: str) -> Cell:
        """The cell that a name such as sim(M3,M1) stands for."""
        if isinstance(text, str) and text in self._asked_by_name:
            return self._asked_by_name[text]
        cell = self._read_cell(text)
        if text in self.ask:
            self._asked_by_name[text] = cell
        return cell

    def _read_cell(self, text: str) -> Cell:
        written = (
            _WRITTEN_CELL.fullmatch(text) if isinstance(text, str) and len(text) < _LONGEST_CELL else None
        )
        kind = self.family.kinds.get(written[1]) if written else None
        if not (written and kind and kind.forms):
            examples = " or ".join(cell.name for cell in self.family.questions(self)[-3:-1])
            raise InputError(f"{str(text)[:60]!r} is not a cell. Cells look like {examples}.")
        inside = (written[2] or "").strip()
        # A title may hold commas of its own, so try each comma as the divide.
        readings = [(inside,) if inside else ()] + [
            (inside[:at].strip(), inside[at + 1 :].strip()) for at, sign in enumerate(inside) if sign == ","
        ]
        for names in readings:
            if any(form.size == len(names) and form.fits(self, *names) for form in kind.forms):
                cell = self.pair(kind, *names) if kind.symmetric else kind(*names)
                if reason := kind.undefined(self, *cell.names):
                    raise InputError(f"{cell.name} has no value here: {reason}.")
                return cell
        takes = " or ".join(form.takes for form in kind.forms)
        raise InputError(f"{text.strip()!r} is not a cell of this problem: {kind.name} takes {takes}.")

    def stage(self, cell: Cell) -> Stage:
        """Its place in the order of working. A cell rests only on cells of earlier stages."""
        kind, names = cell
        return self.family.order[kind], kind.turn(self, *names) if kind.turn else 0

    def pair(self, kind: Kind, a: str, b: str) -> Cell:
        """A symmetric cell, which has one name: the one with the earlier row first."""
        return kind(a, b) if self.position[a] <= self.position[b] else kind(b, a)

    @property
    def nouns(self) -> Mapping[str, str]:
        return self.family.nouns(self.method)

    def say(self, text: Text, *names: str) -> str:
        return text(self, *names) if callable(text) else text.format(*names, **self.nouns)

    # What each family supplies

    @abstractmethod
    def given_fields(self) -> dict[str, Any]:
        """The givens, as fields of a problem file."""

    @property
    @abstractmethod
    def givens(self) -> Grid:
        """The table that the work starts from."""

    @property
    @abstractmethod
    def legend(self) -> str:
        """A sentence on how to read that table."""

    @cached_property
    @abstractmethod
    def position(self) -> Mapping[str, int]:
        """Each name's place among those of its sort."""

    @property
    def more_givens(self) -> tuple[Grid, ...]:
        """Any further tables of givens. A step prints them, and they stay in view with it."""
        return ()

    @property
    def situation(self) -> str:
        """A sentence on any givens that are not in that table."""
        return ""

    @property
    def oldest_format(self) -> int:
        return problem_file.FORMAT

    @property
    def fingerprint(self) -> Hashable:
        """Equal for problems that are the same work, so that a set holds only one of them."""
        return self.digest

    def changes(self, other: Self) -> list[str]:
        """A sentence for each given that a mended problem has otherwise."""
        raise NotImplementedError(f"{self.FAMILY} problems are not mended.")
