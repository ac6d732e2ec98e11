"""What the component for marking writing calls."""

from cfcore.course.accounts.people import STAFF
from cfcore.course.assignments import assignments
from cfcore.course.marks import writing
from cfcore.course.marks.writing import Item, Script
from cfcore.documents.parts import RubricItem
from cfcore.errors import InputError
from cfcore.sheet.rounding import rounded
from cfcore.web.http.calls import Call, json_route
from cfcore.web.ui import typed


def _part(call: Call) -> tuple[int, str]:
    call.person.require(*STAFF)
    return assignments.get(call.path["assignment"]).id, str(call.path["part"])


def _points(call: Call) -> float:
    return writing.part_of(assignments.get(call.path["assignment"]), str(call.path["part"])).points


def _marked(script: Script, points: float) -> dict[str, object]:
    given = None if script.share is None else rounded(script.share * points)
    # Items on a script that has since been rewritten were for other words.
    return {"items": () if given is None else script.items, "comment": script.comment, "points": given}


def scripts(call: Call) -> object:
    place, points = _part(call), _points(call)
    writing.begin(call.person, *place)
    return {
        "points": points,
        "rubric": [
            item._asdict() | {"points": rounded(item.share * points)} for item in writing.rubric(*place)
        ],
        "scripts": [
            {"work": script.work_id, "text": script.text, "version": script.version}
            | {"name": student.label if call.fields.get("names") else ""}
            | _marked(script, points)
            for student, script in writing.scripts(call.person, *place, call.fields.get("section") or None)
        ],
    }


def mark(call: Call) -> object:
    place, items = _part(call), call.take("items", dict)
    if not all(key.isdecimal() and len(key) < 10 and type(given) is bool for key, given in items.items()):
        raise InputError("The request has no usable items.")
    comment = (call.take("was", str), call.take("comment", str)) if "comment" in call.fields else None
    changed = {int(key): given for key, given in items.items()}
    script = writing.mark(
        call.person, *place, call.take("work", int), call.take("version", str), changed, comment
    )
    return _marked(script, _points(call))


def save_item(call: Call) -> object:
    place, new = _part(call), None
    if not isinstance(call.fields, dict):
        raise InputError("The request has no usable item.")
    was = call.take("was", list) if call.fields.get("was") is not None else None
    if was is not None and len(was) != len(Item._fields):
        raise InputError("The request has no usable item.")
    if "label" in call.fields:
        points = typed.number(call.take("points", str), -_points(call), _points(call))
        new = RubricItem(points, call.take("label", str))
    writing.save_item(call.person, *place, Item(*was) if was else None, new)
    return {"saved": True}


routes = [
    json_route("GET", "/api/marking/{assignment:int}/{part:int}", scripts),
    json_route("POST", "/api/marking/{assignment:int}/{part:int}/mark", mark),
    json_route("POST", "/api/marking/{assignment:int}/{part:int}/rubric", save_item),
]
