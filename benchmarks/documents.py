"""The CPU that a document costs: a check of each kind of part, and a large class's gradebook and marking."""

import logging
import os
import statistics
import tempfile
from datetime import timedelta
from functools import partial

import click
import sqlalchemy as sa
from course import draw, timed

import cfcore
from cfcore.course import course
from cfcore.course.accounts import people
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database import connections
from cfcore.course.database.connections import now, transaction
from cfcore.course.database.schema.assignments import assignments as settings
from cfcore.course.database.schema.assignments import standings
from cfcore.course.database.schema.work import works, written_marks
from cfcore.course.marks import exams, extensions, from_paper, writing
from cfcore.course.work import work_store
from cfcore.documents import shipped
from cfcore.documents.parts import RubricItem
from cfcore.export.marks import mark_papers
from cfcore.export.papers import draw_papers
from cfcore.web.lab.answer_view import view_of

TEXT = shipped.texts()["sample-homework"] + "\n```choice\n- [x] a\n- [ ] b\n```\n```number\nanswer = 2\n```\n"
SITTERS = 30


def check(student, work, answers):
    """What the route does, once it knows who is calling."""
    return view_of(work_store.check(student, work.id, work.problem.code, answers)).after_check(answers)


def sit(students, assignment):
    """The median CPU of a check, by kind of part."""
    costs = {}
    for student in students:
        for work_id in assignments.open_works(student, assignment.id):
            work = work_store.load(student, work_id)
            answers = {"answer": "A" if work.part.kind == "choice" else "2"}
            if work.part.kind == "problem":
                answers = {name: f"{value:.2f}" for name, value in cfcore.solve(work.problem).items()}
            _, times = timed(partial(check, student, work, answers))
            costs.setdefault(work.part.kind, []).append(times["cpu_seconds"])
    return {kind: statistics.median(each) for kind, each in costs.items()}


def copy_to(connection, model, others):
    """Give the others this student's work and marks."""
    for table in (standings, works):
        rows = connection.execute(sa.select(table).where(table.c.person_id == model.id)).mappings().all()
        bare = [{name: value for name, value in row.items() if name != "id"} for row in rows]
        connection.execute(table.insert(), [row | {"person_id": each.id} for each in others for row in bare])


def papers(instructor, assignment, students):
    """Marking everyone's paper from a table, and entering the marks."""
    (paper,) = draw_papers(TEXT, 1, "benchmark")
    labels = [label for label, question in paper.questions.items() if question.part.key in "156"]
    rows = [["Student", "Code", "Q7", "Q8", "Q9", *labels]]
    for at, each in enumerate(students):
        rows.append([each.username, paper.code, "1", "A", "2", *[f"0.{at % 97:02}"] * len(labels)])
    marks, marking = timed(partial(mark_papers, "\n".join(map("\t".join, rows)), [paper]))
    table = [["" if cell is None else str(cell) for cell in row] for row in marks.tables()["Marks"]]
    (entries, _), reading = timed(partial(from_paper.read, instructor, assignment.id, table))
    assert len(entries) == len(students)
    _, entering = timed(partial(from_paper.enter, instructor, assignment.id, entries))
    steps = {"marking (worker)": marking, "matching to the roster": reading, "entering": entering}
    return {f"papers: {step}": times["cpu_seconds"] for step, times in steps.items()}


def marks_so_far(instructor, exam, absent):
    """The exam has closed for all but one student, who has a make-up."""
    extensions.extend(instructor, exam.id, absent.id, now() + timedelta(days=7))
    with transaction() as connection:
        closed = now() - timedelta(minutes=5)
        connection.execute(settings.update().filter_by(id=exam.id).values(due_at=closed))
    marks, times = timed(partial(exams.marks_so_far, instructor, exam.id))
    assert len(marks) == len(people.students()) - 1
    return times["cpu_seconds"]


@click.command(help=__doc__)
@click.option("--students", "size", type=click.IntRange(SITTERS + 1), default=2000, show_default=True)
def main(size):
    logging.disable(logging.WARNING)  # Streamlit warns of each script run outside a server
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CFLAB_DATA"] = folder
        os.environ.pop("CFLAB_DATABASE_URL", None)
        with transaction() as connection:
            course.create(connection, "Benchmark", "UTC")
            instructor = people.add(connection, "instructor", "Instructor")
            students = [people.add(connection, "student", f"S {n}", username=f"s{n}") for n in range(size)]
        dates, results = (now() - timedelta(days=1), now() + timedelta(days=1)), {}
        exam, made = (
            assignments.create(instructor, Assignment(name, *dates, text=TEXT, exam=name == "exam"))
            for name in ("exam", "homework")
        )
        for each in (exam, made):
            results |= {f"{each.title}: {kind}": cpu for kind, cpu in sit(students[:SITTERS], each).items()}
        writing.begin(instructor, made.id, "7")
        item = writing.rubric(made.id, "7")[0]
        with transaction() as connection:
            copy_to(connection, students[0], students[SITTERS:])
            essays = (works.c.assignment_id == made.id) & (works.c.part == "7")
            connection.execute(works.update().where(essays).values(share=item.share, waiting=""))
            ids = connection.scalars(sa.select(works.c.id).where(essays)).all()
            marked = [{"work_id": each, "rubric": [item.id], "comment": ""} for each in ids]
            connection.execute(written_marks.insert(), marked)
        change = partial(writing.save_item, instructor, made.id, "7", item, RubricItem(2, "Better"))
        results["changing a rubric item that all have"] = timed(change)[1]["cpu_seconds"]
        results["gradebook"] = draw(instructor, "gradebook")["cpu_seconds"]
        results["live view"] = draw(instructor, "live", id=made.id)["cpu_seconds"]
        results |= papers(instructor, made, students)
        results["an exam's marks so far (worker)"] = marks_so_far(instructor, exam, students[-1])
        connections.close()
    for name, seconds in results.items():
        click.echo(f"{name:<40}{1000 * seconds:8.1f} ms of CPU")


if __name__ == "__main__":
    main()
