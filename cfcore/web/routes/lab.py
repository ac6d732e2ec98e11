"""What the lab's component calls. A plain request costs the server far less than a Streamlit run."""

from cfcore.course.work import practice, work_store
from cfcore.web.http.calls import Call, json_route
from cfcore.web.lab.another import open_another
from cfcore.web.lab.answer_view import first_page, view_of
from cfcore.web.lab.view import View


def page(call: Call) -> object:
    return first_page(work_store.load(call.person, call.work_id), call.person)


def boxes(call: Call) -> object:
    return view_of(work_store.load(call.person, call.work_id)).every_box()


def drafts(call: Call) -> object:
    texts, code = call.answers(), call.take("code", str)
    saved = work_store.save_drafts(call.person, call.work_id, code, texts, seen=call.seen(), at=call.arrived)
    return {"saved": {name: saved.box(name).draft for name in texts}, "version": saved.version}


def check(call: Call) -> object:
    answers, code = call.answers(), call.take("code", str)
    checked = work_store.check(call.person, call.work_id, code, answers, seen=call.seen(), at=call.arrived)
    return view_of(checked).after_check(answers)


def take_help(call: Call) -> object:
    name = call.take("cell", str)
    helped = work_store.take_help(
        call.person, call.work_id, call.take("code", str), name, call.take("rung", int)
    )
    return View(helped).after_help(helped.problem.cell(name))


def guess(call: Call) -> object:
    step = call.take("step", str)
    guessed = work_store.guess(
        call.person, call.work_id, call.take("code", str), step, call.take("option", str)
    )
    return {"html": View(guessed).why(step)}


def working(call: Call) -> object:
    loaded = work_store.load(call.person, call.work_id)
    return {"html": View(loaded).working(loaded.problem.cell(call.take("cell", str)))}


def needs(call: Call) -> object:
    loaded = work_store.load(call.person, call.work_id)
    return {"html": view_of(loaded).needs_html(loaded.problem.cell(call.take("cell", str)))}


def draw(call: Call) -> object:
    view = View(work_store.load(call.person, call.work_id))
    return {"pictures": view.pictures(call.take("step", str), call.fields.get("of", ""))}


def start_over(call: Call) -> object:
    practice.start_over(call.person, call.work_id)
    return page(call)


def ask_all(call: Call) -> object:
    practice.ask_all(call.person, call.work_id, call.take("wanted", bool))
    return page(call)


def another(call: Call) -> object:
    work_id, digest = open_another(
        call.person, work_store.load(call.person, call.work_id), call.take("example", bool)
    )
    return {"work": work_id, "problem": digest}


routes = [
    json_route("POST", "/api/work/{work:int}/check", check),
    json_route("POST", "/api/work/{work:int}/drafts", drafts, unhurried=True),
    json_route("POST", "/api/work/{work:int}/help", take_help),
    json_route("POST", "/api/work/{work:int}/guess", guess),
    json_route("POST", "/api/work/{work:int}/start-over", start_over),
    json_route("POST", "/api/work/{work:int}/ask-all", ask_all),
    json_route("POST", "/api/work/{work:int}/another", another, waits=True),
    json_route("GET", "/api/work/{work:int}/boxes", boxes),
    json_route("GET", "/api/work/{work:int}/working", working),
    json_route("GET", "/api/work/{work:int}/needs", needs),
    json_route("GET", "/api/work/{work:int}/pictures", draw),
    json_route("GET", "/api/work/{work:int}", page),
]
chores = [(86_400, practice.tidy)]
