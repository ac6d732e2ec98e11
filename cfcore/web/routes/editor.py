"""What the editor of documents calls."""

from cfcore.documents.faults import Fault
from cfcore.documents.reading import read_document
from cfcore.web.documents.drawing import sample_copy
from cfcore.web.http.calls import Call, json_route
from cfcore.web.lab.document_view import preview_html
from cfcore.web.studio.access import admitted
from cfcore.web.teaching.parts import counted


def preview(call: Call) -> object:
    admitted(call.person)
    text = call.take("text", str)
    try:
        read = read_document(text)
        html = preview_html(read, sample_copy(text))
    except Fault as fault:
        return {"line": fault.line, "fault": fault.reason}
    return {"html": html, "summary": f"{counted(len(read.parts), 'part')}, {counted(read.points, 'point')}."}


routes = [json_route("POST", "/api/documents/preview", preview, waits=True)]
