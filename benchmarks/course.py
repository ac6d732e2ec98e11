"""A large course: the staff's pages through their real scripts, and a regrade of one assignment."""

import json
import logging
import os
import statistics
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from random import Random
from unittest import mock

import click
import sqlalchemy as sa
from streamlit.testing.v1 import AppTest

from cfcore.course import course
from cfcore.course.accounts import people
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database import connections, problems
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.assignments import standings
from cfcore.course.database.schema.work import attempts, works
from cfcore.course.demo import simulated_students
from cfcore.course.marks import regrades
from cfcore.course.work import work_store
from cfcore.labs.examples import LABS
from cfcore.labs.generator import generate
from cfcore.sheet import remembered
from cfcore.web import identity
from cfcore.web.sitemap import SITE
from cfcore.web.teaching import live_view
from cfcore.web.ui import markup


def build(size, count, lab):
    """Two assignments are answered check by check. The rest are copies of the first."""
    random = Random(1)
    with transaction() as connection:
        course.create(connection, "Benchmark", "UTC")
        instructor = people.add(connection, "instructor", "Instructor")
        students = [
            people.add(connection, "student", f"Student {n}", username=f"s{n}", section=f"Section {n % 20}")
            for n in range(size)
        ]
        usual = Assignment("", now() - timedelta(days=1), now() + timedelta(days=1), lab)
        shared = assignments.create(instructor, replace(usual, title="Shared"), generate(lab, 1))
        each = assignments.create(instructor, replace(usual, title="One each"))
        for assignment in (shared, each):
            for student in students:
                own = work_store.load(student, assignments.open_work(student, assignment.id))
                for answers in simulated_students.checks(own.problem, random.uniform(0.4, 0.95), random):
                    work_store.check(student, own.id, own.problem.code, answers)
        for number in range(count - 2):
            copy = assignments.create(instructor, replace(shared, title=f"Week {number + 1}"))
            copy_work(connection, shared.id, copy.id)
    return instructor, students, shared, each


def copy_work(connection, source, target):
    for table in (standings, works):
        kept = [column for column in table.c if column.name not in ("id", "assignment_id")]
        rows = sa.select(*kept, sa.literal(target)).where(table.c.assignment_id == source)
        connection.execute(table.insert().from_select([*kept, table.c.assignment_id], rows))
    twin = works.alias()
    kept = [column for column in attempts.c if column.name not in ("id", "work_id")]
    rows = (
        sa.select(*kept, twin.c.id)
        .join_from(attempts, works)
        .join(twin, twin.c.person_id == works.c.person_id)
    )
    rows = rows.where(works.c.assignment_id == source, twin.c.assignment_id == target).order_by(attempts.c.id)
    connection.execute(attempts.insert().from_select([*kept, attempts.c.work_id], rows))


def timed(action):
    wall, cpu = time.perf_counter(), time.process_time()
    result = action()
    return result, {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}


def draw(person, page, **query):
    """The median of five new visits to a server that has drawn the page once."""

    def visit():
        app = AppTest.from_file(SITE / "pages" / f"{page}.py", default_timeout=60)
        app.query_params.update({name: str(value) for name, value in query.items()})
        assert not app.run().exception and not app.error, (app.exception, app.error)

    no_cookie = mock.patch.object(live_view, "_browser", return_value="")  # AppTest has none
    with mock.patch.object(identity, "_identify", return_value=person), no_cookie:
        runs = [timed(visit)[1] for _ in range(6)][1:]
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def regrade(instructor, assignment):
    """Preview and apply a wider tolerance, with no problem or key in memory."""
    problems.loaded.clear()
    remembered.forget_all()

    def widen():
        plan = regrades.preview(instructor, replace(assignment, tolerance=0.05))
        regrades.apply(instructor, plan)
        return len(plan.changes)

    changed, times = timed(widen)
    return times | {"marks_changed": changed}


@click.command(help=__doc__)
@click.option("--students", default=2000, show_default=True)
@click.option("--assignments", "count", type=click.IntRange(2), default=10, show_default=True)
@click.option("--lab", type=click.Choice(list(LABS)), default="item-cosine", show_default=True)
@click.option("--json", "as_json", is_flag=True)
def main(students, count, lab, as_json):
    logging.disable(logging.WARNING)  # Streamlit warns of each script run outside a server
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(markup, "mount"):  # which needs a browser
        os.environ["CFLAB_DATA"] = folder
        os.environ.pop("CFLAB_DATABASE_URL", None)
        instructor, roster, shared, each = build(students, count, lab)
        with reading() as connection:
            recorded = connection.scalar(sa.select(sa.func.count()).select_from(attempts))
        results = {
            "gradebook": draw(instructor, "gradebook"),
            "live view, shared problem": draw(instructor, "live", id=shared.id),
            "live view, a problem each": draw(instructor, "live", id=each.id),
            "what to reteach, shared problem": draw(instructor, "reteach", id=shared.id),
            "what to reteach, a problem each": draw(instructor, "reteach", id=each.id),
            "one student's history": draw(instructor, "gradebook", student=roster[0].id),
            "staff's list of assignments": draw(instructor, "manage"),
            "student's list of assignments": draw(roster[0], "assignments"),
            "regrade, shared problem": regrade(instructor, shared),
            "regrade, a problem each": regrade(instructor, each),
        }
        connections.close()
    if as_json:
        sizes = {"students": students, "assignments": count, "lab": lab, "attempts": recorded}
        click.echo(json.dumps(sizes | results, indent=2))
        return
    click.echo(f"{students:,} students, {count} assignments of {lab}, {recorded:,} attempts")
    for name, result in results.items():
        changed = f"   {result['marks_changed']:,} marks changed" if "marks_changed" in result else ""
        click.echo(f"{name:<32}{result['seconds']:7.3f} s {result['cpu_seconds']:7.3f} s of CPU{changed}")


if __name__ == "__main__":
    main()
