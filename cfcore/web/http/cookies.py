"""The two cookies: one marks a browser, the other a sign-in. Scripts can read neither."""

from starlette.requests import HTTPConnection
from starlette.responses import Response

from cfcore.hosting import public_url
from cfcore.web.http.addresses import address

GUEST = "cflab_guest"
SIGN_IN = "cflab_sign_in"
CARRIED = "cflab.carried_guest"  # marks the scope of a request whose guest token came in no cookie
_LONGEST = 400 * 24 * 3600  # browsers keep none longer; the server decides when each one ends


def base_url(request: HTTPConnection) -> str:
    """Where people reach this server, with no slash at the end."""
    return public_url() or str(request.base_url).rstrip("/")


def is_secure(request: HTTPConnection) -> bool:
    return base_url(request).startswith("https:")


def are_blocked(request: HTTPConnection) -> bool:
    """Whether a sign-in would be lost: one of our own forms, or a frame, has come without our cookies."""
    if request.scope["method"] == "POST":
        return CARRIED in request.scope
    lacking = CARRIED in request.scope or GUEST not in request.cookies
    return lacking and request.headers.get("sec-fetch-dest") == "iframe"


def put(request: HTTPConnection, response: Response, name: str, value: str, *, lasting: bool) -> None:
    age = _LONGEST if lasting else None
    response.set_cookie(name, value, age, path=address("/"), secure=is_secure(request), httponly=True)


def drop(response: Response, name: str) -> None:
    response.delete_cookie(name, path=address("/"))


def guest_header(request: HTTPConnection, token: str) -> tuple[bytes, bytes]:
    carrier = Response()
    put(request, carrier, GUEST, token, lasting=True)
    return carrier.raw_headers[-1]
