"""Mastery by skill, the misconceptions that keep coming back, and the slips made along the way."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from cfcore.course.accounts.people import Person
from cfcore.course.database import problems
from cfcore.course.database.connections import reading
from cfcore.course.database.schema.work import attempts, works
from cfcore.course.work.box import EARNING
from cfcore.course.work.table_work import shared_with
from cfcore.labs.examples import LABS, example
from cfcore.sheet.family import families, family_for
from cfcore.sheet.steps import steps

SKILLS = {topic.key: topic.skill for family in families().values() for topic in family.topics if topic.skill}
WEIGHT_OF_LATEST = 0.3
_ATTEMPTS_READ = 2000
_SLIPS = {
    "miscopied": "Miscopied a number",
    "dropped": "Left out a term",
    "added": "Put in a term too many",
    "sign": "Got a sign wrong",
    "square": "Forgot a square",
    "root": "Forgot a square root",
    "bracket": "Left out a bracket",
    "arithmetic": "Slipped in the arithmetic",
}


@dataclass(frozen=True)
class Skill:
    key: str
    mastery: float
    """The share of first tries that were right without help, with recent ones counting most."""
    first_tries: int
    lab: str
    """Where to practise it: where it last went wrong."""

    @property
    def name(self) -> str:
        return SKILLS[self.key]

    @property
    def evidence(self) -> float:
        """The weight of all the first tries together: 0 with none, and near 1 with many."""
        return 1 - (1 - WEIGHT_OF_LATEST) ** self.first_tries

    def after(self, unaided: bool, lab: str) -> "Skill":
        """This skill after one more first try, made in this lab."""
        skill = replace(self, first_tries=self.first_tries + 1)
        # Each try is weighed against the tries so far, so the first one alone gives 0% or 100%.
        step = WEIGHT_OF_LATEST / skill.evidence if self.first_tries else 1.0
        mastery = self.mastery + step * ((1 if unaided else 0) - self.mastery)
        return replace(skill, mastery=mastery, lab=self.lab if unaided and self.first_tries else lab)


@dataclass(frozen=True)
class Recurring:
    mistake: str
    question: str
    times: int


@dataclass(frozen=True)
class Progress:
    skills: tuple[Skill, ...]
    mistakes: tuple[Recurring, ...]
    """Misconceptions shown in more than one box, commonest first."""
    slips: tuple[tuple[str, int], ...]
    """Each kind of slip in words, with the number of boxes that had it, commonest first."""

    @property
    def weakest(self) -> Skill | None:
        """The weakest skill. A tie goes to the one with the least practice."""
        tried = (skill for skill in self.skills if skill.first_tries)
        return min(tried, key=lambda skill: (skill.mastery, skill.first_tries), default=None)

    def mastery_of(self, lab: str) -> float:
        """From 0 to 1. One right answer proves little, so each skill counts as far as it has been tried."""
        needed = [skill.mastery * skill.evidence for skill in self.skills if skill.key in skills_of(lab)]
        return sum(needed) / len(needed)


@cache
def skills_of(lab: str) -> set[str]:
    return {step.key for step in steps(example(lab)) if step.asked}


def progress(person: Person) -> Progress:
    counted = sa.func.coalesce(attempts.c.regraded, attempts.c.status).label("counted")
    query = (
        sa.select(works.c.page, works.c.origin, attempts, counted)
        .join_from(attempts, works)
        .where((works.c.person_id == person.id) | shared_with(person.id))
        .where(counted.in_((*EARNING, "wrong")))
        .order_by(attempts.c.id.desc())
        .limit(_ATTEMPTS_READ)
    )
    with reading() as connection:
        rows = connection.execute(query).all()
    skills = {key: Skill(key, 0.0, 0, next(lab for lab in LABS if key in skills_of(lab))) for key in SKILLS}
    first_tries = _first_tries(reversed(rows))
    mistakes: dict[tuple[int, str, str], tuple[Any, str]] = {}
    for row in reversed(rows):
        # A lab's example stands for all the problems on its page, unless a link put another family's there.
        is_usual = row.page in LABS and row.cell.partition("(")[0] in example(row.page).family.kinds
        problem = example(row.page) if is_usual else problems.load(row.problem)
        if (skill := skills.get(problem.family.topic_of[problem.family.kind_of(row.cell)].key)) is None:
            continue
        lab = row.page if row.page in LABS and skill.key in skills_of(row.page) else skill.lab
        if row.mistake and not row.regraded:
            mistakes[row.work_id, row.cell, row.mistake] = problem.method, row.cell
        if row.id in first_tries:
            skills[skill.key] = skill.after(first_tries[row.id], lab)
    where = {mistake: place for (_, _, mistake), place in mistakes.items()}
    counts = Counter(mistake for _, _, mistake in mistakes).most_common()
    recurring = tuple(
        Recurring(mistake, question_for(*where[mistake], mistake), times)
        for mistake, times in counts
        if times > 1
    )
    slipped = dict.fromkeys(
        (row.work_id, row.cell, row.slip) for row in rows if row.slip and not row.regraded
    )
    slips = Counter(slip_in_words(slip) for _, _, slip in slipped).most_common()
    return Progress(tuple(skills.values()), recurring, tuple(slips))


def slip_in_words(slip: str) -> str:
    return _SLIPS.get(slip, "Got one part of the working wrong")


def _first_tries(rows: Iterable[Any]) -> dict[int, bool]:
    """By attempt: whether a box's first answer was right without help, at once or on being carried."""
    by_box: dict[tuple[int, str, str], list[Any]] = {}
    for row in rows:
        # Practice keeps its boxes when more cells are asked for. A replaced assignment does not.
        by_box.setdefault((row.work_id, row.origin or row.problem, row.cell), []).append(row)
    unaided = {}
    for made in by_box.values():
        _, first_answer = next(groupby(made, lambda row: row.typed))
        unaided[made[0].id] = any(row.counted in EARNING and not row.help for row in first_answer)
    return unaided


@lru_cache(maxsize=1024)
def question_for(method: Any, cell: str, mistake: str) -> str:
    """What a student is asked after a recorded mistake, in this method's words."""
    family = family_for(method)
    entries = (*family.mistakes_for(method, family.kind_of(cell)), *family.mistakes)
    question = next((entry.question for entry in entries if entry.id == mistake), None)
    return question.format(**family.nouns(method)) if question else mistake
