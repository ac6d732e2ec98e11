"""A document as HTML: its prose, with a place for the work on each part."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from cfcore.course.accounts.people import Person
from cfcore.course.assignments.rules import Rules
from cfcore.course.work.work import Work
from cfcore.documents import shipped
from cfcore.documents.document import Copy, Document
from cfcore.documents.outline import key_line
from cfcore.web.lab.answer_view import first_page, view_of
from cfcore.web.templating import macros


def document_html(document: Document, works: Mapping[str, int]) -> Markup:
    """With a place for the work on each part, which the browser fills."""
    return Markup(macros("document.html").document(document, works))


def document_page(html: Markup) -> dict[str, Any]:
    """What assets/document.js needs of a document that has no clock."""
    return {"html": html, "stage": "checked", "seconds_left": None, "note": ""}


def practice_page(work: Work, owner: Person) -> dict[str, Any]:
    """A lab's document around someone's own problem. The work comes with it, which saves a request."""
    story = "folded" if work.submitted else "open"
    html = macros("document.html").document(shipped.lab(work.page), {work.part.key: work.id}, story=story)
    return document_page(html) | {"works": {work.id: first_page(work, owner)}}


def preview_html(document: Document, copy: Copy) -> Markup:
    """For the author: every part as a student first meets it, with its key underneath."""
    rules = Rules(practice=False, tutor=False, help=0)
    drawn: dict[str, Any] = {}
    for part in document.parts:
        work = Work(0, "", copy[part.key], None, {}, replace(rules, attempts=part.attempts), part)
        drawn[part.key] = Markup(view_of(work).page()["html"]), key_line(part, copy[part.key])
    return Markup(macros("document.html").document(document, {}, drawn))
