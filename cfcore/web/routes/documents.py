"""What the document component calls."""

from typing import Any

from cfcore.course.assignments import assignments, dates, issuing
from cfcore.course.assignments.issuing import ASSIGNED
from cfcore.course.assignments.terms import Terms
from cfcore.course.database.connections import now
from cfcore.course.marks import exams, gradebook
from cfcore.course.upkeep import downtime
from cfcore.course.work import practice, sizes, work_store
from cfcore.web.http.calls import Call, json_route
from cfcore.web.lab.answer_view import first_page
from cfcore.web.lab.document_view import document_html, practice_page
from cfcore.web.templating import macros


def _terms(call: Call) -> Terms:
    own = assignments.terms_for(call.person, call.path["assignment"])
    if not call.person.is_staff:
        assignments.require_opened(own, now())
    return own


def _clock(call: Call, own: Terms) -> dict[str, Any]:
    """The page is drawn again whenever its `stage` changes."""
    at = now()
    if call.person.is_staff or not own.held(at):
        stage = "held" if call.person.is_staff and own.assignment.exam else "checked"
        return {"stage": stage, "seconds_left": None, "note": ""}
    if at > own.saves_until or (own.must_start(at) and at > own.ends_at):
        return {"stage": "over", "seconds_left": None, "note": "Marks come once everyone has finished."}
    if own.must_start(at):
        return {"stage": "ready", "seconds_left": None, "note": ""}
    return {"stage": "held", "seconds_left": (own.ends_at - at).total_seconds(), "note": ""}


def clock(call: Call) -> object:
    return _clock(call, _terms(call))


def document(call: Call) -> object:
    own, student = _terms(call), not call.person.is_staff
    assignment, state = own.assignment, _clock(call, own)
    if student and own.must_start(now()):
        if state["stage"] == "over":
            return state | {"html": f"<p>This exam closed on {dates.calendar().when(own.ends_at)}.</p>"}
        assert own.time_limit
        minutes = min(own.time_limit, own.ends_at - now()).total_seconds() // 60
        return state | {"html": macros("document.html").start(int(minutes))}
    if student and _awaits_marking(call, own):
        exams.mark_one(assignment.id, call.person.id)  # rather than wait for their turn in the background
    if not (works := assignments.works_under(call.person, own)):
        return document(call)
    return state | {"html": _html(own, works)}


def ready_document(call: Call) -> object:
    """With each part's first page, which saves requests. None if there is drawing or marking to do first."""
    own, student = _terms(call), call.person
    if student.is_staff or own.must_start(now()) or _awaits_marking(call, own):
        return None
    state, assignment = _clock(call, own), own.assignment
    if not (works := issuing.work_ids(assignment_id=assignment.id, person_id=student.id, page=ASSIGNED)):
        return None
    pages = {
        work: first_page(work_store.load(student, work), student)
        for work in works
        if not sizes.is_large(work)
    }
    return state | {"html": _html(own, works), "works": pages}


def _html(own: Terms, works: list[int]) -> str:
    read = own.assignment.document
    return document_html(read, {part.key: work for part, work in zip(read.parts, works, strict=True)})


def _awaits_marking(call: Call, own: Terms) -> bool:
    is_over = own.assignment.exam and not own.held(now())
    return is_over and gradebook.standing(own.assignment.id, call.person).waiting == "close"


def start(call: Call) -> object:
    assignments.start(call.person, call.path["assignment"])
    return document(call)


def practice_document(call: Call) -> object:
    work = work_store.load(call.person, call.work_id)
    practice.origin_of(work)  # which refuses any work but practice
    return practice_page(work, call.person)


routes = [
    json_route("GET", "/api/assignments/{assignment:int}", document, waits=True, if_ready=ready_document),
    json_route("GET", "/api/assignments/{assignment:int}/clock", clock),
    json_route("POST", "/api/assignments/{assignment:int}/start", start, waits=True),
    json_route("GET", "/api/work/{work:int}/document", practice_document),
]
chores = [(3, exams.mark_closed), (downtime.BEAT_SECONDS, downtime.note_serving)]
