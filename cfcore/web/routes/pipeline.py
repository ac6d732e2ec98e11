"""What the pipeline page calls when a control moves. A Streamlit run would cost several times as much."""

from typing import Any

from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from cfcore.course.assignments import assignments
from cfcore.errors import InputError
from cfcore.sheet.problem_file import read_json
from cfcore.web.http.senders import person_of
from cfcore.web.pipeline import choices, sections

# A student's own matrix can be fifty times the work of an example, so each kind queues apart, and apart from
# checks. More threads would only take turns.
_EXAMPLES, _OWN = CapacityLimiter(2), CapacityLimiter(1)


def _redraw(request: Request, sent: dict[str, Any]) -> Response:
    person = person_of(request)
    assignments.require_page(person, choices.PAGE)
    chosen = choices.read_choices(person, sent["choices"])
    if sent.get("hold") is not None:
        chosen = choices.holding(person, chosen, sent["hold"])
    changed = sections.changed(chosen, sent["shown"])
    return JSONResponse({"choices": chosen.to_dict(), "held": chosen.matrix.held_out, "sections": changed})


async def redraw(request: Request) -> Response:
    sent = read_json(await request.body(), "The request")
    if not (
        isinstance(sent, dict) and all(isinstance(sent.get(part), dict) for part in ("choices", "shown"))
    ):
        raise InputError("The request needs its choices, and what is shown.")
    queue = _OWN if sent["choices"].get("source") == choices.OWN else _EXAMPLES
    return await to_thread.run_sync(_redraw, request, sent, limiter=queue)


routes = [Route("/api/pipeline", redraw, methods=["POST"])]
