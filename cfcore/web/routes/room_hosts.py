"""The host's screen and the projector's. A secret link lets anyone in."""

from collections.abc import Callable
from contextlib import suppress
from zlib import crc32

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.rooms import credit, downloads, questions, rooms, seats
from cfcore.course.rooms.rooms import Room
from cfcore.documents.reading import MOST_POINTS
from cfcore.errors import InputError, NotAllowed
from cfcore.web.http.calls import Call, json_route
from cfcore.web.http.responses import download
from cfcore.web.http.senders import person_of
from cfcore.web.rooms.reach import reach
from cfcore.web.rooms.screens import Screen
from cfcore.web.rooms.shell import shell
from cfcore.web.studio.access import admitted
from cfcore.web.ui import typed


def _staff(request: Request) -> Person | None:
    with suppress(NotAllowed):
        return person_of(request).require(*STAFF)
    return None


def _hosted(request: Request) -> Room:
    """The address has the host's secret token, or else the code of a room that the visitor opened."""
    token = request.path_params["token"]
    if len(token) == rooms.CODE_LENGTH:
        return rooms.hosted_by(admitted(person_of(request)), token)
    return rooms.hosted(token)


def _page(room: Room, kind: str, request: Request) -> Response:
    return shell(kind, room.title, f"/api{request.scope['path']}")


def host_page(request: Request) -> Response:
    return _page(_hosted(request), "host", request)


def projector_page(request: Request) -> Response:
    return _page(rooms.projected(request.path_params["key"]), "projector", request)


def _changed(call: Call, room: Room, pieces: dict[str, str]) -> object:
    """Only the pieces that the page does not have."""
    known, stamps = call.take("known", dict), {name: crc32(html.encode()) for name, html in pieces.items()}
    return {
        "known": stamps,
        "pieces": {name: html for name, html in pieces.items() if known.get(name) != stamps[name]},
        "timer": {"title": room.timer_title, "seconds_left": room.seconds_left},
    }


def host_screen(call: Call) -> object:
    room = _hosted(call.request)
    return _changed(call, room, Screen(room, reach(call.request), _staff(call.request)).for_host())


def projector_screen(call: Call) -> object:
    room = rooms.projected(call.path["key"])
    return _changed(call, room, Screen(room, reach(call.request)).for_projector())


def _whole(call: Call, name: str) -> int:
    return int(typed.number(call.take(name, str), 0, 2**31 - 1, whole=True))


def _start_timer(room: Room, call: Call) -> None:
    minutes = typed.number(call.take("minutes", str), 0.1, rooms.MOST_MINUTES)
    rooms.start_timer(room, call.take("title", str), minutes)


def _project(room: Room, call: Call) -> None:
    slide = Screen(room, reach(call.request)).slide(call.take("kind", str), _whole(call, "which"))
    rooms.change(room, projected=slide)


def _call_vote(room: Room, call: Call) -> None:
    ticked = [int(each) for each in call.take("works", str).split() if each.isdecimal() and len(each) < 11]
    questions.call_vote(room, Screen(room, reach(call.request)).written(ticked))


def _count(room: Room, call: Call) -> None:
    staff, column = call.person.require(*STAFF), call.take("column", str)
    if column == "new":
        credit.count_anew(staff, room, typed.number(call.take("points", str), 0.01, MOST_POINTS))
    else:
        credit.count(staff, room, _whole(call, "column") if column else None)


_ACTIONS: dict[str, Callable[[Room, Call], None]] = {
    "door": lambda room, call: rooms.change(room, door_open=bool(call.take("open", str))),
    "prolong": lambda room, _: rooms.prolong(room),
    "end": lambda room, _: rooms.end(room),
    "delete": lambda room, _: rooms.delete(room),
    "remove": lambda room, call: seats.set_removed(room, _whole(call, "seat"), True),
    "readmit": lambda room, call: seats.set_removed(room, _whole(call, "seat"), False),
    "hand": lambda room, call: seats.set_hand(room, _whole(call, "table"), False),
    "timer": _start_timer,
    "minute": lambda room, _: rooms.add_a_minute(room),
    "stop": lambda room, _: rooms.stop_timer(room),
    "ask": lambda room, call: questions.ask(
        room, call.take("text", str), call.take("options", str).split("\n")
    ),
    "vote": _call_vote,
    "close": lambda room, _: questions.close(room),
    "project": _project,
    "count": _count,
}


def act(call: Call) -> object:
    room = _hosted(call.request)
    if call.path["action"] not in _ACTIONS:
        raise InputError("The host's screen has no such control. Reload it.")
    _ACTIONS[call.path["action"]](room, call)
    return {}


def record(request: Request) -> Response:
    room, name = _hosted(request), request.path_params["name"]
    files = {
        "attendance.csv": lambda: downloads.attendance(room, with_roster=bool(_staff(request))),
        "writing.csv": lambda: downloads.writing(room),
        "answers.csv": lambda: downloads.answers(room),
    }
    if name not in files:
        raise InputError(f"A room's files are {', '.join(files)}.")
    return download(files[name](), f"{room.code}-{name}")


routes = [
    Route("/host/{token}", host_page),
    Route("/host/{token}/{name}", record),
    Route("/projector/{key}", projector_page),
    json_route("POST", "/api/host/{token}", host_screen, by_link=True),
    json_route("POST", "/api/host/{token}/{action}", act, by_link=True),
    json_route("POST", "/api/projector/{key}", projector_screen, by_link=True),
]
