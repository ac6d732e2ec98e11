"""The studio's downloads, which hold keys and marks, and so go only to whoever made them."""

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from cfcore.course.work import saved_sets
from cfcore.web.failures import refusal
from cfcore.web.http.senders import person_of
from cfcore.web.studio.access import admitted
from cfcore.web.studio.file_store import DOWNLOADS

_PRINT = b"<script>onload = () => document.fonts.ready.then(() => print())</script></body>"


def studio_file(request: Request) -> Response:
    person = admitted(person_of(request))
    path = DOWNLOADS.file(person.id, request.path_params["token"], request.path_params["name"])
    if path is None:
        return refusal(
            request, 404, "This download has expired, or is someone else's. Make it again in the studio."
        )
    if path.suffix == ".html" and "print" in request.query_params:
        return HTMLResponse(path.read_bytes().replace(b"</body>", _PRINT))
    return FileResponse(path, filename=path.name)


routes = [Route("/studio-files/{token}/{name}", studio_file)]
chores = [(600, DOWNLOADS.tidy), (86_400, saved_sets.take_in_from_disk)]
