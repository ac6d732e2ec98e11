"""Joining a room, and what a table's page calls. The work itself goes through the lab's routes."""

from anyio import CapacityLimiter
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from cfcore.course import course
from cfcore.course.accounts.people import Person, SignInNeeded
from cfcore.course.rooms import codes, questions, rooms, seats, tables
from cfcore.course.rooms.rooms import Room
from cfcore.errors import InputError, NotAllowed
from cfcore.web.http.calls import Call, json_route
from cfcore.web.http.responses import plain_page, sign_in_url
from cfcore.web.http.senders import person_of
from cfcore.web.http.sign_in_forms import Form, with_form
from cfcore.web.lab.document_view import document_html, document_page
from cfcore.web.rooms.shell import shell
from cfcore.web.rooms.table_news import news, seated

_JOINING = CapacityLimiter(2)
"""A new table draws its problems. A hall that joins at once must leave threads for those who are checking."""


def _ask_for_code(status: int = 200, code: str = "", error: str = "") -> Response:
    return plain_page("room_code.html", status, title="Join a room", code=code, error=error)


def enter_code(request: Request, form: Form) -> Response:
    if code := rooms.tidy_code(form.get("code", "")):
        return RedirectResponse(f"/join/{code}", 303)
    return _ask_for_code()


def _visitor(request: Request) -> Person | None:
    """A phone that has just scanned the code has no cookie yet. A lapsed sign-in is still refused."""
    try:
        return person_of(request)
    except SignInNeeded:
        raise
    except NotAllowed:
        return None


def join(request: Request, form: Form) -> Response:
    code, person = request.path_params["code"], _visitor(request)
    try:
        room = codes.room_for(
            code, person, request.client.host if request.client else "", form.get("key", "")
        )
    except (codes.UnknownCode, codes.Throttled) as error:
        return _ask_for_code(429 if isinstance(error, codes.Throttled) else 404, code[:20], str(error))
    seat = seats.seat_of(room, person) if person else None
    mates = [mate.name for mate in seats.mates_of(seat)] if seat else []
    try:
        if request.method != "POST":
            seats.require_entry(room, seat)
            was = {"name": seat.name, "group": str(seat.number), "mates": "\n".join(mates)} if seat else {}
            return _join_form(room, person, seat, was)
        # A form that never showed their mates cannot have been meant to send them away.
        mates = [*([] if form.get("changing") else mates), *form.get("mates", "").splitlines()]
        seats.join(room, person or person_of(request), form.get("name", ""), form.get("group", ""), mates)
    except (InputError, NotAllowed) as error:
        return _join_form(room, person, seat, form, error)
    return RedirectResponse(f"/room/{room.code}", 303)


def _join_form(
    room: Room, person: Person | None, seat: seats.Seat | None, form: Form, error: Exception | None = None
) -> Response:
    member = person if person and person.role != "guest" else None
    shut = isinstance(error, NotAllowed)
    may_sign_in = not member and course.current() and not room.ended
    return plain_page(
        "join.html",
        403 if shut else 400 if error else 200,
        title=room.title,
        room=room,
        seat=seat,
        shut=shut,
        error=error,
        is_member=bool(member),
        sign_in=may_sign_in and sign_in_url(f"/join/{room.code}?key={room.scan_key}"),
        name=member.name if member else form.get("name", ""),
        group=form.get("group", ""),
        mates=form.get("mates", ""),
    )


def table_page(request: Request) -> Response:
    return shell("table", "Your table", f"/api/rooms/{rooms.tidy_code(request.path_params['code'])}")


def document(call: Call) -> object:
    room, seat = seated(call.path["code"], call.person)
    return document_page(document_html(room.document, tables.work_ids(seat.table_id)))


def hand(call: Call) -> object:
    room, seat = seated(call.path["code"], call.person)
    seats.set_hand(room, seat.number, call.take("raised", bool))
    return {}


def vote(call: Call) -> object:
    room, own = seated(call.path["code"], call.person)
    voter = next((seat for seat in (own, *seats.mates_of(own)) if seat.id == call.take("seat", int)), None)
    if not voter:
        raise NotAllowed("That person is not at this device.")
    questions.vote(room, voter, call.take("question", int), call.take("option", int))
    return {}


routes = [
    Route("/join", with_form(enter_code), methods=["GET", "POST"]),
    Route("/join/{code}", with_form(join), methods=["GET"]),
    Route("/join/{code}", with_form(join, _JOINING), methods=["POST"]),
    Route("/room/{code}", table_page),
    Route("/api/rooms/{code}/news", news, methods=["POST"]),
    json_route("GET", "/api/rooms/{code}", document),
    json_route("POST", "/api/rooms/{code}/hand", hand),
    json_route("POST", "/api/rooms/{code}/vote", vote),
]
chores = [(86_400, rooms.tidy)]
