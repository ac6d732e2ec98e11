"""The download of an assignment's attempts."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cfcore.course.reteaching.attempts_file import attempts_csv
from cfcore.web.http.responses import download
from cfcore.web.http.senders import person_of


def attempts(request: Request) -> Response:
    text = request.query_params.get("id", "")
    assignment_id = int(text) if text.isdecimal() and len(text) < 10 else 0
    content = attempts_csv(person_of(request), assignment_id, request.query_params.get("section"))
    return download(content, f"attempts-{assignment_id}.csv")


routes = [Route("/download/attempts.csv", attempts)]
