"""The course that the hall works on, and what its database holds afterwards."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

import cfcore
from cfcore.course import course
from cfcore.course.accounts import invitations, passwords, people
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.people import people as people_table
from cfcore.course.database.schema.work import attempts
from cfcore.course.work import work_store
from cfcore.sheet.steps import steps

PASSWORD = "correct horse battery"


@dataclass(frozen=True)
class Box:
    value: object
    names: tuple[str, ...]

    @property
    def right(self):
        if isinstance(self.value, str | list | tuple):
            return self.value if isinstance(self.value, str) else ", ".join(self.value)
        return f"{self.value:.3f}"

    def wrong(self, random):
        """Most match no known mistake, which is the dearest kind to mark: every one is tried."""
        if isinstance(self.value, str | list | tuple):
            return ", ".join(random.sample(self.names, 1 if isinstance(self.value, str) else len(self.value)))
        return f"{self.value - random.uniform(0.08, 0.6):.3f}"


@dataclass(frozen=True)
class Seat:
    login: str
    page: str
    steps: list[tuple[str, dict[str, Box]]]


def enrol(students):
    """A course. Gives its instructor and its students."""
    with transaction() as connection:
        course.create(connection, "Benchmark", "UTC")
        teacher = people.add(connection, "instructor", "Instructor", username="instructor")
        added = [people.add(connection, "student", f"Student {n}", username=f"s{n}") for n in range(students)]
        link = invitations.issue(connection, teacher)
    passwords.claim(link.rpartition("/")[2], PASSWORD)
    with transaction() as connection:  # one real hash for all, since only checking it is timed
        hashed = connection.scalar(sa.select(sa.func.max(people_table.c.password_hash)))
        connection.execute(people_table.update().values(password_hash=hashed))
    return teacher, added


def publish(teacher, lab):
    dates = now() - timedelta(hours=1), now() + timedelta(days=1)
    return assignments.create(teacher, Assignment("Lab 1", *dates, method=lab, attempts=None))


def prepare(students, lab):
    """An open assignment with a problem for each student, drawn ahead of time as a server draws them."""
    teacher, added = enrol(students)
    assignment = publish(teacher, lab)
    with transaction():
        return [_seat(student, assignment) for student in added]


def _seat(student, assignment):
    problem = work_store.load(student, assignments.open_work(student, assignment.id)).problem
    key = cfcore.solve(problem)
    boxes = [
        (step.key, {name: Box(key[name], problem.rows) for name in (cell.name for cell in step.asked)})
        for step in steps(problem)
        if step.asked
    ]
    return Seat(student.username, f"/assignments?id={assignment.id}", boxes)


def not_recorded(checks):
    """How many checks showed a verdict that has no row of its own among the attempts."""
    with reading() as connection:
        rows = Counter(
            map(tuple, connection.execute(sa.select(attempts.c["work_id", "cell", "typed", "status"])))
        )
    missing = 0
    for check in checks:
        rows.subtract(check.marked)
        missing += any(rows[verdict] < 0 for verdict in check.marked)
    return missing
