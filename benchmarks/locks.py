"""The CPU for which each staff action on a large class holds SQLite's write lock, while checks wait."""

import os
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from unittest import mock

import click
import sqlalchemy as sa
from documents import TEXT, sit

from cfcore import memory
from cfcore.course import course
from cfcore.course.accounts import invitations, people
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database import connections
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.assignments import standings
from cfcore.course.database.schema.lms import lti_contexts
from cfcore.course.database.schema.work import attempts, works, written_marks
from cfcore.course.lms import members, waiting
from cfcore.course.marks import exams, extensions, from_paper, regrades, writing
from cfcore.course.records import personal
from cfcore.course.rooms import credit
from cfcore.course.roster import changes
from cfcore.course.roster.reading import Entry
from cfcore.documents.parts import RubricItem

DAY = timedelta(days=1)
ESSAY = "7"


class TimedLock:
    longest = 0

    def __enter__(self):
        self.taken = time.thread_time()

    def __exit__(self, *_):
        self.longest = max(self.longest, time.thread_time() - self.taken)


def measure(name, action, *arguments):
    with mock.patch.object(connections, "_sqlite_writer", TimedLock()) as lock:
        began = time.thread_time()
        action(*arguments)
        click.echo(f"{name:<44}{lock.longest:6.3f} s locked, of {time.thread_time() - began:6.3f} s")


def set_and_answer(instructor, students, **settings):
    """The first student answers every part, and the others get copies of that work."""
    made = assignments.create(
        instructor, Assignment("Work", now() - 3 * DAY, now() + DAY, text=TEXT, **settings)
    )
    sit(students[:1], made)
    model, twin = students[0].id, works.alias()
    with transaction() as connection:
        for table in (standings, works):
            rows = connection.execute(sa.select(table).filter_by(person_id=model, assignment_id=made.id))
            bare = [{name: value for name, value in row.items() if name != "id"} for row in rows.mappings()]
            copies = [row | {"person_id": each.id} for each in students[1:] for row in bare]
            connection.execute(table.insert(), copies)
        kept = [column for column in attempts.c if column.name not in ("id", "work_id")]
        rows = sa.select(*kept, twin.c.id).join_from(attempts, works).join(twin, twin.c.part == works.c.part)
        rows = rows.where(works.c.person_id == model, twin.c.person_id != model)
        rows = rows.where(works.c.assignment_id == made.id, twin.c.assignment_id == made.id)
        connection.execute(attempts.insert().from_select([*kept, attempts.c.work_id], rows))
    return made


def import_roster(name, instructor, entries):
    with reading() as connection:
        plan = changes.plan(connection, entries)

    def apply():
        with transaction() as connection:
            changes.apply(connection, instructor, plan)

    measure(name, apply)


def enrolling(instructor, size):
    entries = [Entry(name=f"S {n}", username=f"s{n}", email=f"s{n}@example.edu") for n in range(size)]
    import_roster("A roster: all new", instructor, entries)
    import_roster("A roster: all dropped", instructor, [])
    import_roster("A roster: all changed", instructor, entries)
    measure("A file of invitations", invitations.mail_merge, instructor, "")
    with transaction() as connection:
        blank = {column.name: "" for column in lti_contexts.c if isinstance(column.type, sa.Text)}
        connection.execute(lti_contexts.insert(), blank | {"id": 1})
    listed = [replace(entry, subject=entry.username) for entry in entries]
    listing = members.Listing(listed, {entry.subject: [1] for entry in listed})
    with reading() as connection:
        plan = changes.plan(connection, listed)
    unproven = {match.entry: [match.before] for match in plan.matched}
    doubtful = members.Sync(changes.Plan(), unproven)
    measure("The LMS's roster: all to confirm", members.apply, instructor, listing, doubtful)
    measure("Confirming them all", waiting.link, instructor, waiting.claims(instructor))
    measure("The LMS's roster: all linked", members.apply, instructor, listing, members.Sync(plan, {}))


def marking(instructor, students):
    made, ids = set_and_answer(instructor, students), [student.id for student in students]

    def edit(name, regrade=False, **settings):
        plan = regrades.preview(instructor, replace(assignments.get(made.id), **settings), regrade=regrade)
        measure(name, lambda: regrades.apply(instructor, plan, lower=True))

    writing.begin(instructor, made.id, ESSAY)
    item = writing.rubric(made.id, ESSAY)[0]
    with transaction() as connection:
        essays = works.update().filter_by(part=ESSAY).values(share=item.share, waiting="")
        marked = connection.scalars(essays.returning(works.c.id)).all()
        rows = [{"work_id": each, "rubric": [item.id], "comment": ""} for each in marked]
        connection.execute(written_marks.insert(), rows)
    measure(
        "A rubric item that all have", writing.save_item, instructor, made.id, ESSAY, item, RubricItem(2, "A")
    )
    edit("A regrade", regrade=True)
    edit("A part's points", text=TEXT.replace("answer = 2", "answer = 2\npoints = 3"))
    edit("A due date that makes all late", due_at=now() - DAY, late_until=now() + DAY)
    measure("Extending all, who were late", extensions.extend_many, instructor, made.id, ids, now() + 2 * DAY)
    entries = [from_paper.Entry(student, None, 1) for student in students]
    measure("Marks from paper", from_paper.enter, instructor, made.id, entries)

    def take_part():
        with transaction() as connection:
            credit.settle(connection, mock.Mock(assignment_id=column.id), ids)

    column = assignments.create(instructor, Assignment("In class", now() - DAY, now()))
    measure("A room's marks for taking part", take_part)
    measure("Erasing a student", personal.erase, instructor, ids[-1])
    measure("Deleting an assignment", lambda: assignments.delete(instructor, made.id, with_work=True))


def examining(instructor, students):
    exam = set_and_answer(instructor, students, exam=True)
    extensions.extend(instructor, exam.id, students[0].id, now() + 2 * DAY)
    closed = regrades.preview(instructor, replace(exam, due_at=now() - DAY))
    measure("Closing an exam", regrades.apply, instructor, closed)
    measure("Releasing its marks", exams.release, instructor, exam.id)
    measure("Marking it, for a second", exams.mark_closed, 1)


@click.command(help=__doc__)
@click.option("--students", "size", type=click.IntRange(2, 5000), default=2000, show_default=True)
def main(size):
    memory.collect_seldom()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(CFLAB_DATA=folder, CFLAB_DATABASE_URL="")
        with transaction() as connection:
            course.create(connection, "Benchmark", "UTC")
            instructor = people.add(connection, "instructor", "Instructor")
        enrolling(instructor, size)
        marking(instructor, people.students())
        examining(instructor, people.students())
        connections.close()


if __name__ == "__main__":
    main()
