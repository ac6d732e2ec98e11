"""Downloads of the course's records. Streamlit's own download links would serve anyone who had one."""

from collections.abc import Callable
from datetime import date
from io import BytesIO
from typing import IO

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.records import backup, grade_files, next_term, personal, staff_log
from cfcore.errors import InputError
from cfcore.web.http.responses import download
from cfcore.web.http.senders import person_of
from cfcore.web.records.grade_files import orders


def grades(request: Request) -> Response:
    staff, query = person_of(request).require(*STAFF), request.query_params
    if (lms := query.get("lms", "csv")) not in grade_files.FORMATS:
        raise InputError(f"Grade files come as {', '.join(grade_files.FORMATS)}.")
    if not all(each.isdecimal() and len(each) < 10 for each in query.getlist("assignment")):
        raise InputError("An assignment is given by its number.")
    marks = grade_files.marks(staff, list(map(int, query.getlist("assignment"))), query.get("section", ""))
    if "fill" not in query:
        file = grade_files.FORMATS[lms].write(marks)
    elif (order := orders.get(query["fill"])) and order.owner == staff.id:
        file = order.fill_in(marks)
    else:
        raise InputError("The file to fill in is no longer here. Go back, and upload it again.")
    return download(grade_files.hand_over(staff, lms, file), f"grades-{lms}.csv")


def log(request: Request) -> Response:
    return download(staff_log.as_csv(staff_log.actions(_instructor(request))), "staff-log.csv")


def student_data(request: Request) -> Response:
    person_id = request.path_params["person"]
    content = personal.export(_instructor(request), person_id)
    return download(content, f"student-{person_id}.json", "application/json")


def whole_course(request: Request) -> Response:
    instructor = _instructor(request)
    return _backup(lambda file: backup.back_up(instructor, file), backup.file_name())


def next_course(request: Request) -> Response:
    instructor, query = _instructor(request), request.query_params
    try:
        starts = date.fromisoformat(query.get("starts", ""))
    except ValueError:
        raise InputError("Give the day on which next term's first assignment opens.") from None
    name = query.get("name", "").replace("\0", "")
    return _backup(lambda file: next_term.write(instructor, file, name, starts), next_term.FILE_NAME)


def _instructor(request: Request) -> Person:
    return person_of(request).require("instructor")


def _backup(write: Callable[[IO[bytes]], object], name: str) -> Response:
    write(file := BytesIO())
    return download(file.getvalue(), name, "application/octet-stream")


routes = [
    Route("/download/grades.csv", grades),
    Route("/download/staff-log.csv", log),
    Route("/download/student/{person:int}", student_data),
    Route("/download/backup", whole_course),
    Route("/download/next-term", next_course),
]
