"""One student's mark and how it was made, shown alike to them and to staff."""

from itertools import groupby
from math import isclose

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.course.assignments import dates
from cfcore.course.assignments.terms import Terms
from cfcore.course.database import problems
from cfcore.course.marks import writing
from cfcore.course.marks.gradebook import Standing
from cfcore.course.marks.regrade_requests import Request
from cfcore.course.work import history, totals
from cfcore.course.work.box import EARNING, Box
from cfcore.course.work.history import Attempt
from cfcore.course.work.work import Work
from cfcore.documents.one_box import ONE_BOX
from cfcore.documents.parts import Written
from cfcore.grading.key import key_of
from cfcore.sheet.cell import Cell
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import short, written
from cfcore.web.lab.view import SIGNS
from cfcore.web.teaching import parts
from cfcore.web.teaching.wording import HELP, percent
from cfcore.web.ui import tables
from cfcore.web.ui.widgets import plain

_MOST_ATTEMPTS_SHOWN = 500


def show_mark(reader: Person, own: Terms, standing: Standing) -> None:
    assignment = own.assignment
    if standing.points is None:
        st.header("Not marked yet" if standing.waiting else "Nothing checked yet", anchor=False)
    else:
        st.header(f"{parts.out_of(standing.points, assignment)} points", anchor=False)
    if standing.waiting == "staff":
        so_far = assignment.points_for(standing.earned or 0)
        st.write(f"Some writing is waiting for staff to mark it. The rest earns {so_far:g}.")
    elif standing.waiting:
        st.write("The answers are saved. They are marked once everyone has finished.")
    if standing.override is not None:
        alone = assignment.points_for(standing.earned)
        instead = "" if alone is None else f" The answers alone earned {alone:g}."
        st.info(f"**Set by staff.** {plain(standing.reason)}  \n{instead}")
    elif standing.adjustment:
        change = short(abs(standing.adjustment) * assignment.points, 2)
        did = f"added {change} to" if standing.adjustment > 0 else f"took {change} from"
        st.info(
            f"**A reply to a regrade request** {did} the {assignment.points_for(standing.earned or 0):g} "
            "that the answers earn. Later right answers still count, up to full marks."
        )
    if own.kept:
        st.write(
            f"The problem was replaced, or the marking changed. The {assignment.points_for(own.kept):g} "
            "earned before stands until the answers beat it."
        )
    works = history.works_of(reader, assignment.id, standing.person)
    made = history.of_student(reader, assignment.id, standing.person)
    shares = {mark.part: mark.counts_as(own) for mark in totals.of_student(assignment.id, standing.person.id)}
    for work in works:
        (share, waiting), part = shares[work.part.key], work.part
        if len(works) > 1:
            earned = (
                "not marked yet" if waiting else f"{short((share or 0) * part.points, 2)} of {part.points:g}"
            )
            st.subheader(f"Question {part.key}: {earned}", anchor=False)
        if isinstance(part, Written):
            _show_writing(own, standing, work)
        else:
            own_attempts = [
                each for each in made if (each.work_id, each.problem) == (work.id, work.problem.digest)
            ]
            _show_boxes(reader, own, work, own_attempts)
    if works:
        each = f"Each box is worth {short(assignment.points / len(works[0].problem.ask), 3)}"
        each = "A question shares its points equally among its boxes" if works[1:] else each
        st.caption(
            f"{each}. The mark is the best total that the answers have had at any one time. "
            "Only the total is rounded."
        )


def _show_writing(own: Terms, standing: Standing, work: Work) -> None:
    st.markdown(plain(work.box(work.problem.ask[0]).draft) or "Nothing was written.")
    if marked := writing.feedback(own.assignment.id, work.part.key, standing.person.id):
        items, comment = marked
        if items:
            rows = [(item.label, short(item.share * work.part.points, 2)) for item in items]
            tables.table(f"The marking of question {work.part.key}", ["Rubric item", "Points"], rows)
        if comment:
            st.info(f"**Comment.** {plain(comment)}")


