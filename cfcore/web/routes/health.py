"""Whether this server can do its work, for proxies and monitors."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from cfcore.course.database import connections
from cfcore.course.upkeep import clock_recovery


def health(request: Request) -> Response:
    connections.check_writable()
    return PlainTextResponse("ok")


routes = [Route("/healthz", health)]
chores = [(60, clock_recovery.recover)]
