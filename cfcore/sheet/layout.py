"""What a lab shows: lessons, questions on why, tables and pictures."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from zlib import crc32

from cfcore.sheet.cell import Cell, Kind
from cfcore.sheet.rounding import fixed, short

Entry = Cell | None
"""A cell, whose value is printed unless it is asked, or a blank."""


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    """What to do. Assignments and exports print it too."""
    formulas: tuple[str, ...] = ()
    """LaTeX, which never holds a user's text."""
    contrast: str = ""
    """An aside on how a named source, or another lab, does it. Only a tutor gives it."""
    idea: str = ""
    """Why the step is there, said before what to do. Only a tutor gives it."""


@dataclass(frozen=True)
class Why:
    """A question to predict and then see. It carries no marks."""

    question: str
    options: Mapping[str, str]
    """What can be predicted, each with its feedback."""
    answer: str
    """The option that the engine bears out."""
    seen: str
    """What happens, in the problem's own numbers."""

    def __post_init__(self) -> None:
        if self.answer not in self.options:
            raise LookupError(f"{self.answer!r} is not an option of: {self.question}")

    @property
    def words(self) -> str:
        return " ".join([self.question, *self.options, *self.options.values(), self.seen])

    def key(self, option: str) -> str:
        """How a guess is stored, so that it is never taken for a guess at another question."""
        return f"{crc32(f'{self.question} {option}'.encode()):08x}"


@dataclass(frozen=True)
class Grid:
    caption: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    entries: tuple[tuple[Entry, ...], ...]
    held_out: frozenset[Cell] = frozenset()
    """Givens that are kept for testing. They are printed in brackets."""
    heat: tuple[float, float] | None = None
    """The ends of its scale, if it is coloured as a heatmap. Its asked cells are then typed in it."""

    @staticmethod
    def of(
        caption: str, rows: Sequence[str], columns: Sequence[str], entry: Callable[[str, str], Entry]
    ) -> "Grid":
        entries = tuple(tuple(entry(row, column) for column in columns) for row in rows)
        return Grid(caption, tuple(rows), tuple(columns), entries)

    @staticmethod
    def strip(caption: str, kind: Kind, names: Sequence[str]) -> "Grid":
        """One row, with a cell for each name."""
        return Grid.of(caption, [""], names, lambda _, name: kind(name))

    def transposed(self) -> "Grid":
        return replace(
            self, rows=self.columns, columns=self.rows, entries=tuple(zip(*self.entries, strict=True))
        )

    def keeping(self, rows: Collection[str]) -> "Grid":
        kept = {row: entries for row, entries in zip(self.rows, self.entries, strict=True) if row in rows}
        return replace(self, rows=tuple(kept), entries=tuple(kept.values()))

    def keeping_columns(self, columns: Collection[str]) -> "Grid":
        return self.transposed().keeping(columns).transposed()

    def cells(self) -> Iterator[Cell]:
        return (entry for row in self.entries for entry in row if entry)

    def printed(self, entry: Entry, sheet: Mapping[Cell, Any]) -> str:
        """A given as the problem states it, and any other value to two decimals."""
        if entry is None:
            return ""
        text = (
            short(sheet[entry]) if entry.kind.given or entry.kind.answer == "whole" else fixed(sheet[entry])
        )
        return f"({text})" if entry in self.held_out else text


class Reading(NamedTuple):
    """A value beside a picture, and how it compares with what it was."""

    label: str
    value: str
    way: str
    """up, down or same"""


class Movable(NamedTuple):
    key: str
    label: str
    note: str
    """A row that has one stands out."""


@dataclass(frozen=True)
class Picture:
    title: str
    figure: Mapping[str, Any] | None
    """Plotly's JSON, or None while it would give an answer away."""
    words: str
    choices: Mapping[str, str] = field(default_factory=dict)
    """What else it can be drawn for: labels, by their keys."""
    chosen: str = ""
    buttons: Mapping[str, str] = field(default_factory=dict)
    """The key that each asks for, by its label."""
    readings: Sequence[Reading] = ()
    movables: Sequence[Movable] = ()
    """A list that the student can reorder, which asks for its rows' keys joined by commas."""
