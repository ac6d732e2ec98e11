"""An assignment's terms in plain words."""

from datetime import datetime

from cfcore.course.assignments.assignment import Assignment
from cfcore.course.assignments.terms import Terms
from cfcore.course.course import Course
from cfcore.labs.examples import LABS
from cfcore.sheet.family import method_of
from cfcore.sheet.rounding import short
from cfcore.web.teaching.parts import counted

HELP = ("No help", "Hint", "Breakdown", "Solution")
"""By rung."""


def percent(share: float) -> str:
    return f"{short(100 * share, 1)}%"


def next_date(own: Terms, course: Course, at: datetime) -> str:
    due = f"{course.when(own.due_at)}{' (your extension)' if own.due_at > own.dates.due_at else ''}"
    match own.phase(at):
        case "open":
            return f"Due {due}"
        case "late":
            worth = percent(own.assignment.late_worth)
            return f"Was due {due}. Late answers earn {worth} until {course.when(own.ends_at)}"
        case "closed":
            return f"Closed {course.when(own.ends_at)}{'. Solutions are out' if own.released(at) else ''}"
    return f"Opens {course.when(own.opens_at)}. Due {due}"


def terms_in_words(own: Terms, course: Course, at: datetime) -> dict[str, str]:
    assignment = own.assignment
    said = {"Due, with the extension" if own.due_at > own.dates.due_at else "Due": course.when(own.due_at)}
    if own.ends_at > own.due_at:
        said["Late answers"] = f"{percent(assignment.late_worth)} until {course.when(own.ends_at)}"
    if assignment.exam:
        limit = own.time_limit and counted(own.time_limit.total_seconds() // 60, "minute")
        return said | {
            "Time limit": limit or "None",
            "Points": f"{assignment.points:g}",
            "Marks": "When everyone has finished" if own.held(at) else "Out now",
            "Solutions": _solutions(own, course, at),
        }
    costs = [
        f"{name} {f'−{percent(cost)}' if cost else 'free'}"
        for name, cost in zip(HELP[1 : assignment.help + 1], assignment.help_costs, strict=False)
        if assignment.document.has_problems
    ]
    return said | {
        "Points": f"{assignment.points:g}",
        "Attempts": (f"{own.attempts} for each box" if own.attempts else "Any number")
        + (", or as a question says" if any(part.attempts for part in assignment.document.parts) else ""),
        "Help on a box": ", ".join(costs).capitalize() or "None",
        "Solutions": _solutions(own, course, at),
    }


def _solutions(own: Terms, course: Course, at: datetime) -> str:
    if own.released_at is None:
        return "Not released"
    if own.released(at):
        return "Out now"
    # The date of a classmate's extension is their own business.
    if own.released_at not in (own.ends_at, own.assignment.solutions_at):
        return "When everyone has finished"
    return "When it closes" if own.released_at == own.ends_at else course.when(own.released_at)


def problems_in_words(assignment: Assignment) -> str:
    if assignment.text:
        parts = counted(len(assignment.document.parts), "part")
        sort = "An exam" if assignment.exam else "A document"
        return f"{sort} of {parts}, {counted(assignment.points, 'point')}"
    preset = method_of(assignment.method).preset
    lab = LABS[preset].title if preset in LABS else "Your own method"
    who = "one problem for everyone" if assignment.problem else "a problem for each student"
    return f"{lab}, {who}, {counted(assignment.points, 'point')}"
