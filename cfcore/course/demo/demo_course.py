"""A throw-away course with a simulated class, for `cflab serve --demo`."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from random import Random

from cfcore.course import course
from cfcore.course.accounts import people
from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments, dates, issuing
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.connections import now, transaction
from cfcore.course.demo import simulated_students
from cfcore.course.marks import extensions, gradebook, regrade_requests
from cfcore.course.work import reflections, work_store
from cfcore.labs.examples import example
from cfcore.labs.generator import generate

_FIRST = "Amara Bo Chen Dara Eli Farah Gus Hana Ivo Jun Kofi Lena Mateo Noor Omar Priya Rafa Sana Tomás Una"
_LAST = (
    "Alder Birch Cedar Elm Fir Hazel Juniper Larch Maple Oak Pine Rowan Spruce Willow Yew Aspen Beech Linden"
)
_SECTIONS = ("Simulated A", "Simulated B")
_CLASS_SIZE = 36
_REFLECTIONS = (
    "Working the cosine by hand showed me that the blanks count as zeros in the norm.",
    "I would ask a model to check my working, but not before I have tried it myself.",
    "A fair policy would say which help is allowed for each piece of work.",
)


def populate() -> dict[str, Person]:
    """Fill an empty database, and give the people to sign in as."""
    random = Random(9)
    with transaction() as connection:
        course.create(connection, "Demo course (a simulated class)", "Europe/London")
        instructor = people.add(connection, "instructor", "Demo instructor", email="instructor@example.edu")
        ta = people.add(connection, "ta", "Demo TA", email="ta@example.edu", section=_SECTIONS[0])
        students = [people.add(connection, "student", **_details(number)) for number in range(_CLASS_SIZE)]
        skills = {student: random.uniform(0.4, 0.95) for student in students} | {students[0]: 0.35}
        past, late, current = _set_assignments(instructor)
        for student, skill in skills.items():
            first = student == students[0]
            if first or random.random() < 0.92:
                _work(student, past, skill, past.due_at - timedelta(hours=random.uniform(1, 90)), random)
            if first or random.random() < 0.8:
                _work(student, late, skill, late.due_at - timedelta(hours=random.uniform(-15, 60)), random)
        for student, skill in list(skills.items())[1:]:  # the first is left for the visitor to do
            if random.random() < 0.88:
                until = now() - timedelta(minutes=random.expovariate(1 / 3))
                _work(student, current, skill, until, random, most_checks=random.randint(1, 6))
        extensions.extend(ta, late.id, students[4].id, dates.shifted(late.due_at, 5, dates.calendar().zone))
        gradebook.override(instructor, past.id, students[2].id, 9, "Simulated: handed in on paper.")
        lowest = min(
            gradebook.standings(past.id, ta.section), key=lambda standing: standing.points or past.points
        )
        regrade_requests.ask(
            lowest.person, past.id, "Simulated: I think some of my answers were only rounding slips."
        )
        for student, text in zip(students[2::3], _REFLECTIONS, strict=False):
            reflections.save(student.id, f"Simulated: {text}")
    return {"Instructor": instructor, "TA": ta, "Student": students[0]}


def _details(number: int) -> dict[str, str]:
    firsts, lasts = _FIRST.split(), _LAST.split()
    first, last = firsts[number % len(firsts)], lasts[number * 7 % len(lasts)]
    return {
        "name": f"{first} {last}",
        "first_name": first,
        "last_name": last,
        "email": f"simulated{number + 1}@example.edu",
        "username": f"simulated{number + 1}",
        "student_id": f"{number + 1:05}",
        "lms_id": str(7001 + number),
        "section": _SECTIONS[number % len(_SECTIONS)],
    }


def _set_assignments(instructor: Person) -> list[Assignment]:
    """Set one assignment in each phase. The first three get students' work."""
    zone = dates.calendar().zone
    tonight = now().astimezone(zone).replace(hour=23, minute=59, second=59, microsecond=0)

    def day(offset: int) -> datetime:
        return dates.shifted(tonight, offset, zone)

    # Nothing is closed, so that every page of the demo can be tried.
    usual = Assignment("", day(-16), day(-9), closes=())
    planned = [
        (replace(usual, title="Week 1: similarities"), generate("item-cosine", 1)),
        (
            replace(usual, title="Week 2: centring", opens_at=day(-9), due_at=day(-2), late_until=day(1)),
            example("centred-cosine"),
        ),
        (replace(usual, title="Today's lab", opens_at=now() - timedelta(hours=1), due_at=day(3)), None),
        (
            replace(usual, title="Week 4: the whole predictor", opens_at=day(4), due_at=day(11), points=20),
            example("neighbourhood"),
        ),
        (
            replace(
                usual,
                title="Revision",
                opens_at=day(11),
                due_at=day(18),
                method="user-pearson",
                published=False,
            ),
            None,
        ),
    ]
    return [assignments.create(instructor, *each) for each in planned][:3]


def _work(
    student: Person,
    assignment: Assignment,
    skill: float,
    until: datetime,
    random: Random,
    most_checks: int | None = None,
) -> None:
    (work_id,) = issuing.issue(assignment, student.id)
    with transaction() as connection:
        people.update(connection, student.id, seen_at=until)
    problem = work_store.load(student, work_id).problem
    sent = list(islice(simulated_students.checks(problem, skill, random), most_checks))
    for number, answers in enumerate(sent, 1 - len(sent)):
        at = until + timedelta(minutes=2 * number)
        checked = work_store.check(student, work_id, problem.code, answers, at=at)
        for name in answers:
            cell = problem.asked[problem.ask.index(name)]
            wants_help = not checked.box(name).earned and random.random() < 0.3
            if wants_help and (rung := checked.next_rung(cell)):
                work_store.take_help(student, work_id, problem.code, name, rung, at=at)
