"""Routes that take and give JSON, for our own scripts to call."""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property, partial
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from cfcore.course.accounts.people import Person
from cfcore.course.work.work import Seen
from cfcore.course.work.work_store import ProblemChanged
from cfcore.errors import InputError
from cfcore.sheet.problem_file import read_json
from cfcore.web.http.dispatch import ARRIVED, Reply, dispatch
from cfcore.web.http.senders import person_of

_MOST_SEEN = 100


class Call:
    """A request's sender and its fields, each checked as it is taken."""

    def __init__(self, request: Request, body: bytes, by_link: bool = False) -> None:
        """A sender who cannot be identified is refused at once, unless a secret link is what lets them in."""
        if not by_link:
            self.person = person_of(request)
        self.request, self.path = request, request.path_params
        self.arrived: datetime = request.scope[ARRIVED]
        self.work_id: int = request.path_params.get("work", 0)
        self.fields = (
            read_json(body, "The request") if request.method == "POST" else dict(request.query_params)
        )

    @cached_property
    def person(self) -> Person:
        return person_of(self.request)

    def take(self, name: str, kind: type) -> Any:
        value = self.fields.get(name) if isinstance(self.fields, dict) else None
        if type(value) is not kind:
            raise InputError(f"The request has no usable {name}.")
        return _storable(value) if isinstance(value, str) else value

    def answers(self) -> dict[str, str]:
        answers = self.take("answers", dict)
        if not all(isinstance(text, str) for text in answers.values()):
            raise InputError("Answers must be text.")
        return {name: _storable(text) for name, text in answers.items()}

    def seen(self) -> Seen:
        seen = self.take("seen", dict) if "seen" in self.fields else {}
        if not all(
            type(texts) is list and all(type(text) is str for text in texts) for texts in seen.values()
        ):
            raise InputError("The request has no usable seen.")
        return {name: [_storable(text) for text in texts[-_MOST_SEEN:]] for name, texts in seen.items()}


def _storable(text: str) -> str:
    """Browsers can send half a character, or a NUL, and databases take neither."""
    return text.encode(errors="replace").decode().replace("\0", "?")


Answer = Callable[[Call], object]


def json_route(
    method: str,
    path: str,
    answer: Answer,
    by_link: bool = False,
    *,
    waits: bool = False,
    if_ready: Answer | None = None,
    unhurried: bool = False,
) -> Route:
    """Say that it `waits` if it may wait for a worker. `if_ready` is tried first, and never waits.

    On a busy server a POST goes before any GET, unless it is `unhurried` because nobody is watching for it.
    """
    is_urgent = method == "POST" and not unhurried
    respond = partial(_respond, answer, by_link)
    shortcut = partial(_respond_if_ready, if_ready) if if_ready else None

    async def endpoint(request: Request) -> Response:
        reply = await dispatch(respond, request, waits=waits, is_urgent=is_urgent, shortcut=shortcut)
        return Response(*reply, media_type="application/json")

    return Route(path, endpoint, methods=[method])


def _respond(answer: Answer, by_link: bool, request: Request, body: bytes) -> Reply:
    try:
        return _reply(answer(Call(request, body, by_link)))
    except ProblemChanged as changed:
        return _reply({"error": str(changed)}, 409)


def _respond_if_ready(answer: Answer, request: Request, body: bytes) -> Reply | None:
    content = answer(Call(request, body))
    return None if content is None else _reply(content)


def _reply(content: object, status: int = 200) -> Reply:
    return bytes(JSONResponse(content).body), status
