"""The discussion page's two documents, for someone who works them outside a room."""

from cfcore.course import course
from cfcore.course.work import reflections
from cfcore.web.http.calls import Call, json_route
from cfcore.web.lab.document_view import document_html, document_page


def documents(call: Call) -> object:
    if not course.current():
        readers = "It is kept for this browser, and shown to nobody else."
    elif call.person.role == "guest":
        readers = "Once you sign in it joins your account, and course staff can read it."
    else:
        readers = "Course staff can read it."
    discussion, reflection = (reflections.open_works(call.person.id, page) for page in reflections.PAGES)
    return document_page(
        document_html(reflections.document(reflections.DISCUSSION), discussion)
        + document_html(reflections.with_prompts(f"It is not marked. {readers}"), reflection)
    )


routes = [json_route("GET", "/api/discussion", documents)]
