"""What every part has, and the parts that an author keys or staff mark."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import ClassVar, NamedTuple

from cfcore.grading.typed import Unreadable, read_number
from cfcore.grading.verdict import Verdict
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import short

LETTERS = ascii_uppercase
"""A choice's options, as they are printed and as an answer names them."""


def final(verdict: Verdict) -> Verdict:
    """Where nobody can be asked for more digits or the working, what honest rounding can give is right."""
    if verdict.earns_mark_if_final and not verdict.earns_mark:
        return replace(
            verdict, status="correct", message="Honest rounding can give this, so it earns the mark."
        )
    return verdict


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    kind: ClassVar[str]
    longest_answer: ClassVar[int] = 1000

    key: str = "1"
    """Its number in the document."""
    line: int = 1
    intro: str = ""
    """The Markdown since the part before, up to the last heading or shared block."""
    prose: str = ""
    """The rest of that Markdown: the question."""
    points: float = 1
    attempts: int | None = None
    """In place of the assignment's."""
    solution: str = ""
    """Markdown, for the key and for students once solutions are out."""

    @property
    def source(self) -> object:
        """What stored answers rest on, which therefore cannot change once students have begun."""
        return self.kind

    def keeps_answers_to(self, earlier: "Part") -> bool:
        """Whether answers given to an earlier version of this part still mean the same."""
        return self.source == earlier.source

    @property
    def key_in_words(self) -> str:
        return ""

    def grade(
        self,
        problem: Problem,
        answers: Mapping[str, str],
        tolerance: float,
        earlier: Mapping[str, str],
        explain: bool = True,
    ) -> dict[str, Verdict]:
        return {
            name: self.verdict(text) if text.strip() else Verdict("blank") for name, text in answers.items()
        }

    def verdict(self, text: str) -> Verdict:
        raise NotImplementedError(f"A {self.kind} part has no key for one box.")


class Option(NamedTuple):
    text: str
    right: bool
    feedback: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Part):
    kind = "choice"

    options: tuple[Option, ...]
    several: bool = False

    @property
    def is_poll(self) -> bool:
        """With no key, any answer earns the points."""
        return not any(option.right for option in self.options)

    @property
    def lettered(self) -> dict[str, Option]:
        return dict(zip(LETTERS, self.options, strict=False))

    @property
    def source(self) -> object:
        return self.kind, len(self.options)

    @property
    def key_in_words(self) -> str:
        return ", ".join(letter for letter, option in self.lettered.items() if option.right)

    def keeps_answers_to(self, earlier: Part) -> bool:
        """Answers name options by letter, so an option may be reworded but not moved."""
        if not (isinstance(earlier, Choice) and self.source == earlier.source):
            return False
        before = [option.text for option in earlier.options]
        pairs = zip(self.options, before, strict=True)
        return all(new.text == old or new.text not in before for new, old in pairs)

    @staticmethod
    def letters_in(text: str) -> list[str]:
        return sorted(set(re.sub(r"\bAND\b|[\s,;&+().]", "", text.upper())))

    def verdict(self, text: str) -> Verdict:
        chosen = self.letters_in(text)
        if not chosen or not set(chosen) <= self.lettered.keys() or (len(chosen) > 1 and not self.several):
            how_many = "letters" if self.several else "one letter"
            return Verdict("unreadable", message=f"Give {how_many} from A to {max(self.lettered)}.")
        value = ", ".join(chosen)
        return Verdict("correct" if self.is_poll or value == self.key_in_words else "wrong", value)


@dataclass(frozen=True, eq=False, kw_only=True)
class Number(Part):
    kind = "number"

    answer: float
    tolerance: float

    @property
    def key_in_words(self) -> str:
        return short(self.answer, 6) + (f" ± {short(self.tolerance, 6)}" if self.tolerance else "")

    def verdict(self, text: str) -> Verdict:
        try:
            reading = read_number(text)
        except Unreadable as error:
            return Verdict("unreadable", message=str(error))
        is_right = abs(reading.value - self.answer) <= self.tolerance + EPSILON
        return Verdict("correct" if is_right else "wrong", reading.value, read_as=reading.shown)


class RubricItem(NamedTuple):
    points: float
    label: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Written(Part):
    kind = "written"
    longest_answer = 20_000

    by_staff: bool = True
    """Otherwise any text earns the points, for taking part."""
    rubric: tuple[RubricItem, ...] = ()
    """The items that marking starts with."""
    lines: int = 6
    """The height of its box, on the screen and on paper."""
    label: str = ""
    """What a screen reader calls its box, in place of the question's number."""

    @property
    def source(self) -> object:
        return self.kind, self.by_staff
