"""Whether this server can do its work, for proxies and monitors."""

import sqlalchemy as sa
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from cfcore.course.database import reading


def health(request: Request) -> Response:
    with reading() as connection:
        connection.execute(sa.select(1))
    return PlainTextResponse("ok")


routes = [Route("/healthz", health)]
