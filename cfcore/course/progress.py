"""Mastery by skill, and the mistakes that keep coming back."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import sqlalchemy as sa

from cfcore.course.database import reading
from cfcore.course.people import Person
from cfcore.course.schema.work import attempts, works
from cfcore.labs.cells import KINDS
from cfcore.labs.examples import LABS, example
from cfcore.labs.mistakes import CATALOGUE, mistakes_for
from cfcore.recommender.method import Method

SKILLS = {
    "means": "Means and biases",
    "residuals": "Baselines and residuals",
    "similarities": "Similarities",
    "neighbours": "Choosing neighbours",
    "scores": "Scores",
    "recommendation": "Recommending",
    "predictions": "Predictions",
    "errors": "Measuring error",
}
WEIGHT_OF_LATEST = 0.3
_ATTEMPTS_READ = 2000


@dataclass(frozen=True)
class Skill:
    key: str
    mastery: float
    """A moving average of first tries: 1 when right without help, else 0. It starts from 0."""
    first_tries: int
    lab: str
    """Where to practise it: where it last went wrong."""

    @property
    def name(self) -> str:
        return SKILLS[self.key]


@dataclass(frozen=True)
class Slip:
    mistake: str
    question: str
    times: int


@dataclass(frozen=True)
class Progress:
    skills: tuple[Skill, ...]
    slips: tuple[Slip, ...]
    """Mistakes made in more than one box, commonest first."""

    @property
    def weakest(self) -> Skill | None:
        return min(
            (skill for skill in self.skills if skill.first_tries), key=lambda s: s.mastery, default=None
        )

    def mastery_of(self, lab: str) -> float:
        needed = [skill.mastery for skill in self.skills if skill.key in skills_of(lab)]
        return sum(needed) / len(needed)


def skills_of(lab: str) -> set[str]:
    return {KINDS[cell[0]].step for cell in example(lab).asked}


def progress(person: Person) -> Progress:
    query = (
        sa.select(works.c.page, attempts)
        .join_from(attempts, works)
        .where(works.c.person_id == person.id, attempts.c.status.in_(("correct", "carried", "wrong")))
        .order_by(attempts.c.id.desc())
        .limit(_ATTEMPTS_READ)
    )
    with reading() as connection:
        rows = connection.execute(query).all()
    skills = {key: Skill(key, 0, 0, next(lab for lab in LABS if key in skills_of(lab))) for key in SKILLS}
    tried: set[tuple[int, str]] = set()
    slips: dict[tuple[int, str, str], tuple[Method, str]] = {}
    for row in reversed(rows):
        kind = row.cell.partition("(")[0]
        if (skill := skills.get(KINDS[kind].step)) is None:
            continue
        lab = row.page if row.page in LABS and skill.key in skills_of(row.page) else skill.lab
        if row.mistake:
            slips[row.work_id, row.cell, row.mistake] = example(lab).method, kind
        if (row.work_id, row.cell) not in tried:
            tried.add((row.work_id, row.cell))
            unaided = row.status != "wrong" and not row.help
            mastery = skill.mastery + WEIGHT_OF_LATEST * (unaided - skill.mastery)
            moves_on = not unaided or not skill.first_tries
            skills[skill.key] = Skill(
                skill.key, mastery, skill.first_tries + 1, lab if moves_on else skill.lab
            )
    where = {mistake: place for (_, _, mistake), place in slips.items()}
    counts = Counter(mistake for _, _, mistake in slips).most_common()
    recurring = tuple(
        Slip(mistake, question_for(*where[mistake], mistake), times) for mistake, times in counts if times > 1
    )
    return Progress(tuple(skills.values()), recurring)


@cache
def question_for(method: Method, kind: str, mistake: str) -> str:
    """What a student is asked after a recorded mistake, in this method's words."""
    entries = (*mistakes_for(method, kind), *CATALOGUE)
    return next((entry.asked_for(method) for entry in entries if entry.id == mistake), mistake)
