"""What the document and editor components call."""

from typing import Any

from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.terms import Terms
from cfcore.course.database.connections import now
from cfcore.course.marks import exams, gradebook
from cfcore.course.upkeep import downtime
from cfcore.course.work import practice, work_store
from cfcore.documents.faults import Fault
from cfcore.documents.reading import read_document
from cfcore.web.documents.drawing import sample_copy
from cfcore.web.lab.document_view import document_html, practice_page, preview_html
from cfcore.web.routes.lab import Call, json_route
from cfcore.web.studio.access import admitted
from cfcore.web.teaching.parts import counted
from cfcore.web.ui.markup import macros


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
    is_over = student and assignment.exam and not own.held(now())
    if is_over and gradebook.standing(assignment.id, call.person).waiting == "close":
        exams.mark_one(assignment.id, call.person.id)  # rather than wait for their turn in the background
    if not (works := assignments.works_under(call.person, own)):
        return document(call)
    keys = [part.key for part in assignment.document.parts]
    return state | {"html": document_html(assignment.document, dict(zip(keys, works, strict=True)))}


def start(call: Call) -> object:
    assignments.start(call.person, call.path["assignment"])
    return document(call)


def practice_document(call: Call) -> object:
    work = work_store.load(call.person, call.work_id)
    practice.origin_of(work)  # which refuses any work but practice
    return practice_page(work, call.person.id)


def preview(call: Call) -> object:
    admitted(call.person)
    text = call.take("text", str)
    try:
        read = read_document(text)
        html = preview_html(read, sample_copy(text))
    except Fault as fault:
        return {"line": fault.line, "fault": fault.reason}
    return {"html": html, "summary": f"{counted(len(read.parts), 'part')}, {counted(read.points, 'point')}."}


routes = [
    json_route("GET", "/api/assignments/{assignment:int}", document, waits=True),
    json_route("GET", "/api/assignments/{assignment:int}/clock", clock),
    json_route("POST", "/api/assignments/{assignment:int}/start", start, waits=True),
    json_route("GET", "/api/work/{work:int}/document", practice_document),
    json_route("POST", "/api/documents/preview", preview, waits=True),
]
chores = [(3, exams.mark_closed), (downtime.BEAT_SECONDS, downtime.note_serving)]
