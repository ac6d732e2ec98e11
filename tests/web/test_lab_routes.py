import re

import pytest

import cfcore
from cfcore.course.work import practice
from cfcore.labs.examples import LABS
from cfcore.sheet.rounding import fixed
from cfcore.sheet.steps import steps
from cfcore.web.lab.another import new_problem
from tests.explain.test_worked import PROBLEMS
from tests.people import make_person

HANDOUT = cfcore.example("item-cosine")


@pytest.fixture
def opened(client_for):
    person = make_person()
    client = client_for(person)

    def open_(problem):
        return client, f"/api/work/{practice.open_problem(person, 'item-cosine', problem)}"

    open_.person = person
    return open_


def as_typed(value):
    return ", ".join(value) or "none" if isinstance(value, list) else str(value)


def everything_shown(client, path, problem):
    drawn = [step.key for step in steps(problem) if step.topic.pictures]
    responses = [client.get(path), *(client.get(f"{path}/pictures", params={"step": key}) for key in drawn)]
    assert [response.status_code for response in responses] == [200] * len(responses)
    return " ".join(response.text for response in responses)


@pytest.mark.parametrize("ask_all", [False, True])
def test_no_page_or_picture_gives_an_open_answer_away(opened, ask_all):
    client, path = opened(HANDOUT)
    client.post(f"{path}/ask-all", json={"wanted": ask_all})
    hidden = ["sim(M1,M3)", "sim(M1,M5)", "score(M1)", "score(M4)", *["sim(M2,M5)", "sim(M4,M6)"] * ask_all]
    shown = everything_shown(client, path, HANDOUT)
    for value in cfcore.solve(HANDOUT, hidden).values():
        assert not re.search(rf"(?<![\d.])({fixed(value)}(?!\d)|{str(value)[:6]})", shown), value


def test_any_method_can_be_worked_through_with_help_and_pictures(opened):
    for problem in PROBLEMS[:25]:
        client, path = opened(problem)
        code = client.get(path).json()["code"]
        for name in problem.ask:
            assert (
                client.post(f"{path}/help", json={"code": code, "cell": name, "rung": 1}).status_code == 200
            )
        answers = {name: as_typed(value) for name, value in cfcore.solve(problem).items()}
        result = client.post(f"{path}/check", json={"code": code, "answers": answers}).json()
        assert result["done"] == len(problem.ask)
        assert "nan" not in re.findall(r"\w+", everything_shown(client, path, problem).lower())
        assert all(
            "Worked solution" in client.get(f"{path}/working", params={"cell": name}).text
            for name in problem.ask
        )


def test_the_working_is_kept_back_until_it_gives_nothing_away(opened):
    client, path = opened(HANDOUT)
    assert client.get(f"{path}/working", params={"cell": "score(M1)"}).status_code == 403
    client.post(f"{path}/check", json={"code": HANDOUT.code, "answers": {"score(M1)": "1.58"}})
    assert "0.81" not in client.get(f"{path}/working", params={"cell": "score(M1)"}).text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ([], 400),
        ({"code": HANDOUT.code, "answers": {"sim(M1,M3)": 0.81}}, 400),
        ({"code": HANDOUT.code, "answers": {"sim(M1,M2)": "0.4"}}, 400),
        ({"code": HANDOUT.code, "answers": {"sim(M1,M3)": "1" * 5000}}, 400),
        ({"code": HANDOUT.code, "answers": {"sim(M1,M3)": "0.81"}, "seen": {"sim(M1,M3)": [1]}}, 400),
        ({"code": "of another problem", "answers": {"sim(M1,M3)": "0.81"}}, 409),
    ],
)
def test_a_bad_request_changes_nothing(opened, body, status):
    client, path = opened(HANDOUT)
    before = client.get(path).json()
    response = client.post(f"{path}/check", json=body)
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert client.get(path).json() == before


@pytest.mark.parametrize("lab", LABS)
def test_more_is_asked_as_mastery_grows(opened, lab):
    asked = []
    for _ in range(7):
        problem = new_problem(opened.person, lab)
        client, path = opened(problem)
        answers = {name: as_typed(value) for name, value in cfcore.solve(problem).items()}
        client.post(f"{path}/check", json={"code": problem.code, "answers": answers})
        asked.append(len(problem.ask))
    assert asked == sorted(asked) and asked[0] < asked[-1]