def _show_boxes(reader: Person, own: Terms, work: Work, made: list[Attempt]) -> None:
    each, names = work.part.points / len(work.problem.ask), _box_names(work.problem)
    rows = [
        (
            names[name],
            box.draft if work.rules.held else box.typed,
            _key(work, cell) if reader.is_staff else "",  # an empty column is left out
            _verdict(box.status),
            box.tries if work.rules.attempts is None else work.attempts_left(name),
            short(each * box.counted, 3),
            _why(own, box, [attempt for attempt in made if attempt.cell == name]),
        )
        for name, cell in zip(work.problem.ask, work.problem.asked, strict=True)
        for box in [work.box(name)]
    ]
    attempts = "Attempts" if work.rules.attempts is None else "Attempts left"
    headings = ["Box", "Last answer", "Key", "Verdict", attempts, "Points", "Why"]
    tables.table("The mark, box by box", headings, rows)


def _box_names(problem: Problem) -> dict[str, str]:
    return {name: cell.prompt for name, cell in zip(problem.ask, problem.asked, strict=True)}


def _key(work: Work, cell: Cell) -> str:
    return work.part.key_in_words if work.problem is ONE_BOX else written(key_of(work.problem).exact[cell])


def _why(own: Terms, box: Box, attempts: list[Attempt]) -> str:
    """What became of the first right answer, which is the best, since help and lateness only grow."""
    first = next((each for each in attempts if each.counted in EARNING), None)
    if first is None:
        return ""
    if box.left_out:
        return "Not right at the time of the best total"
    cost, worth = own.rules(first.at).cost(first.help), own.worth(first.at)
    notes = [] if box.earned else ["right at the time of the best total"]
    if not isclose(box.credit, own.rules(first.at).credit(first.help, worth)):
        notes.append("kept from before the settings changed")
    else:
        if cost > 0:
            notes.append(f"{HELP[first.help].lower()} −{percent(cost)}")
        if worth < 1:
            notes.append(f"late, so {percent(worth)}")
    return _capital("; ".join(notes))


def show_attempts(reader: Person, assignment_id: int, student: Person) -> None:
    """List a student's attempts, newest first, under the problem that each answered."""
    made = history.of_student(reader, assignment_id, student)[::-1]
    if not made:
        st.write("No answer has been checked.")
    when, followed = dates.calendar().when, history.judged_again(reversed(made))
    works = history.works_of(reader, assignment_id, student) if made else []
    for number, ((work_id, digest), attempts) in enumerate(
        groupby(made[:_MOST_ATTEMPTS_SHOWN], lambda each: (each.work_id, each.problem))
    ):
        problem = problems.load(digest)
        if len(works) > 1:
            st.markdown(f"**Question {next(work.part.key for work in works if work.id == work_id)}**")
        if problem is not ONE_BOX:
            parts.problem_in_brief(problem, key=f"ratings-{number}")
        names = _box_names(problem)
        rows = [
            (
                when(each.at),
                names.get(each.cell, each.cell),
                f"{each.typed} (judged again)" if each.id in followed else each.typed,
                _outcome(each),
                HELP[each.help] if each.help else "",
                each.grader_version,
            )
            for each in attempts
        ]
        tables.table(
            f"Attempts on problem {problem.code}", ["When", "Box", "Typed", "Verdict", "Help", "Grader"], rows
        )
    if made[_MOST_ATTEMPTS_SHOWN:]:
        st.caption(f"These are the latest {_MOST_ATTEMPTS_SHOWN} of {len(made):,}.")


def show_request(request: Request) -> None:
    when = dates.calendar().when
    st.caption(f"Asked on {when(request.asked_at)}")
    st.markdown(plain(request.message))
    st.caption(
        f"Staff replied on {when(request.answered_at)}" if request.answered_at else "Waiting for a reply"
    )
    if request.reply:
        st.markdown(plain(request.reply))


def _outcome(attempt: Attempt) -> str:
    mistake = f" ({attempt.mistake.replace('-', ' ')})" if attempt.mistake else ""
    regraded = f", regraded {_verdict(attempt.regraded)}" if attempt.regraded else ""
    return f"{_verdict(attempt.status)}{mistake}{regraded}"


def _verdict(status: str) -> str:
    return "\N{NO-BREAK SPACE}".join(SIGNS.get(status, ["Not checked"]))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
