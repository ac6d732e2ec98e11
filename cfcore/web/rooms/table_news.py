"""What a table's page is told: its members and hand, the timer, the open question, and mates' answers."""

import secrets
from typing import Any

from cachetools import TTLCache
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from cfcore.course.accounts.people import Person
from cfcore.course.rooms import rooms, seats
from cfcore.course.rooms.rooms import Room
from cfcore.course.rooms.seats import Seat
from cfcore.course.work.table_work import REMOVED
from cfcore.errors import InputError, NotAllowed
from cfcore.sheet.problem_file import read_json
from cfcore.web.http.senders import person_of
from cfcore.web.rooms.watching import Sight, Watcher, look

_watcher = Watcher()
_tickets: TTLCache[str, Seat] = TTLCache(20_000, 45)
"""For 45 s, a phone that shows its ticket is known without asking the database. It can only read."""


def seated(code: str, person: Person) -> tuple[Room, Seat]:
    """An unknown code gets the same refusal as a stranger does, so this is no way to guess one."""
    room = rooms.with_code(code)
    if not (room and (seat := seats.seat_of(room, person))):
        raise NotAllowed("You have not joined this room.")
    if seat.removed:
        raise NotAllowed(REMOVED)
    return room, seat


def _identify(request: Request, afresh: bool) -> tuple[Seat, Sight]:
    room, seat = seated(request.path_params["code"], person_of(request))
    watched = None if afresh else _watcher.latest(seat.table_id)
    return seat, watched or look(room, [seat.table_id])[0]


def _is_news(sight: Sight, known: Any) -> bool:
    """Another replica may have been ahead of this one, so only a later version is news."""
    table, room, ended = sight.versions
    try:
        return bool(sight.table.id != known[0] or table > known[1] or room > known[2] or ended > known[3])
    except (TypeError, LookupError):
        return True


async def news(request: Request) -> Response:
    """The request has what the last answer gave: `ticket`, `known`, and the versions of its `works`."""
    sent = read_json(await request.body(), "The request")
    if not isinstance(sent, dict) or not isinstance(works := sent.get("works", {}), dict):
        raise InputError("The request has no usable works.")
    ticket = str(sent.get("ticket"))
    seat = _tickets.get(ticket)
    sight = _watcher.latest(seat.table_id) if seat else None
    if not (seat and sight):
        seat, sight = await run_in_threadpool(_identify, request, afresh="known" not in sent)
        _tickets[ticket := secrets.token_urlsafe(16)] = seat
    _watcher.watch(sight)
    if not _is_news(sight, sent.get("known")):
        sight = await _watcher.after(sight)
    if not sight or seat.id not in (each.id for each in sight.table.seats):  # removed, or moved
        seat, sight = await run_in_threadpool(_identify, request, afresh=True)
        _tickets.pop(ticket, None)
    return JSONResponse(_told(sight, seat, works) | {"ticket": ticket})


def _told(sight: Sight, seat: Seat, known_works: dict[str, Any]) -> dict[str, Any]:
    room, table, question = sight.room, sight.table, sight.question
    own = {work.id for work in table.works.values()}
    return {
        "known": [table.id, *sight.versions],
        "title": room.title,
        "table": table.number,
        "members": [each.name for each in table.seats],
        "hand": table.hand_raised_at is not None,
        "ended": sight.ended,
        "timer": {"title": room.timer_title, "seconds_left": room.seconds_left},
        "question": None
        if sight.ended or not question
        else {
            "id": question.id,
            "text": question.text,
            "options": question.options,
            "own": [at for at, work_id in enumerate(question.works) if work_id in own],
            "voters": [
                {"seat": each.id, "name": each.name, "chose": table.votes.get(each.id)}
                for each in table.seats
                if each.is_at_device_of(seat)
            ],
        },
        "works": {
            work.id: sight.drawn(key)
            for key, work in table.works.items()
            if work.version != known_works.get(str(work.id), 0)
        },
    }
